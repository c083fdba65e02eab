package io.millrace.engine.internal.commit;

import io.millrace.operators.internal.RowPool;
import io.millrace.ringbuffer.internal.EntryBatch;
import io.millrace.ringbuffer.internal.RingEntries;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import java.util.stream.IntStream;
import org.agrona.collections.IntArrayList;
import org.agrona.collections.LongArrayList;

/** Rows that wait for one transaction. It allocates nothing once it has grown. One thread at a time owns it. */
final class CommitBatch {
    private final EntryBatch entries = new EntryBatch();
    private final IntArrayList starts = new IntArrayList();
    private final LongArrayList ids = new LongArrayList();
    private final LongArrayList markSequences = new LongArrayList();
    private final LongArrayList markRows = new LongArrayList();
    private final FlatRow view;

    CommitBatch(Schema schema) {
        view = FlatRow.view(schema);
    }

    void add(Row row, long id, long sequence, long markSequence, long rowsOfMark) {
        FlatRow checked = RowPool.checked(row, view.schema());
        starts.addInt(entries.lengthBytes());
        ids.addLong(id);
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
        return () -> IntStream.range(from, to)
                .<Row>mapToObj(index -> RingEntries.row(entries.buffer(), starts.getInt(index), view))
                .iterator();
    }

    void clear() {
        entries.clear();
        starts.clear();
        ids.clear();
        markSequences.clear();
        markRows.clear();
    }
}
