package io.millrace.engine.internal.durable.replay;

import io.millrace.engine.Replay;
import io.millrace.engine.internal.durable.format.ReferenceCopies;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.journal.internal.DamageException;
import io.millrace.journal.internal.ForcedMark;
import io.millrace.journal.internal.JournalFolder;
import io.millrace.journal.internal.LogReader;
import io.millrace.journal.internal.LogSnapshot;
import io.millrace.journal.internal.SealedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;

/** Reads every file of a journal once, and collects what is wrong. One thread owns it. */
final class JournalCheck {
    private static final int FRAMES_PER_REPORT = 1024;

    final List<String> faults = new ArrayList<>();
    final List<String> notes = new ArrayList<>();

    /** The checkpoints were listed before the log's snapshot was taken. */
    JournalCheck(List<JournalFolder.CheckpointName> checkpoints, LogSnapshot log, Replay.Progress progress)
            throws IOException {
        JournalFolder folder = log.folder();
        try {
            VersionHistory history = VersionHistory.read(folder);
            if (log.end().sequence() > 0) {
                history.writerOf(log.end().sequence());
            }
            faults.addAll(ReferenceCopies.faultsOf(history));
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
        checkLog(log, forced, progress);
    }

    /** After damage it goes on with the next segment that can be read. */
    private void checkLog(LogSnapshot log, long forced, Replay.Progress progress) throws IOException {
        JournalFolder folder = log.folder();
        for (long next = 0; next >= 0; ) {
            LogReader reader = LogReader.ofSegment(folder, next, forced);
            try (reader) {
                for (long frames = 0; reader.next(); frames++) {
                    if (frames % FRAMES_PER_REPORT == 0) {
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
