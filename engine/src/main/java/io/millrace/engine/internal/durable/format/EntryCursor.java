package io.millrace.engine.internal.durable.format;

import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.journal.internal.LogReader;
import io.millrace.ringbuffer.internal.RingEntries;
import io.millrace.row.internal.FlatRow;
import java.io.Closeable;
import java.io.IOException;
import java.util.Objects;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Walks a log's entries and notes. One thread owns it, and an entry is valid until the next. */
public final class EntryCursor implements Closeable {
    private final VersionHistory history;
    private final LogReader reader;
    private final long lastSequence;
    private final SequenceRanges[] withdrawn;
    private @Nullable PipelineVersion writer;
    private long writerEnd;
    private UnsafeBuffer bytes = new UnsafeBuffer(new byte[0]);
    private int at;
    private int nextAt;
    private int end;
    private long sequence;

    /** It takes the reader over, and stops with the frame of the last sequence. */
    public EntryCursor(VersionHistory history, LogReader reader, long lastSequence) {
        this.history = history;
        this.reader = reader;
        this.lastSequence = lastSequence;
        this.withdrawn = history.versions().stream()
                .map(PipelineVersion::withdrawn)
                .filter(ranges -> !ranges.isEmpty())
                .toArray(SequenceRanges[]::new);
        this.sequence = reader.lastSequence();
    }

    public boolean next() throws IOException {
        if (nextAt == end && !nextFrame()) {
            return false;
        }
        at = nextAt;
        nextAt += RingEntries.sizeBytes(RingEntries.rowLength(bytes, at));
        sequence += isNote() ? 0 : 1;
        return true;
    }

    /** Whether the current entry is the last of its frame. */
    public boolean endsFrame() {
        return nextAt == end;
    }

    public UnsafeBuffer bytes() {
        return bytes;
    }

    public int at() {
        return at;
    }

    public int kind() {
        return RingEntries.kind(bytes, at);
    }

    public int channel() {
        return RingEntries.channel(bytes, at);
    }

    public long value() {
        return RingEntries.value(bytes, at);
    }

    public boolean isNote() {
        return kind() >= EntryKind.FIRST_NOTE;
    }

    /** Whether a later start has read the entry's record again from a corrected source, so that this one counts for nothing. */
    public boolean isWithdrawn() {
        for (SequenceRanges ranges : withdrawn) {
            if (!isNote() && ranges.contains(sequence)) {
                return true;
            }
        }
        return false;
    }

    /** The sequence of the current entry or, for a note, of the entry before it. */
    public long sequence() {
        return sequence;
    }

    public long timeNs() {
        return reader.timeNs();
    }

    /** The version that journaled the entry. */
    public PipelineVersion writer() {
        return Objects.requireNonNull(writer);
    }

    /** Points a view at the entry's row. */
    public FlatRow row(FlatRow view) {
        return RingEntries.row(bytes, at, view);
    }

    @Override
    public void close() throws IOException {
        reader.close();
    }

    private boolean nextFrame() throws IOException {
        // A frame with no numbered entry holds decisions, which have a reader of their own.
        do {
            if (sequence >= lastSequence || !reader.next()) {
                return false;
            }
        } while (reader.lastSequence() < reader.firstSequence());
        sequence = reader.firstSequence() - 1;
        if (sequence >= writerEnd) {
            writer = history.writerOf(sequence + 1);
            writerEnd = writer.number() == history.versions().size()
                    ? Long.MAX_VALUE
                    : history.version(writer.number() + 1).firstSequence() - 1;
        }
        bytes = reader.buffer();
        nextAt = reader.payloadAt();
        end = nextAt + reader.payloadLength();
        return true;
    }
}
