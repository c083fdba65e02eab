package io.millrace.cli.internal.remote;

import com.google.protobuf.Message;
import io.millrace.cli.internal.terminal.ExitCodes;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.server.internal.api.Job;
import io.millrace.server.internal.api.JobRequest;
import io.millrace.server.internal.api.ListJobsResponse;
import io.millrace.server.internal.api.StartJobRequest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The verbs that do one thing to each job that they name. An unknown name doesn't keep them from the others. */
abstract class LifecycleCommand extends RemoteCommand {
    @Parameters(paramLabel = "NAME", arity = "1..*", description = "The jobs.")
    List<String> names = new ArrayList<>();

    private final String method;

    /** {@code millrace stop}. */
    @Command(name = "stop", description = "Stop jobs at a checkpoint, until they are started again.")
    static final class Stop extends LifecycleCommand {
        Stop(Terminal terminal) {
            super(terminal, "StopJob");
        }
    }

    /** {@code millrace start}. */
    @Command(name = "start", description = "Start jobs that have stopped or failed, where they left off.")
    static final class Start extends LifecycleCommand {
        @Option(
                names = "--skip",
                paramLabel = "SEQ",
                split = ",",
                description = "Record the row that failed the job as bad, and go on. With --rebuild, any past row.")
        private List<Long> skip = new ArrayList<>();

        @Option(
                names = "--skip-output",
                paramLabel = "SINK=ID",
                description = "Leave out an output that a topic or a table has refused.")
        private List<String> skipOutput = new ArrayList<>();

        @Option(names = "--rebuild", description = "Compute all state again from the journal.")
        private boolean rebuilds;

        @Option(
                names = "--allow-loss",
                description = "Accept the loss that the job's error names, such as that of a missing journal.")
        private boolean allowsLoss;

        Start(Terminal terminal) {
            super(terminal, "StartJob");
        }

        @Override
        Message request(String name) {
            if (names.size() > 1 && !(skip.isEmpty() && skipOutput.isEmpty())) {
                throw new UsageException("--skip and --skip-output name rows of one job: start each job by itself");
            }
            return StartJobRequest.newBuilder()
                    .setName(name)
                    .addAllSkip(skip)
                    .addAllSkipOutput(skipOutput)
                    .setRebuild(rebuilds)
                    .setAllowLoss(allowsLoss)
                    .build();
        }

        @Override
        boolean fellShort(Job job) {
            return job.getState() == Job.State.FAILED;
        }
    }

    /** {@code millrace delete}. */
    @Command(
            name = "delete",
            description = "Stop jobs, remove their pipelines, and move their journals aside. Their outputs stay.")
    static final class Delete extends LifecycleCommand {
        Delete(Terminal terminal) {
            super(terminal, "DeleteJob");
        }

        @Override
        String outcome(Job job) {
            return "deleted" + unwritten(job);
        }
    }

    private LifecycleCommand(Terminal terminal, String method) {
        super(terminal);
        this.method = method;
    }

    Message request(String name) {
        return JobRequest.newBuilder().setName(name).build();
    }

    String outcome(Job job) {
        return JobText.stateOf(job) + (job.getState() == Job.State.STOPPED ? unwritten(job) : "");
    }

    static String unwritten(Job job) {
        return job.getRowsWaiting() == 0 ? "" : ", with " + ApiText.count(job.getRowsWaiting(), "row") + " unwritten";
    }

    boolean fellShort(Job job) {
        return false;
    }

    @Override
    public Integer call() throws IOException {
        ControlClient client = client();
        ListJobsResponse.Builder done = ListJobsResponse.newBuilder();
        int exit = ExitCodes.SUCCESS;
        for (String name : names.stream().distinct().toList()) {
            try {
                Job job = client.call(method, request(name), Job.newBuilder(), ControlClient.WHENEVER)
                        .build();
                done.addJobs(job);
                if (!json) {
                    terminal.print(job.getName() + ": " + outcome(job));
                }
                if (!job.getLeftBehind().isEmpty()) {
                    terminal.say("millrace: '" + name + "': " + job.getLeftBehind());
                    exit = ExitCodes.FAILED;
                }
                if (fellShort(job)) {
                    terminal.say("millrace: '" + name + "' failed: " + job.getError());
                    exit = ExitCodes.FAILED;
                } else if (job.getState() != Job.State.FAILED) {
                    job.getObstaclesList()
                            .forEach(obstacle -> terminal.say("millrace: '" + name + "' " + JobText.text(obstacle)));
                }
            } catch (ControlClient.NotFoundException e) {
                terminal.say("millrace: " + e.getMessage());
                exit = ExitCodes.FAILED;
            }
        }
        if (json) {
            terminal.print(ScriptJson.of(done.build()));
        }
        return exit;
    }
}
