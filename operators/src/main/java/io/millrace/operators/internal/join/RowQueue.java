package io.millrace.operators.internal.join;

import io.millrace.operators.internal.Durations;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import java.util.stream.LongStream;

/**
 * Rows that wait, in order of time and then of a number. Those that come in that order lie end to end in a chunk, so adding and removing
 * one moves a pointer. Any other has a block to itself. Each block is thus a sorted run, and a heap merges the runs, which costs a row out
 * of order a logarithm. An entry never moves. Its store's thread owns the queue.
 *
 * <pre>
 * block   | entry | entry | ... | -1: 4 | bytes before this: 4 |
 * entry   | its bytes: 4 | the owner's: 4 | time | order | the owner's further words | row |
 * </pre>
 */
final class RowQueue implements Persistent {
    static final int OWN = 4;
    static final int TIME = 8;
    static final int ORDER = 16;
    static final int HEADER_BYTES = 24;

    private static final int END_BYTES = 8;
    private static final int CHUNK_BYTES = 4096;
    private static final int MAX_CHUNKED_BYTES = CHUNK_BYTES / 4;

    /** After this many rows in a row behind the open chunk's last, that one is taken to be far ahead, and a new chunk begins. */
    private static final int MAX_STRAGGLERS = 256;

    private final StateStore store;
    private final long delayNs;

    /** The first entry of each run but that of {@link #first}. */
    private final RunHeap runs;

    private long first;
    private long dueNs = Long.MAX_VALUE;

    // The chunk that is being filled, where its next entry goes, and the last one's rank.
    private long chunk;
    private long tail;
    private long tailNs = Long.MIN_VALUE;
    private long tailOrder = Long.MIN_VALUE;
    private int stragglers;

    /** An entry is due {@code delayNs} after its time. */
    RowQueue(StateStore store, long delayNs) {
        this.store = store;
        this.delayNs = delayNs;
        this.runs = new RunHeap(store);
        store.addTimerQueue(this::dueNs);
    }

    /** An entry's size, given its {@link Memory} pointer. */
    static int bytesAt(long entry) {
        return Memory.getInt(entry);
    }

    boolean isEmpty() {
        return first == StateStore.NONE;
    }

    /** When the first entry is due, or the end of time. Any thread may ask, and hears a moment late. */
    long dueNs() {
        return dueNs;
    }

    /** At the end of time, every entry is due. */
    boolean isDueBefore(long timeNs) {
        return dueNs < timeNs || (timeNs == Long.MAX_VALUE && !isEmpty());
    }

    /** The first entry's address. */
    long first() {
        return first;
    }

    /** Adds an entry of whole words, and returns its address. The caller writes its own fields and the row. */
    long add(long timeNs, long order, int bytes) {
        long entry = tail;
        if (timeNs < tailNs
                || order < tailOrder
                || chunk == StateStore.NONE
                || entry - chunk + bytes > CHUNK_BYTES - END_BYTES) {
            return addElsewhere(timeNs, order, bytes);
        }
        write(chunk, entry, timeNs, order, bytes);
        tail = entry + bytes;
        tailNs = timeNs;
        tailOrder = order;
        stragglers = 0;
        return entry;
    }

    void removeFirst() {
        long at = store.readPointer(first, HEADER_BYTES);
        long next = first + bytesAt(at);
        at += bytesAt(at);
        if (bytesAt(at) < 0) {
            endRun(next - Memory.getInt(at + OWN));
            return;
        }
        long timeNs = Memory.getLong(at + TIME);
        if (runs.follows(timeNs, Memory.getLong(at + ORDER))) {
            lead(next, timeNs);
        } else {
            runs.add(timeNs, Memory.getLong(at + ORDER), next);
            takeNextRun();
        }
    }

    /** Frees the room that an empty queue keeps for its next rows. */
    void release() {
        runs.release();
        if (chunk != StateStore.NONE) {
            store.free(chunk);
            chunk = StateStore.NONE;
        }
    }

    /** The address of each entry, in no order. */
    LongStream entries() {
        return LongStream.concat(isEmpty() ? LongStream.empty() : LongStream.of(first), runs.entries())
                .flatMap(start -> LongStream.iterate(
                        start, entry -> store.getInt(entry) > 0, entry -> entry + store.getInt(entry)));
    }

    @Override
    public void persist(SavedFields fields) {
        runs.persist(fields);
        first = fields.keep(first);
        dueNs = fields.keep(dueNs);
        chunk = fields.keep(chunk);
        tail = fields.keep(tail);
        tailNs = fields.keep(tailNs);
        tailOrder = fields.keep(tailOrder);
        stragglers = fields.keep(stragglers);
    }

    private long addElsewhere(long timeNs, long order, int bytes) {
        boolean straggles = timeNs < tailNs || order < tailOrder;
        if (bytes > MAX_CHUNKED_BYTES || (straggles && ++stragglers < MAX_STRAGGLERS)) {
            long block = store.allocateUnzeroed(bytes + END_BYTES);
            write(block, block, timeNs, order, bytes);
            return block;
        }
        open(store.allocateUnzeroed(CHUNK_BYTES));
        return add(timeNs, order, bytes);
    }

    private void open(long block) {
        chunk = block;
        tail = block;
        tailNs = Long.MIN_VALUE;
        tailOrder = Long.MIN_VALUE;
    }

    private void write(long block, long entry, long timeNs, long order, int bytes) {
        long at = store.writePointer(entry, bytes + END_BYTES);
        Memory.putInt(at, bytes);
        Memory.putLong(at + TIME, timeNs);
        Memory.putLong(at + ORDER, order);
        Memory.putInt(at + bytes, -1);
        Memory.putInt(at + bytes + OWN, (int) (entry - block) + bytes);
        if (entry != block) {
            return;
        }
        if (isEmpty()) {
            lead(entry, timeNs);
        } else {
            mergeRun(entry, timeNs, order);
        }
    }

    private void mergeRun(long entry, long timeNs, long order) {
        long firstNs = store.getLong(first + TIME);
        long firstOrder = store.getLong(first + ORDER);
        if (timeNs < firstNs || (timeNs == firstNs && order < firstOrder)) {
            runs.add(firstNs, firstOrder, first);
            lead(entry, timeNs);
        } else {
            runs.add(timeNs, order, entry);
        }
    }

    private void endRun(long block) {
        if (block == chunk) {
            open(block);
        } else {
            store.free(block);
        }
        if (runs.isEmpty()) {
            first = StateStore.NONE;
            dueNs = Long.MAX_VALUE;
        } else {
            takeNextRun();
        }
    }

    private void takeNextRun() {
        long timeNs = runs.firstNs();
        lead(runs.removeFirst(), timeNs);
    }

    private void lead(long entry, long timeNs) {
        first = entry;
        dueNs = Durations.plus(timeNs, delayNs);
    }
}
