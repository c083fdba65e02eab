package io.millrace.cli.internal.journal;

import io.millrace.cli.internal.terminal.ExitCodes;
import io.millrace.cli.internal.terminal.ProgressLine;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.engine.tooling.JournalReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code millrace journal check}. */
@Command(name = "check", description = "Read every file of a journal, and exit 1 if one is damaged or missing.")
final class CheckCommand implements Callable<Integer> {
    private final Terminal terminal;

    @Parameters(paramLabel = "DIR", description = "The journal's folder.")
    private Path path = Path.of("");

    CheckCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws IOException {
        JournalReader.Findings found;
        try (ProgressLine progress = new ProgressLine(terminal, false, System::nanoTime)) {
            found = JournalReader.of(path).check(progress);
        }
        found.notes().forEach(terminal::warn);
        found.faults().forEach(fault -> terminal.say("millrace: " + fault));
        if (!found.faults().isEmpty()) {
            return ExitCodes.FAILED;
        }
        JournalReader.Summary summary = found.summary();
        int checkpoints = summary.checkpoints().size();
        terminal.print(path + " is sound: "
                + (summary.lastSequence() == 0
                        ? "no entries"
                        : "sequences " + summary.firstSequence() + " to " + summary.lastSequence())
                + ", " + checkpoints + (checkpoints == 1 ? " checkpoint" : " checkpoints"));
        return ExitCodes.SUCCESS;
    }
}
