package io.millrace.operators.internal.pattern;

import io.millrace.operators.internal.logical.StateValues;
import io.millrace.state.internal.Memory;

/**
 * What has become of the search that began at each kept row. Searches that will go the same way from now on are one run, and a union-find
 * whose root is the run's latest row. So a run is moved once for a row, however many searches it stands for. A search's best match is the last
 * that was found for it, by itself or by a run after it had joined that.
 *
 * <p>A match's end is the number of the row after its last. Every write can be undone until {@link #commit}. The step's thread owns it.
 */
final class Starts {
    static final long NO_MATCH = 0;
    static final int BYTES = 24;

    /** The row that this one has joined or, for a root, one of the states below. */
    private static final int PARENT = KeptRows.START_WORDS;

    /** The matches that its parent finds count for it if they end after this. */
    private static final int JOINED_AT = PARENT + 8;

    /** That of its best match, up to the time at which it joined. */
    private static final int END = JOINED_AT + 8;

    private static final long RUNNING = 0;
    private static final long FINISHED = -1;

    /** In place of {@link #JOINED_AT}, for a search whose result left before those of earlier ones. */
    private static final long GIVEN = -1;

    private final KeptRows rows;

    /** Each pointer that was written, and then its old value. */
    private final WordList undoLog = new WordList();

    // What resolve found.
    long root;
    long end;
    boolean isFinished;

    Starts(KeptRows rows) {
        this.rows = rows;
    }

    /** Finds a search's run, its best match so far, and whether that can still change. It halves the way for the next time. */
    void resolve(long start) {
        long index = start;
        long element = rows.element(index);
        end = Memory.getLong(element + END);
        long parent = Memory.getLong(element + PARENT);
        while (parent > RUNNING) {
            long above = rows.element(parent);
            long parentsEnd = Memory.getLong(above + END);
            long grandparent = Memory.getLong(above + PARENT);
            boolean counts = parentsEnd > Memory.getLong(element + JOINED_AT);
            end = counts ? parentsEnd : end;
            if (grandparent > RUNNING) {
                put(element + END, counts ? parentsEnd : Memory.getLong(element + END));
                put(element + JOINED_AT, Memory.getLong(above + JOINED_AT));
                put(element + PARENT, grandparent);
            }
            index = parent;
            element = above;
            parent = grandparent;
        }
        root = index;
        isFinished = parent == FINISHED;
    }

    void noteMatch(long ofRoot, long matchEnd) {
        put(rows.element(ofRoot) + END, matchEnd);
    }

    void finish(long ofRoot) {
        put(rows.element(ofRoot) + PARENT, FINISHED);
    }

    /** Makes one run of two, once both have taken the last row. */
    void join(long earlierRoot, long laterRoot) {
        put(rows.element(earlierRoot) + PARENT, laterRoot);
        put(rows.element(earlierRoot) + JOINED_AT, rows.next);
    }

    /** Marks a finished search. Those that joined it are given with it and before it, so none asks for what this overwrites. */
    void markGiven(long start) {
        put(rows.element(start) + JOINED_AT, GIVEN);
    }

    boolean isGiven(long start) {
        return rows.word(start, JOINED_AT) == GIVEN;
    }

    void commit() {
        undoLog.size = 0;
    }

    void rollBack() {
        for (int at = undoLog.size - 2; at >= 0; at -= 2) {
            Memory.putLong(undoLog.words[at], undoLog.words[at + 1]);
        }
        commit();
    }

    /** Makes an element that of a search that has just begun. */
    static void clear(long element) {
        Memory.putLong(element + PARENT, RUNNING);
        Memory.putLong(element + JOINED_AT, 0);
        Memory.putLong(element + END, NO_MATCH);
    }

    static StateValues values(long element) {
        return StateValues.NONE
                .with("parent", Memory.getLong(element + PARENT))
                .with("joinedAt", Memory.getLong(element + JOINED_AT))
                .with("end", Memory.getLong(element + END));
    }

    static void load(long element, StateValues values) {
        Memory.putLong(element + PARENT, values.number("parent"));
        Memory.putLong(element + JOINED_AT, values.number("joinedAt"));
        Memory.putLong(element + END, values.number("end"));
    }

    private void put(long pointer, long value) {
        undoLog.add(pointer, Memory.getLong(pointer));
        Memory.putLong(pointer, value);
    }
}
