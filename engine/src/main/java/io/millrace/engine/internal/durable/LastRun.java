package io.millrace.engine.internal.durable;

import io.millrace.engine.JobFailedException;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.durable.format.PipelineVersion;
import io.millrace.journal.PrivateFiles;
import io.millrace.journal.internal.FailureMark;
import io.millrace.journal.internal.FolderLock;
import io.millrace.journal.internal.JournalFolder;
import io.millrace.journal.internal.StopMark;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps, for the next start, how a job ended: cleanly, or at which row. The threads that start and close the job use it in turn. */
public final class LastRun {
    private final JournalFolder folder;
    private final FailureMark before;
    private final long tailEnd;
    private @Nullable PipelineVersion recorded;

    /** @param tailEnd the last sequence that this start finds in the log */
    LastRun(JournalFolder folder, long tailEnd) throws IOException {
        this.folder = folder;
        this.before = FailureMark.read(folder);
        this.tailEnd = tailEnd;
    }

    /** See {@code DiscardedJournals}, which may name no class of the optional journal module. */
    public static void moveFolder(Path journal, Path target) throws IOException {
        FolderLock.move(journal, target);
    }

    /** The start is about to record this version, if that says anything, and to process entries. */
    void begin(PipelineVersion version) throws IOException {
        recorded = version;
        StopMark.remove(folder);
        FailureMark.remove(folder);
    }

    /** Called once the sinks are closed and the last checkpoint is written. */
    void end(JobContext job, long lastSequence) throws IOException {
        if (recorded == null) {
            return;
        }
        JobFailedException failure = job.lifecycle().failure().orElse(null);
        if (failure == null) {
            StopMark.write(folder, lastSequence);
            return;
        }
        long row = failure.rowAtFault().orElse(0);
        boolean isUndone = lastSequence == tailEnd && undoSkips(recorded, failure.sequence());
        if (isUndone && row == 0 && before.row() > 0) {
            before.write(folder);
        } else if (failure.sequence() > 0 && failure.sequence() <= lastSequence) {
            new FailureMark(failure.sequence(), row, row > 0 && hasOutputFrom(job, row)).write(folder);
        }
    }

    /**
     * Takes back the version of a start that was to skip rows, and failed. But one that got past the very row which had failed stands: what
     * follows that row may have gone out.
     */
    private boolean undoSkips(PipelineVersion version, long failedAt) throws IOException {
        boolean gotPast = version.skips().equals(List.of(before.row())) && failedAt > before.row();
        boolean hasCheckpoint = folder.checkpoints().stream()
                .anyMatch(name -> name.version() >= version.number() && !name.equals(version.base()));
        if (version.skips().isEmpty() || gotPast || hasCheckpoint) {
            return false;
        }
        PrivateFiles.delete(folder.versionFile(version.number()));
        folder.removeUnfinished(version.number() - 1);
        return true;
    }

    private boolean hasOutputFrom(JobContext job, long row) {
        // An earlier run may have got further, unless it failed no later.
        boolean wasPassed = row <= tailEnd && (before.row() == 0 || before.row() > row || before.hasLaterOutput());
        return job.stageStates().stream()
                .flatMap(stage -> stage.sinkWriters.stream())
                .anyMatch(sink -> !sink.takesRowsBack() && (wasPassed || sink.sequence() >= row));
    }
}
