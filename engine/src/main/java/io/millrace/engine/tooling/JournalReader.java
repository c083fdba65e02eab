package io.millrace.engine.tooling;

import io.millrace.engine.KeyState;
import io.millrace.engine.Replay;
import io.millrace.engine.internal.durable.format.ReferenceCopies;
import io.millrace.engine.internal.durable.replay.JournalInspector;
import io.millrace.engine.internal.job.Journals;
import io.millrace.row.MaskKey;
import io.millrace.row.Row;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Looks into a journal's folder. It only reads, even while the job runs, and each call sees the folder as it is then. It needs the
 * {@code millrace-journal} artifact. Any thread may use it. Only Millrace implements this interface.
 */
public interface JournalReader {
    /** One end of a range: a sequence or a time; with neither, the journal's own start or end. */
    record Bound(long sequence, @Nullable Instant time) {
        /** No bound. */
        public static final Bound NONE = new Bound(0, null);
    }

    /** A checkpoint, and the number of the version that wrote it. */
    record CheckpointFile(long sequence, int version, long bytes) {}

    /** What the folder holds. The times are those of the first and the last entry, unless it is empty. */
    record Summary(
            boolean isEmpty,
            long firstSequence,
            long lastSequence,
            long forcedSequence,
            Instant firstTime,
            Instant lastTime,
            int segments,
            long segmentBytes,
            List<CheckpointFile> checkpoints) {}

    /**
     * What a start recorded, because it differed from the one before.
     *
     * @param takesOverAt the first entry whose outputs are its pipeline's; 0 if the last one's go on
     * @param dropped the steps whose state it let go
     * @param openedSinks those that began another output, with the rows after the sequence {@code openedAfter}
     */
    record Version(
            int number,
            Instant started,
            PipelineDescription pipeline,
            long takesOverAt,
            boolean isRebuilt,
            Set<String> dropped,
            List<Long> skips,
            Set<String> openedSinks,
            long openedAfter) {}

    /** What a check found: damage, and what the next start fixes by itself. */
    record Findings(Summary summary, List<String> faults, List<String> notes) {}

    /** The kinds of entry. */
    enum Kind {
        ROW,
        UNREADABLE,
        WATERMARK,
        TICK,
        REPLY,
        FAILED_REPLY,
        END,
        PARTITION_OPEN,
        PARTITION_IDLE,
        PARTITION_END,
        SOURCE_IDENTITY,
        UPDATE,
        TABLE_RELOAD,
        /** The id of the row that follows, under that row's sequence. Its time is the one from which the id is remembered. */
        REQUEST
    }

    /**
     * One entry. What its kind lacks is null.
     *
     * @param isSkipped whether it was skipped on request, or read again from a corrected source
     * @param of the input, or the step that made the call
     * @param timeNs that of a tick or a watermark
     * @param row valid until the next entry
     */
    record Entry(
            long sequence,
            long journaledNs,
            Kind kind,
            boolean isSkipped,
            @Nullable String of,
            @Nullable Long position,
            @Nullable Long timeNs,
            @Nullable Row row) {}

    /** Takes entries. */
    @FunctionalInterface
    interface EntryListener {
        /** Takes the next one. */
        void accept(Entry entry) throws Exception;
    }

    /** Some entries that have been picked, and not yet read. */
    @FunctionalInterface
    interface Entries {
        /** Reads them in order. */
        void forEach(Replay.Progress progress, EntryListener listener) throws Exception;
    }

    /** A reader of this folder. It reads nothing yet. */
    static JournalReader of(Path folder) {
        Journals.requireModule();
        return new JournalInspector(folder);
    }

    /** The folder. */
    Path path();

    /** Whether the folder is a journal. If not, only this, {@link #lastPipeline} and {@link #rowAtFault} answer. */
    boolean exists();

    /** The pipeline that ran last, if one has. It throws {@code JournalException} for damage. */
    Optional<PipelineDescription> lastPipeline();

    /** The pipelines whose outputs stand and whose entries are still kept, in the order of their entries. */
    List<PipelineDescription> pipelines() throws IOException;

    /** The journal's copies of the files that one of its pipelines looked values up in. */
    default List<ReferenceFile> filesOf(PipelineDescription recorded) {
        return ReferenceCopies.of(path(), recorded);
    }

    /** The row that failed the last run, as {@code JobFailedException.rowAtFault} gave it. */
    OptionalLong rowAtFault() throws IOException;

    /** The {@link MaskKey#checkValue} of the key that its masked fields have, if there are any. */
    Optional<String> maskKeyCheck() throws IOException;

    /** Every version, oldest first. */
    List<Version> versions() throws IOException;

    /** For each version, oldest first, the {@linkplain io.millrace.engine.PartitionedSource.Reports#reader names on servers} of its inputs. */
    List<Set<String>> readers() throws IOException;

    /** Those of all versions together. */
    default Set<String> allReaders() throws IOException {
        return readers().stream().flatMap(Set::stream).collect(Collectors.toSet());
    }

    /** It reads the first and the last segment only, and reports no damage. */
    Summary summary() throws IOException;

    /** Reads every file. After damage it goes on with the next that can be read. */
    Findings check(Replay.Progress progress) throws IOException;

    /** Picks a range as a {@link Replay} does and, if a time is given, only the rows in it whose own time is later. */
    Entries entries(Bound from, Bound until, boolean byEventTime, @Nullable Instant datedAfter) throws IOException;

    /** Like {@code Job.readState}, for a job that is not running: as of the journal's end, or of the entry before the one that failed it. */
    KeyState readState(PipelineGraph recorded, String step, @Nullable Object... key);

    /** The same for up to {@code limit} keys. */
    List<KeyState> readKeys(PipelineGraph recorded, String step, int limit);
}
