package io.millrace.operators.internal.pattern;

import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.automaton.MatchWatcher;
import io.millrace.operators.internal.automaton.PatternDefinition;
import io.millrace.operators.internal.join.RowPacker;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.Blobs;
import io.millrace.state.internal.collection.DequeCursor;
import io.millrace.state.internal.collection.Deques;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The rows that one key's partial matches share, numbered from 1 in the order in which they came. A key that has none, and nothing else to
 * remember, has no block. The step's thread owns it, and points it at one key after another.
 *
 * <pre>
 * block     | list of rows | spilled runs | next | front | matches | matched until | last end | hold | the hold's timer | {@link MatchRuns} |
 * element   | time | order | truths | the words of {@link Starts} | the row's bytes | the row, or its block if it is long |
 * </pre>
 */
final class KeptRows {
    static final int RUNS = Deques.ROOT_BYTES;
    static final int HOLD = RUNS + 48;
    static final int HOLD_TIMER = HOLD + 8;
    static final int RUN_WORDS = HOLD_TIMER + 8;

    static final int TIME = 0;
    static final int ORDER = 8;

    /** The variables whose conditions read no history, and were found to hold. */
    static final int TRUTHS = 16;

    static final int START_WORDS = 24;

    private static final int NEXT = RUNS + 8;
    private static final int FRONT = NEXT + 8;
    private static final int MATCHES = FRONT + 8;
    private static final int MATCHED_UNTIL = MATCHES + 8;
    private static final int LAST_END = MATCHED_UNTIL + 8;
    private static final int BLOCK_BYTES = RUN_WORDS + MatchRuns.IN_BLOCK_BYTES;

    private static final int LENGTH = START_WORDS + Starts.BYTES;
    private static final int ROW = LENGTH + 8;

    /** An element has this much room for each of a row's texts. */
    private static final int SHORT_TEXT_BYTES = 16;

    private static final int MAX_ROOM_BYTES = 256;

    /** The key's block, or NONE. */
    long block;

    /** Where in {@link Memory} to write the block, if there is one. */
    long blockPointer;

    /** The number that the key's next row gets. */
    long next;

    /** The first row at which a match may still begin. */
    long front;

    long matches;

    /** The rows before this one that are kept have been in a match. */
    long matchedUntil;

    /** No match that has been found, final or not, has this row or a later one. */
    long lastEnd;

    private final StateStore store;
    private final DequeCursor list;

    /** A row of up to this many bytes lies in its element. */
    private final int roomBytes;

    private final int rowsBack;
    private final boolean numbersMatches;

    /** Two, since a condition or a measure reads another row beside its own. */
    private final RowPacker currentRows;

    private final RowPacker otherRows;
    private long firstKept;

    KeptRows(OperatorContext context, Schema input, PatternDefinition pattern) {
        this.store = context.store();

        this.rowsBack = pattern.rowsBack();
        this.numbersMatches = pattern.numbersMatches();
        this.currentRows = RowPacker.of(context, input, pattern.kept());
        this.otherRows = RowPacker.of(context, input, pattern.kept());
        Schema stored = currentRows.stored();
        long texts = Stream.of(Column.allOf(stored)).filter(Column::isVariable).count();
        long usualBytes = Column.fixedBytes(stored) + texts * SHORT_TEXT_BYTES;
        this.roomBytes = usualBytes <= MAX_ROOM_BYTES ? (int) usualBytes : Long.BYTES;
        this.list = new DequeCursor(new Deques(store, ROW + roomBytes));
    }

    void open(long keysBlock) {
        block = keysBlock;
        if (keysBlock == StateStore.NONE) {
            next = 1;
            front = 1;
            firstKept = 1;
            matches = 0;
            matchedUntil = 0;
            lastEnd = 0;
            return;
        }
        long at = store.writePointer(block, BLOCK_BYTES);
        blockPointer = at;
        next = Memory.getLong(at + NEXT);
        front = Memory.getLong(at + FRONT);
        matches = Memory.getLong(at + MATCHES);
        matchedUntil = Memory.getLong(at + MATCHED_UNTIL);
        lastEnd = Memory.getLong(at + LAST_END);
        list.open(block, at);
        firstKept = next - list.size();
    }

    /** Whether a match may still begin at any kept row. */
    boolean hasUndecided() {
        return front < next;
    }

    /** Whether there is such a row. Those before a key's first are not. */
    boolean has(long index) {
        return index >= firstKept;
    }

    /** Where in {@link Memory} to read or write a row's element, valid until a row is added or dropped. */
    long element(long index) {
        return list.pointer((int) (index - firstKept));
    }

    long word(long index, int offset) {
        return Memory.getLong(element(index) + offset);
    }

    /** Where a field lies in a {@link #stored} row; empty if it is not kept. */
    Optional<Column> storedColumn(String field) {
        return currentRows.stored().find(field).map(Column::of);
    }

    /** Where in {@link Memory} to read a kept row, as it is stored. Its page is made writable, or an aggregate's write could move it meanwhile. */
    long stored(long index) {
        long at = element(index);
        int length = (int) Memory.getLong(at + LENGTH);
        return length <= roomBytes ? at + ROW : store.writePointer(Memory.getLong(at + ROW), length);
    }

    /** A kept row, valid until the next call. */
    FlatRow current(long index) {
        return read(currentRows, index);
    }

    /** Like {@link #current}, whose row stays valid. */
    FlatRow other(long index) {
        return read(otherRows, index);
    }

    /** It allocates, and ends the validity of {@link #current}'s row. */
    MatchWatcher.KeptRow copyOf(long index) {
        return new MatchWatcher.KeptRow(index, word(index, TIME), current(index).copy());
    }

    void add(FlatRow row, long timeNs, long order) {
        if (block == StateStore.NONE) {
            block = store.allocate(BLOCK_BYTES);
            blockPointer = store.writePointer(block, BLOCK_BYTES);
            list.open(block, blockPointer);
        }
        int length = currentRows.length(row);
        long spilled = length <= roomBytes ? StateStore.NONE : store.allocateUnzeroed(length);
        list.addLast();
        long at = element(next);
        Memory.putLong(at + TIME, timeNs);
        Memory.putLong(at + ORDER, order);
        Starts.clear(at);
        Memory.putLong(at + LENGTH, length);
        Memory.putLong(at + ROW, spilled);
        long address = addressOf(next, length);
        currentRows.write(row, spilled == StateStore.NONE ? at + ROW : store.writePointer(address, length), address);
        next++;
    }

    /** Takes back the row that was just added, and forgets all changes to the fields. It needs no {@link #save}. */
    void takeBack(long blockBefore) {
        freeSpilled(next - 1);
        list.removeLast();
        if (blockBefore == StateStore.NONE) {
            store.free(block);
        }
        open(blockBefore);
    }

    /** Drops the rows that nothing can read any more, and writes the fields. */
    void save() {
        dropBefore(front - rowsBack);
        long at = blockPointer;
        Memory.putLong(at + NEXT, next);
        Memory.putLong(at + FRONT, front);
        Memory.putLong(at + MATCHES, matches);
        Memory.putLong(at + MATCHED_UNTIL, matchedUntil);
        Memory.putLong(at + LAST_END, lastEnd);
    }

    void dropBefore(long index) {
        if (firstKept >= index) {
            return;
        }
        for (long dropped = firstKept; dropped < index; dropped++) {
            freeSpilled(dropped);
        }
        list.removeFirst((int) (index - firstKept));
        firstKept = index;
    }

    /** Whether the block says nothing that a new one wouldn't. */
    boolean isBlank() {
        return firstKept == next && (matches == 0 || !numbersMatches);
    }

    /** Frees the block and all that it points at, but for its timer. */
    void release() {
        dropBefore(next);
        Blobs.clear(store, block + RUNS);
        store.free(block);
        open(StateStore.NONE);
    }

    /** A block in the logical form, without its runs and its hold. */
    StateValues values(long keysBlock) {
        open(keysBlock);
        List<StateValues> rows = new ArrayList<>();
        for (long index = firstKept; index < next; index++) {
            int length = (int) word(index, LENGTH);
            long address = addressOf(index, length);
            rows.add(Starts.values(element(index))
                    .with("time", word(index, TIME))
                    .with("order", word(index, ORDER))
                    .with("truths", word(index, TRUTHS))
                    .withLazy("row", () -> currentRows.logical(address, length)));
        }
        return StateValues.NONE
                .with("next", next)
                .with("front", front)
                .with("matches", matches)
                .with("matchedUntil", matchedUntil)
                .with("lastEnd", lastEnd)
                .with("rows", rows);
    }

    /** Makes a block of such values, and stays pointed at it. */
    void load(StateValues values) {
        open(store.allocate(BLOCK_BYTES));
        List<StateValues> rows = values.list("rows");
        firstKept = values.number("next") - rows.size();
        next = firstKept;
        front = values.number("front");
        for (StateValues row : rows) {
            add(currentRows.restored(row.row("row")), row.number("time"), row.number("order"));
            Memory.putLong(element(next - 1) + TRUTHS, row.number("truths"));
            Starts.load(element(next - 1), row);
        }
        matches = values.number("matches");
        matchedUntil = values.number("matchedUntil");
        lastEnd = values.number("lastEnd");
        save();
    }

    private FlatRow read(RowPacker packer, long index) {
        int length = (int) word(index, LENGTH);
        return packer.read(stored(index), addressOf(index, length), length);
    }

    private long addressOf(long index, int length) {
        return length <= roomBytes ? list.address((int) (index - firstKept)) + ROW : word(index, ROW);
    }

    private void freeSpilled(long index) {
        long at = element(index);
        if (Memory.getLong(at + LENGTH) > roomBytes) {
            store.free(Memory.getLong(at + ROW));
        }
    }
}
