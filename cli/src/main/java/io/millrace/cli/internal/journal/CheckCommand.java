package io.millrace.cli.internal.journal;

import io.millrace.cli.internal.terminal.ExitCodes;
import io.millrace.cli.internal.terminal.ProgressLine;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.journal.internal.DamageException;
import io.millrace.journal.internal.ForcedMark;
import io.millrace.journal.internal.JournalFolder;
import io.millrace.journal.internal.LogReader;
import io.millrace.journal.internal.LogSnapshot;
import io.millrace.journal.internal.SealedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code millrace journal check}. */
@Command(name = "check", description = "Read every file of a journal, and exit 1 if one is damaged or missing.")
final class CheckCommand implements Callable<Integer> {
    private final Terminal terminal;
    private final List<String> faults = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();

    @Parameters(paramLabel = "DIR", description = "The journal's folder.")
    private Path path = Path.of("");

    CheckCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws IOException {
        JournalFolder folder = JournalFolder.open(path);
        List<JournalFolder.CheckpointName> checkpoints = folder.checkpoints();
        LogSnapshot log = LogSnapshot.of(folder);
        try {
            VersionHistory history = VersionHistory.read(folder);
            if (log.end().sequence() > 0) {
                history.writerOf(log.end().sequence());
            }
        } catch (DamageException e) {
            faults.add(String.valueOf(e.getMessage()));
        }
        long forced = log.forcedSequence();
        for (JournalFolder.CheckpointName name : checkpoints) {
            try (SealedReader sound = folder.readCheckpoint(name)) {
                forced = forced == ForcedMark.NONE
                        ? forced
                        : Math.max(forced, sound.place().sequence());
            } catch (DamageException e) {
                // A running job removes old ones.
                if (Files.exists(folder.checkpointFile(name))) {
                    faults.add(e.getMessage() + ": recovery falls back to an older checkpoint, or to the journal");
                }
            }
        }
        checkLog(log, forced);
        notes.forEach(terminal::warn);
        faults.forEach(fault -> terminal.say("millrace: " + fault));
        if (faults.isEmpty()) {
            terminal.print(path + " is sound: "
                    + (log.end().sequence() == 0
                            ? "no entries"
                            : "sequences " + log.firstSequence() + " to "
                                    + log.end().sequence())
                    + ", " + checkpoints.size() + (checkpoints.size() == 1 ? " checkpoint" : " checkpoints"));
        }
        return faults.isEmpty() ? ExitCodes.SUCCESS : ExitCodes.FAILED;
    }

    /** After damage it goes on with the next segment that can be read. */
    private void checkLog(LogSnapshot log, long forced) throws IOException {
        JournalFolder folder = log.folder();
        try (ProgressLine progress = new ProgressLine(terminal, false, System::nanoTime)) {
            for (long next = 0; next >= 0; ) {
                LogReader reader = LogReader.ofSegment(folder, next, forced);
                try (reader) {
                    for (long frames = 0; reader.next(); frames++) {
                        if (frames % 1024 == 0) {
                            progress.at(reader.lastSequence(), log.end().sequence());
                        }
                        if (reader.lastSequence() > Math.max(forced, log.end().sequence())) {
                            return;
                        }
                    }
                    reader.tear()
                            .ifPresent(tear ->
                                    notes.add("the log ends in a torn tail, which the next start cuts after sequence "
                                            + reader.lastSequence() + ": " + tear));
                    return;
                } catch (DamageException e) {
                    faults.add(String.valueOf(e.getMessage()));
                    next = nextReadable(
                            folder, Math.max(Math.max(1, next), reader.place().segment()), reader.lastSequence());
                }
            }
        }
    }

    private static long nextReadable(JournalFolder folder, long afterSegment, long afterSequence) throws IOException {
        for (long number : folder.segments()) {
            if (number > afterSegment
                    && LogSnapshot.startOf(folder, number)
                            .filter(start -> start.sequence() > afterSequence)
                            .isPresent()) {
                return number;
            }
        }
        return -1;
    }
}
