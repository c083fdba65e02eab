package io.millrace.engine.internal.durable.restore;

import io.millrace.engine.internal.context.SinkDigest;
import io.millrace.engine.internal.durable.format.EntryCursor;
import io.millrace.engine.internal.durable.format.JournalErrors;
import io.millrace.engine.internal.durable.format.PipelineVersion;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.RowText;
import java.io.Closeable;
import java.io.IOException;

/** Checks one sink's rows against the digests that the journal has of them, which it reads ahead for itself. The sink's stage owns it. */
public final class DigestCheck implements SinkDigest.Check, Closeable {
    private static final int MAX_SHOWN_CHARS = 300;

    private final VersionHistory history;
    private final EntryCursor notes;
    private final String sink;
    private final long lastSequence;
    private final OnDivergence onDivergence;
    private final FlatRow note = FlatRow.view(EntryKind.DIGEST_SCHEMA);
    private final SinkDigest.Copy expected = new SinkDigest.Copy();
    private boolean exhausted;

    // The rows up to here agree. The first one after them is kept, to be shown.
    private long agreedRows;
    private final FlatRow doubted;
    private long doubtedSequence;

    private int writerNumber;
    private int channel;
    private long voidFrom;

    /** Makes what is thrown where the rows differ. */
    @FunctionalInterface
    public interface OnDivergence {
        RuntimeException apply(String where, boolean isOfEarlierRelease);
    }

    /** It takes the cursor over, which stands where the digest was restored. Outputs after the last sequence are left alone. */
    public DigestCheck(
            VersionHistory history,
            EntryCursor notes,
            SinkDigest sinkDigest,
            long lastSequence,
            OnDivergence onDivergence) {
        this.history = history;
        this.notes = notes;
        this.sink = sinkDigest.sink().name();
        this.lastSequence = lastSequence;
        this.onDivergence = onDivergence;
        this.agreedRows = sinkDigest.count();
        this.doubted = FlatRow.allocate(sinkDigest.sink().schema(), FlatRow.MAX_BYTES);
    }

    public long agreedRows() {
        return agreedRows;
    }

    @Override
    public void onRow(SinkDigest sinkDigest, FlatRow row) {
        if (sinkDigest.count() == agreedRows + 1) {
            doubted.load(row);
            doubtedSequence = sinkDigest.sequence();
        }
        if (findNote(sinkDigest.count())
                && (expected.count == sinkDigest.count() || expected.sequence < sinkDigest.sequence())) {
            require(sinkDigest, expected);
        }
    }

    @Override
    public void onEnd(SinkDigest sinkDigest) {
        requireNoneMissing(sinkDigest, lastSequence);
    }

    /** Call it once all rows up to this sequence have come. */
    public void requireNoneMissing(SinkDigest sinkDigest, long sequence) {
        if (findNote(sinkDigest.count() + 1) && expected.sequence <= sequence) {
            require(sinkDigest, expected);
        }
    }

    /** Throws unless the digest stands where a recorded one did. */
    public void require(SinkDigest sinkDigest, SinkDigest.Copy recorded) {
        if (sinkDigest.count() == recorded.count && sinkDigest.digest() == recorded.digest) {
            agreedRows = sinkDigest.count();
            return;
        }
        boolean gaveAny = sinkDigest.count() > agreedRows;
        long from = recorded.count <= agreedRows
                ? doubtedSequence
                : gaveAny ? Math.min(doubtedSequence, recorded.sequence) : recorded.sequence;
        long to = recorded.count <= agreedRows ? from : Math.max(from, recorded.sequence);
        long lastRow = Math.max(agreedRows + 1, recorded.count);
        String where = !gaveAny && lastRow > agreedRows + 1
                ? "by sequence " + to
                : from == to ? "at sequence " + from : "between sequences " + from + " and " + to;
        boolean isOfEarlierRelease = history.isOfEarlierRelease(from);
        throw onDivergence.apply(
                "the rows of '" + sink + "' part from those of the recorded run " + where + ", in "
                        + (lastRow == agreedRows + 1 ? "row " + lastRow : "rows " + (agreedRows + 1) + " to " + lastRow)
                        + (gaveAny
                                ? ". Row " + (agreedRows + 1) + " is now "
                                        + RowText.shorten(doubted.toString(), MAX_SHOWN_CHARS)
                                : ", of which none came this time")
                        + (isOfEarlierRelease
                                ? ". An earlier release computed the recorded rows, and CHANGELOG.md lists the answers that have been corrected since"
                                : ""),
                isOfEarlierRelease);
    }

    @Override
    public void close() throws IOException {
        notes.close();
    }

    /** Moves to the first digest of at least this many rows, and says whether there is one. */
    private boolean findNote(long rows) {
        try {
            while (!exhausted && expected.count < rows) {
                exhausted = !notes.next();
                if (!exhausted && notes.kind() == EntryKind.DIGEST && isOwn()) {
                    readNote();
                }
            }
        } catch (IOException e) {
            throw JournalErrors.of(e);
        }
        return !exhausted;
    }

    private boolean isOwn() {
        PipelineVersion writer = notes.writer();
        if (writer.number() != writerNumber) {
            writerNumber = writer.number();
            channel = writer.pipeline().sinks().stream()
                    .map(PipelineDescription.Port::name)
                    .toList()
                    .indexOf(sink);
            voidFrom = history.voidFrom(writerNumber);
        }
        return notes.channel() == channel;
    }

    private void readNote() {
        long sequence = notes.row(note).get(EntryKind.LAST_SEQUENCE);
        if (sequence < voidFrom) {
            exhausted = sequence > lastSequence;
            expected.count = notes.value();
            expected.sequence = sequence;
            expected.digest = note.get(EntryKind.DIGEST_VALUE);
        }
    }
}
