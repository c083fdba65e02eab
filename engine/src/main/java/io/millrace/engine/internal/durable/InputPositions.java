package io.millrace.engine.internal.durable;

import io.millrace.engine.PartitionedSource;
import io.millrace.engine.Source;
import io.millrace.engine.internal.context.CheckpointBarrier;
import io.millrace.engine.internal.durable.format.CheckpointManifest;
import io.millrace.engine.internal.durable.format.JournalErrors;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.internal.entry.RowDigest;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.lifecycle.JobFailures;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.operators.internal.Operator;
import io.millrace.row.BadRowException;
import io.millrace.row.Schema;
import io.millrace.row.diagnostic.Wording;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** How far each input has got, by what the journal holds of it. The sequencer's thread owns it, and any may ask for a position. */
final class InputPositions {
    static final String KEY_PREFIX = "feed/";

    private static final Column[] TEXT = {Column.of(EntryKind.TEXT)};

    private final Feed[] feeds;

    InputPositions(Plan plan, VersionHistory history, CheckpointManifest saved) {
        feeds = plan.inputs().stream().map(input -> new Feed(input, history)).toArray(Feed[]::new);
        for (Feed feed : feeds) {
            Optional.ofNullable(saved.fields().get(KEY_PREFIX + feed.input.name()))
                    .ifPresent(values -> SavedFields.load(feed, values));
        }
    }

    void take(int kind, int channel, long value, @Nullable FlatRow row) {
        if (EntryKind.isRecord(kind)) {
            Feed feed = feeds[channel];
            feed.records++;
            feed.position = value == EntryKind.NO_POSITION ? feed.position : value;
            if (feed.input.source() != null && !(feed.input.source() instanceof PartitionedSource)) {
                feed.digest = RowDigest.of(
                        feed.digest, Objects.requireNonNull(row), kind == EntryKind.ROW ? feed.columns : TEXT);
            }
        } else if (kind == EntryKind.END || (kind == EntryKind.WATERMARK && value == Operator.END_OF_TIME)) {
            feeds[channel].ended = true;
            feeds[channel].exhausted |= kind == EntryKind.WATERMARK;
        }
    }

    /** All that it has taken is in the journal. */
    void onAccepted() {
        for (Feed feed : feeds) {
            feed.accepted.lazySet(feed.position);
        }
    }

    OptionalLong lastPosition(int input) {
        long position = feeds[input].accepted.get();
        return position == EntryKind.NO_POSITION ? OptionalLong.empty() : OptionalLong.of(position);
    }

    boolean hasEnded(int input) {
        return feeds[input].ended;
    }

    void saveTo(CheckpointBarrier barrier) {
        for (Feed feed : feeds) {
            barrier.put(KEY_PREFIX + feed.input.name(), SavedFields.save(feed));
        }
    }

    /** Takes each open source to just after its last record in the journal. */
    void resumeSources(int maxRowBytes) {
        for (Feed feed : feeds) {
            Source source = feed.input.source();
            try {
                if (source != null && (feed.records > 0 || feed.ended)) {
                    feed.resume(source, maxRowBytes);
                }
            } catch (IOException e) {
                throw JobFailures.of(feed.input.name(), 0, null, e);
            }
        }
    }

    private static final class Feed implements Persistent {
        private final InputNode input;

        /** The columns that the input had in its first version, so that the digest outlives an appended field. */
        private final Column[] columns;

        private final AtomicLong accepted = new AtomicLong(EntryKind.NO_POSITION);
        private long position = EntryKind.NO_POSITION;
        private long records;
        private long digest;
        private boolean ended;
        private boolean exhausted;

        Feed(InputNode input, VersionHistory history) {
            Schema first = history.versions().stream()
                    .flatMap(version -> version.pipeline().input(input.name()).stream())
                    .map(PipelineDescription.Input::schema)
                    .findFirst()
                    .orElse(input.schema());
            this.input = input;
            this.columns = Arrays.stream(Column.allOf(input.schema()))
                    .limit(first.fields().size())
                    .toArray(Column[]::new);
        }

        @Override
        public void persist(SavedFields fields) {
            position = fields.keep(position);
            records = fields.keep(records);
            digest = fields.keep(digest);
            ended = fields.keep(ended);
            exhausted = fields.keep(exhausted);
        }

        void resume(Source source, int maxRowBytes) throws IOException {
            if (source.resumeAfter(position)) {
                if (ended) {
                    JournalErrors.warn(
                            "input '" + input.name()
                                    + "' ended before this start, so nothing more is read from it: for new input, give a new journal folder");
                }
                return;
            }
            FlatRow row = FlatRow.allocate(input.schema(), maxRowBytes);
            long read = 0;
            long again = 0;
            for (; read < records; read++) {
                try {
                    if (!source.next(row.clear())) {
                        break;
                    }
                    again = RowDigest.of(again, row, columns);
                } catch (BadRowException unreadable) {
                    again = RowDigest.of(again, JobFailures.unreadableRow(unreadable, Wording.JAVA), TEXT);
                }
            }
            if (read < records || again != digest) {
                throw JournalErrors.of(new IOException("the source of '" + input.name()
                        + "' has changed in the part that the journal has read: "
                        + (read < records
                                ? "it has only " + read + " of those " + records + " records"
                                : "its first " + records + " records, up to " + source.describe(position)
                                        + ", are not what they were")
                        + ". Put it back as it was, read it with the same options, or give a new journal folder"));
            }
            if (exhausted && !source.isLive() && hasMore(source, row)) {
                JournalErrors.warn("input '" + input.name() + "' ended before this start, so what has been added from "
                        + source.describe(source.position())
                        + " on is not read: for new input, give a new journal folder");
            }
        }

        private static boolean hasMore(Source source, FlatRow row) {
            try {
                return source.next(row.clear());
            } catch (BadRowException | IOException unreadable) {
                return true;
            }
        }
    }
}
