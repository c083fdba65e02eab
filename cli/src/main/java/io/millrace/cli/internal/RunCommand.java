package io.millrace.cli.internal;

import io.millrace.engine.InputMetrics;
import io.millrace.engine.Job;
import io.millrace.engine.JobFailedException;
import io.millrace.engine.JobMetrics;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Source;
import io.millrace.query.Query;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;

/** {@code millrace run}. */
@Command(name = "run", description = "Run a query over a file or standard input.")
final class RunCommand extends QueryCommand {
    RunCommand(Terminal terminal) {
        super(terminal);
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        Query query = input.query();
        JobOptions options = jobOptions();
        output.checkApartFrom(input.files(query));
        Source source = input.open(query, terminal);
        Job job =
                pipeline(query, (sql, pipeline) -> sql.addTo(pipeline, source)).start(options);
        CompletableFuture<Boolean> reported = new CompletableFuture<>();
        Thread onSignal = new Thread(
                () -> {
                    if (!reported.isDone()) {
                        stop(job);
                        reported.join();
                    }
                },
                "millrace-signal");
        Runtime.getRuntime().addShutdownHook(onSignal);
        try {
            job.awaitEnd();
        } catch (JobFailedException e) {
            if (!readerLeft(e)) {
                throw e;
            }
        } finally {
            JobMetrics metrics = job.metrics();
            if (!output.keepsLateRows() && metrics.inputs().stream().anyMatch(counts -> counts.late() > 0)) {
                terminal.warn(
                        "rows that came after their window had fired are in no result: sort the input by time, allow for its disorder with MAXOUTOFORDERNESS, or keep them with --late FILE");
            }
            terminal.say(summary(metrics));
            reported.complete(true);
        }
        return Main.SUCCESS;
    }

    /** Ctrl-C ends the input, so open windows fire and the outputs are closed whole. */
    private void stop(Job job) {
        try {
            job.close();
        } catch (JobFailedException e) {
            terminal.warn("the job did not stop cleanly: " + e.getMessage());
        }
    }

    /** As with {@code | head}: the reader has what it wanted. */
    private static boolean readerLeft(JobFailedException failure) {
        return failure.getCause() instanceof IOException cause
                && String.valueOf(cause.getMessage()).contains("Broken pipe");
    }

    private static String summary(JobMetrics metrics) {
        List<InputMetrics> inputs = metrics.inputs();
        // The command sheds only the rows that it had read ahead of a failure.
        long unprocessed = inputs.stream().mapToLong(InputMetrics::shed).sum();
        long read = inputs.stream().mapToLong(InputMetrics::read).sum() - unprocessed;
        return read + (read == 1 ? " row in, " : " rows in, ") + metrics.rowsOut() + " out, "
                + inputs.stream().mapToLong(InputMetrics::late).sum() + " late, "
                + inputs.stream().mapToLong(InputMetrics::bad).sum() + " bad"
                + (metrics.badResults() == 0 ? "" : ", " + metrics.badResults() + " bad window results")
                + (unprocessed == 0 ? "" : "; " + unprocessed + " more read and not processed");
    }
}
