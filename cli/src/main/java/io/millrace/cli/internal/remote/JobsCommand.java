package io.millrace.cli.internal.remote;

import io.millrace.cli.internal.terminal.ExitCodes;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.server.internal.api.JobDetail;
import io.millrace.server.internal.api.ListJobsResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code millrace jobs}. */
@Command(name = "jobs", description = "List a server's jobs, or show one in detail.")
final class JobsCommand extends RemoteCommand {
    @Parameters(paramLabel = "NAME", arity = "0..1", description = "The job to show, with its nodes and edges.")
    private @Nullable String name;

    JobsCommand(Terminal terminal) {
        super(terminal);
    }

    @Override
    public Integer call() throws IOException {
        if (name == null) {
            ListJobsResponse jobs = client().jobs();
            print(jobs, () -> JobText.table(jobs.getJobsList()));
        } else {
            JobDetail detail = client().job(name);
            print(detail, () -> JobText.detail(detail));
        }
        return ExitCodes.SUCCESS;
    }
}
