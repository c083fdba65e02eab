package io.millrace.engine.internal.durable;

import io.millrace.engine.internal.adapt.RotatingSource;
import io.millrace.engine.internal.context.CheckpointBarrier;
import io.millrace.engine.internal.durable.format.CheckpointManifest;
import io.millrace.engine.internal.durable.format.EntryCursor;
import io.millrace.engine.internal.durable.format.PipelineCodec;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.internal.entry.EntryRows;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.plan.JournalSettings;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.journal.internal.DamageException;
import io.millrace.journal.internal.FailureMark;
import io.millrace.journal.internal.LogPosition;
import io.millrace.journal.internal.LogSnapshot;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.RowWidener;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import org.agrona.collections.LongArrayList;
import org.jspecify.annotations.Nullable;

/** How far each input has got, by what the journal holds of it. The sequencer's thread owns it, and any may ask for a position. */
final class InputPositions {
    static final String KEY_PREFIX = "feed/";

    private final InputFeed[] feeds;
    private final FailureMark failure;

    /** The first entry that the last run can't have processed, since a row failed it; else {@link Long#MAX_VALUE}. */
    private final long unprocessedFrom;

    private final Map<InputFeed, Unprocessed> unprocessed = new HashMap<>();

    /** An input's entries from the row that failed the job on, and where it stood before them. */
    record Unprocessed(ReadMark before, LongArrayList sequences) {}

    InputPositions(Plan plan, VersionHistory history, CheckpointManifest saved) throws IOException {
        JournalSettings settings = plan.settings().journal();
        this.feeds = plan.inputs().stream()
                .map(input -> new InputFeed(input, firstSchemaOf(input, history)))
                .toArray(InputFeed[]::new);
        this.failure = FailureMark.read(history.folder());
        boolean isSkipped = settings != null && settings.fixes().skips().contains(failure.row());
        boolean stands = failure.row() > 0 && Arrays.binarySearch(history.skips(), failure.row()) < 0;
        this.unprocessedFrom = stands ? failure.row() + (isSkipped ? 1 : 0) : Long.MAX_VALUE;
        for (InputFeed feed : feeds) {
            long[] values = saved.fields().get(KEY_PREFIX + feed.input.name());
            feed.mark = values == null ? feed.mark : ReadMark.of(values);
            if (feed.rotating != null && !feed.mark.isFollowed && feed.mark.records > 0) {
                sampleFromLog(feed, feed.rotating, history);
            }
        }
    }

    /** Call it before an entry that follows the checkpoint is taken. */
    void meet(EntryCursor entry, int channel) {
        if (entry.sequence() >= unprocessedFrom && isOfSource(entry.kind(), entry.value())) {
            unprocessed
                    .computeIfAbsent(feeds[channel], feed -> new Unprocessed(feed.mark.copy(), new LongArrayList()))
                    .sequences
                    .addLong(entry.sequence());
        }
    }

    void take(int kind, int channel, long value, @Nullable FlatRow row) {
        if (isOfSource(kind, value)) {
            feeds[channel].take(kind, value, row);
        }
    }

    /** All that it has taken is in the journal. */
    void onAccepted() {
        for (InputFeed feed : feeds) {
            feed.accepted.lazySet(feed.mark.position);
        }
    }

    OptionalLong lastPosition(int input) {
        long position = feeds[input].accepted.get();
        return position == EntryKind.NO_POSITION ? OptionalLong.empty() : OptionalLong.of(position);
    }

    boolean hasEnded(int input) {
        return feeds[input].mark.ended;
    }

    void saveTo(CheckpointBarrier barrier) {
        for (InputFeed feed : feeds) {
            barrier.put(KEY_PREFIX + feed.input.name(), feed.save());
        }
    }

    /** Takes each open source to just after its last record in the journal, which ends at this place. */
    SourceResumption resumeSources(Plan plan, long checkpointed, LogPosition end) {
        SourceResumption resumption = new SourceResumption(
                plan, List.of(feeds), unprocessedFrom > checkpointed ? unprocessed : Map.of(), failure, end.timeNs());
        onAccepted();
        return resumption;
    }

    private static boolean isOfSource(int kind, long value) {
        return EntryKind.isRecord(kind)
                || kind == EntryKind.END
                || kind == EntryKind.TABLE_RELOAD
                || (kind == EntryKind.WATERMARK && value == Operator.END_OF_TIME);
    }

    private static Schema firstSchemaOf(InputNode input, VersionHistory history) {
        return history.schemasOf(input.name()).stream()
                .flatMap(Optional::stream)
                .findFirst()
                .orElse(input.schema());
    }

    /** A checkpoint of the first release, or of a run that did not follow, lacks what finds a rotated file. The log has it, while it goes back far enough. */
    private static void sampleFromLog(InputFeed feed, RotatingSource source, VersionHistory history)
            throws IOException {
        ReadMark saved = feed.mark;
        InputFeed again = feed.anew();
        LogSnapshot log = LogSnapshot.of(history.folder());
        List<EntryRows> rows = history.versions().stream()
                .map(version -> PipelineCodec.entryRowsOf(version.pipeline()))
                .toList();
        List<RowWidener> wideners = history.schemasOf(feed.input.name()).stream()
                .map(schema -> new RowWidener(schema.orElse(feed.input.schema()), feed.input.schema()))
                .toList();
        List<String> names = history.versions().stream()
                .map(version -> history.nameIn(
                                feed.input.name(), history.versions().size(), version.number())
                        .orElse(""))
                .toList();
        try (EntryCursor entry = new EntryCursor(
                history, log.reader(LogPosition.START), log.end().sequence())) {
            while (again.mark.position != saved.position && entry.next()) {
                if (EntryKind.isRecord(entry.kind())
                        && !entry.isWithdrawn()
                        && entry.writer()
                                .pipeline()
                                .inputs()
                                .get(entry.channel())
                                .name()
                                .equals(names.get(entry.writer().number() - 1))) {
                    int version = entry.writer().number() - 1;
                    FlatRow row = Objects.requireNonNull(rows.get(version).rowOf(entry.bytes(), entry.at()));
                    again.take(
                            entry.kind(),
                            entry.value(),
                            entry.kind() == EntryKind.ROW
                                    ? wideners.get(version).widen(row)
                                    : row);
                }
            }
        } catch (DamageException before) {
            // Recovery needs nothing from before its checkpoint.
        }
        saved.file = source.fileOf(saved.position);
        if (again.mark.position == saved.position && (saved.file > 0 || again.mark.records == saved.records)) {
            again.mark.ended = saved.ended;
            feed.mark = again.mark;
        }
    }
}
