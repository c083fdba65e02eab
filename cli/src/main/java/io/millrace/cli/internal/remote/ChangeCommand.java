package io.millrace.cli.internal.remote;

import io.millrace.cli.internal.terminal.ExitCodes;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.cli.internal.terminal.TextTable;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.server.internal.api.ApplyRequest;
import io.millrace.server.internal.api.ApplyResponse;
import io.millrace.server.internal.api.Change;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The verbs that compare pipeline files with what the server has. */
abstract class ChangeCommand extends RemoteCommand {
    @Mixin
    private final PipelinePaths paths = new PipelinePaths();

    @Option(
            names = "--prune",
            description = "Delete the pipelines that no file names, with their state. It needs a folder.")
    private boolean prune;

    private final boolean applies;

    /** {@code millrace plan}. */
    @Command(name = "plan", description = "Show what apply would change, and whether state would be kept.")
    static final class Plan extends ChangeCommand {
        Plan(Terminal terminal) {
            super(terminal, false);
        }
    }

    /** {@code millrace apply}. */
    @Command(name = "apply", description = "Create and update a server's pipelines from files.")
    static final class Apply extends ChangeCommand {
        Apply(Terminal terminal) {
            super(terminal, true);
        }
    }

    private ChangeCommand(Terminal terminal, boolean applies) {
        super(terminal);
        this.applies = applies;
    }

    @Override
    public Integer call() throws IOException {
        ApplyRequest request = ApplyRequest.newBuilder()
                .addAllFiles(paths.read())
                .setPrune(prune)
                .build();
        if (prune && !paths.hasFolder()) {
            throw new UsageException(
                    "--prune deletes every pipeline that is not given, so it needs a folder: name the one that holds them all");
        }
        ApplyResponse answer = client().call(
                        applies ? "Apply" : "Plan", request, ApplyResponse.newBuilder(), ControlClient.WHENEVER)
                .build();
        long errors = ProblemText.errorsIn(answer.getProblemsList());
        List<Change> failed = answer.getChangesList().stream()
                .filter(change -> !change.getError().isEmpty())
                .toList();
        if (json) {
            terminal.print(ScriptJson.of(answer));
        } else {
            ProblemText.tell(terminal, answer.getProblemsList());
            if (errors == 0) {
                show(answer);
            }
        }
        if (errors > 0) {
            terminal.say("millrace: " + ApiText.count(errors, "error") + (applies ? ", so nothing was changed" : ""));
            return ExitCodes.MISUSED;
        }
        failed.forEach(change -> terminal.say("millrace: can't " + ApiText.of(change.getAction()) + " '"
                + change.getName() + "': " + change.getError()));
        return failed.isEmpty() ? ExitCodes.SUCCESS : ExitCodes.FAILED;
    }

    private void show(ApplyResponse answer) throws IOException {
        terminal.print(
                new TextTable(List.of("pipeline", applies ? "result" : "action", "state", "reason"), column -> false)
                        .lines(answer.getChangesList().stream().map(this::cells).toList()));
        if (!applies && paths.hasFolder() && answer.getOthersCount() > 0) {
            terminal.print("--prune would delete: " + String.join(", ", answer.getOthersList()));
        }
    }

    private List<String> cells(Change change) {
        if (!change.getError().isEmpty()) {
            return List.of(change.getName(), "failed", "", "");
        }
        boolean done = applies && change.getAction() != Change.Action.NO_CHANGE;
        return List.of(
                change.getName(),
                ApiText.of(change.getAction()) + (done ? "d" : ""),
                change.getState() == Change.State.NONE ? "" : ApiText.of(change.getState()),
                change.getReason());
    }
}
