package io.millrace.engine.internal.commit;

import io.millrace.engine.Delivery;
import io.millrace.engine.OutputRow;
import io.millrace.operators.internal.RowPool;
import io.millrace.ringbuffer.internal.EntryBatch;
import io.millrace.ringbuffer.internal.RingEntries;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import java.util.BitSet;
import java.util.Iterator;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.agrona.collections.IntArrayList;
import org.agrona.collections.LongArrayList;
import org.agrona.collections.MutableLong;

/** Rows that wait for one transaction. It allocates nothing once it has grown. One thread at a time owns it. */
public final class CommitBatch {
    private final EntryBatch entries = new EntryBatch();
    private final IntArrayList starts = new IntArrayList();
    private final LongArrayList ids = new LongArrayList();
    private final LongArrayList timesNs = new LongArrayList();
    private final LongArrayList markSequences = new LongArrayList();
    private final LongArrayList markRows = new LongArrayList();
    private final BitSet deletes = new BitSet();
    private final FlatRow view;

    private record Output(Row row, long id, long eventTimeNs, boolean isDelete) implements OutputRow {}

    /** Some of a batch's rows. */
    private record Slice(CommitBatch batch, int from, int to) implements Iterable<Row> {
        @Override
        public Iterator<Row> iterator() {
            return IntStream.range(from, to).mapToObj(batch::rowAt).iterator();
        }

        Iterator<OutputRow> outputs() {
            return IntStream.range(from, to).mapToObj(batch::outputAt).iterator();
        }
    }

    CommitBatch(Schema schema) {
        view = FlatRow.view(schema);
    }

    /** See {@link OutputRow#of}. */
    public static Iterable<OutputRow> outputsOf(Iterable<Row> rows) {
        if (rows instanceof Slice slice) {
            return slice::outputs;
        }
        return () -> {
            MutableLong id = new MutableLong();
            return StreamSupport.stream(rows.spliterator(), false)
                    .<OutputRow>map(row -> new Output(row, id.incrementAndGet(), Delivery.NO_TIME, false))
                    .iterator();
        };
    }

    void add(Row row, boolean isDelete, long id, long timeNs, long sequence, long markSequence, long rowsOfMark) {
        FlatRow checked = RowPool.checked(row, view.schema());
        deletes.set(size(), isDelete);
        starts.addInt(entries.lengthBytes());
        ids.addLong(id);
        timesNs.addLong(timeNs);
        markSequences.addLong(markSequence);
        markRows.addLong(rowsOfMark);
        entries.add(0, 0, sequence, checked);
    }

    int size() {
        return starts.size();
    }

    int lengthBytes() {
        return entries.lengthBytes();
    }

    long idOf(int index) {
        return ids.getLong(index);
    }

    long sequenceOf(int index) {
        return RingEntries.value(entries.buffer(), starts.getInt(index));
    }

    /** Where the sink stands once it has so many of the rows. */
    SinkPosition markAfter(int count) {
        return new SinkPosition(markSequences.getLong(count - 1), markRows.getLong(count - 1));
    }

    /** Each is valid until the next is taken. */
    Iterable<Row> rows(int from, int to) {
        return new Slice(this, from, to);
    }

    void clear() {
        entries.clear();
        starts.clear();
        ids.clear();
        timesNs.clear();
        markSequences.clear();
        markRows.clear();
    }

    private Row rowAt(int index) {
        return RingEntries.row(entries.buffer(), starts.getInt(index), view);
    }

    private OutputRow outputAt(int index) {
        return new Output(rowAt(index), idOf(index), timesNs.getLong(index), deletes.get(index));
    }
}
