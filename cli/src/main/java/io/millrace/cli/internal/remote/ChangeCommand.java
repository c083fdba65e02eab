package io.millrace.cli.internal.remote;

import io.millrace.cli.internal.terminal.ExitCodes;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.cli.internal.terminal.TextTable;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.server.internal.api.ApplyRequest;
import io.millrace.server.internal.api.ApplyResponse;
import io.millrace.server.internal.api.Change;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The verbs that compare pipeline files with what the server has. */
abstract class ChangeCommand extends RemoteCommand {
    @Mixin
    private final PipelinePaths paths = new PipelinePaths();

    @Option(
            names = "--prune",
            description = "Delete the pipelines that no file names, and move their journals aside. It needs a folder.")
    private boolean prune;

    @Option(
            names = "--rename",
            paramLabel = "OLD=NEW",
            description = "Say that a node has a new id, so that it keeps its state.")
    private Map<String, String> renames = new LinkedHashMap<>();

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
        @Option(
                names = "--allow-loss",
                description =
                        "Let it discard state, replace files that have content, and repeat rows, as the plan says.")
        private boolean allowsLoss;

        @Option(
                names = "--plan",
                paramLabel = "ID",
                description = "Do nothing unless the plan is still the one that 'plan' gave this id.")
        private String planId = "";

        Apply(Terminal terminal) {
            super(terminal, true);
        }

        @Override
        ApplyRequest.Builder request() {
            return ApplyRequest.newBuilder().setAllowLoss(allowsLoss).setPlanId(planId);
        }
    }

    private ChangeCommand(Terminal terminal, boolean applies) {
        super(terminal);
        this.applies = applies;
    }

    ApplyRequest.Builder request() {
        return ApplyRequest.newBuilder();
    }

    @Override
    public Integer call() throws IOException {
        ApplyRequest request = request()
                .putAllRenames(renames)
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
        if (answer.getRefusal() != ApplyResponse.Refusal.NOT_REFUSED) {
            terminal.say("millrace: nothing was changed, since "
                    + (answer.getRefusal() == ApplyResponse.Refusal.LOSS
                            ? "that would mean a loss:\n"
                                    + String.join("\n", lossesIn(answer)).indent(2) + "To accept each, apply with "
                                    + consentTo(answer)
                            : "the plan is no longer the one that was shown. To do what it says now, apply with "
                                    + consentTo(answer)));
            return ExitCodes.MISUSED;
        }
        failed.forEach(change -> terminal.say("millrace: can't " + ApiText.of(change.getAction()) + " '"
                + change.getName() + "': " + change.getError()));
        return failed.isEmpty() ? ExitCodes.SUCCESS : ExitCodes.FAILED;
    }

    private void show(ApplyResponse answer) throws IOException {
        boolean isDone = applies && answer.getRefusal() == ApplyResponse.Refusal.NOT_REFUSED;
        terminal.print(
                new TextTable(List.of("pipeline", isDone ? "result" : "action", "state", "reason"), column -> false)
                        .lines(answer.getChangesList().stream()
                                .map(change -> cells(change, isDone))
                                .toList()));
        if (answer.getRefusal() != ApplyResponse.Refusal.LOSS
                && !lossesIn(answer).isEmpty()) {
            terminal.print("losses:\n" + String.join("\n", lossesIn(answer)).indent(2));
        }
        if (!applies && paths.hasFolder() && answer.getOthersCount() > 0) {
            terminal.print("--prune would delete: " + String.join(", ", answer.getOthersList()));
        }
        if (!applies
                && answer.getChangesList().stream().anyMatch(change -> change.getAction() != Change.Action.NO_CHANGE)) {
            terminal.print("To do just this, apply with " + consentTo(answer));
        }
    }

    private static List<String> lossesIn(ApplyResponse answer) {
        return answer.getChangesList().stream()
                .filter(change -> change.getError().isEmpty())
                .flatMap(change -> change.getLossesList().stream().map(loss -> change.getName() + ": " + loss))
                .toList();
    }

    private static String consentTo(ApplyResponse plan) {
        return "--plan " + plan.getPlanId() + (lossesIn(plan).isEmpty() ? "" : " --allow-loss");
    }

    private static List<String> cells(Change change, boolean isDone) {
        if (!change.getError().isEmpty()) {
            return List.of(change.getName(), "failed", "", "");
        }
        boolean done = isDone && change.getAction() != Change.Action.NO_CHANGE;
        return List.of(
                change.getName(),
                ApiText.of(change.getAction()) + (done ? "d" : "") + (change.getLive() ? " live" : ""),
                change.getState() == Change.State.NONE ? "" : ApiText.of(change.getState()),
                change.getReason());
    }
}
