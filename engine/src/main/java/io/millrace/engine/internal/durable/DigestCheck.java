package io.millrace.engine.internal.durable;

import io.millrace.engine.internal.flow.EntryKind;
import io.millrace.engine.internal.flow.Tally;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.RowText;
import java.io.Closeable;
import java.io.IOException;

/** Holds one sink's rows to the digests that the journal has of them, which it reads ahead for itself. The sink's stage owns it. */
final class DigestCheck implements Tally.Check, Closeable {
    private static final int MAX_SHOWN_CHARS = 300;

    private final History history;
    private final EntryCursor notes;
    private final String sink;
    private final long lastSequence;
    private final OnParting onParting;
    private final FlatRow note = FlatRow.view(EntryKind.DIGEST_SCHEMA);
    private final Tally.Copy expected = new Tally.Copy();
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
    interface OnParting {
        RuntimeException apply(String where, boolean isOfEarlierRelease);
    }

    /** It takes the cursor over, which stands where the tally was restored. Outputs after the last sequence are left alone. */
    DigestCheck(History history, EntryCursor notes, Tally tally, long lastSequence, OnParting onParting) {
        this.history = history;
        this.notes = notes;
        this.sink = tally.sink().name();
        this.lastSequence = lastSequence;
        this.onParting = onParting;
        this.agreedRows = tally.count();
        this.doubted = FlatRow.allocate(tally.sink().schema(), FlatRow.MAX_BYTES);
    }

    long agreedRows() {
        return agreedRows;
    }

    @Override
    public void onRow(Tally tally, FlatRow row) {
        if (tally.count() == agreedRows + 1) {
            doubted.load(row);
            doubtedSequence = tally.sequence();
        }
        if (findNote(tally.count()) && (expected.count == tally.count() || expected.sequence < tally.sequence())) {
            require(tally, expected);
        }
    }

    @Override
    public void onEnd(Tally tally) {
        requireNoneMissing(tally, lastSequence);
    }

    /** Call it once all rows up to this sequence have come. */
    void requireNoneMissing(Tally tally, long sequence) {
        if (findNote(tally.count() + 1) && expected.sequence <= sequence) {
            require(tally, expected);
        }
    }

    /** Throws unless the tally stands where a recorded one did. */
    void require(Tally tally, Tally.Copy recorded) {
        if (tally.count() == recorded.count && tally.digest() == recorded.digest) {
            agreedRows = tally.count();
            return;
        }
        boolean gaveAny = tally.count() > agreedRows;
        long from = recorded.count <= agreedRows
                ? doubtedSequence
                : gaveAny ? Math.min(doubtedSequence, recorded.sequence) : recorded.sequence;
        long to = recorded.count <= agreedRows ? from : Math.max(from, recorded.sequence);
        long lastRow = Math.max(agreedRows + 1, recorded.count);
        String where = !gaveAny && lastRow > agreedRows + 1
                ? "by sequence " + to
                : from == to ? "at sequence " + from : "between sequences " + from + " and " + to;
        boolean isOfEarlierRelease = history.isOfEarlierRelease(from);
        throw onParting.apply(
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
            throw Problems.of(e);
        }
        return !exhausted;
    }

    private boolean isOwn() {
        Version writer = notes.writer();
        if (writer.number() != writerNumber) {
            writerNumber = writer.number();
            channel = writer.pipeline().sinks().stream()
                    .map(Description.Port::name)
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
