package io.millrace.operators.internal.accumulator;

import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.PageView;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One aggregate's part of a group's off-heap state. Zeroed bytes are the state of no rows, and a state can be moved. Each method gets the state's
 * address, and the page that holds it.
 */
public interface Accumulator {
    /** The state's size, a multiple of 8. */
    int sizeBytes();

    /** Adds a row. Returns false, and changes nothing, if the result would overflow or a user's code fails. */
    boolean add(FlatRow row, long timeNs, PageView page, long address);

    /** Adds another state to this one, and leaves that as it is. It returns false if the result would overflow. */
    boolean merge(PageView page, long address, PageView otherPage, long other);

    /** Writes the result to a column that is NULL so far. */
    void write(PageView page, long address, FlatRow out, Column target);

    /** Whether {@link #add} can return false. Such an accumulator can also {@link #undo}. */
    default boolean canRefuse() {
        return false;
    }

    /**
     * Undoes the last {@link #add}, because that row turned out bad. A bag can undo any row, and a list only its last.
     */
    default void undo(FlatRow row, PageView page, long address) {}

    /** Whether the state points at blocks of its own, which {@link #release} frees. */
    default boolean ownsBlocks() {
        return false;
    }

    default void release(long address) {}

    /** Describes the state's layout, for reading and loading it in the logical form. */
    StateStruct struct(StateStore store);

    default void persist(SavedFields fields) {}

    /** Why the last {@link #add} returned false, unless it was an overflow. */
    default @Nullable RuntimeException refusal() {
        return null;
    }

    /** The readers that must parse each row's text as numbers before {@link #add}. */
    default List<NumberReader> texts() {
        return List.of();
    }

    /** A relative measure of the size of a state that grows with its rows; 0 for a fixed one. */
    default long weight(long address) {
        return 0;
    }

    /** The rows that a state still holds once one has been removed. */
    interface Rest {
        int size();

        /** Valid until the next call. */
        FlatRow row(int index);
    }

    /**
     * An accumulator that touches only its own state and holds nothing of one job's, so that generated code can treat
     * it as a constant. It is a record, and its methods get the state as a {@link Memory} pointer.
     */
    interface Pure extends Accumulator {
        boolean addAt(FlatRow row, long timeNs, long at);

        boolean mergeAt(long at, long from);

        void writeAt(long at, FlatRow out, Column target);

        default void undoAt(FlatRow row, long at) {}

        /** Whether it can {@link #removeAt}, and its result is the same in any order of adding. */
        default boolean canRemove() {
            return false;
        }

        /** Takes out any row that it holds, which leaves the {@code rest}. It returns false if the result would overflow. */
        default boolean removeAt(FlatRow row, long at, Rest rest) {
            throw new UnsupportedOperationException();
        }

        /** Whether states of different stretches of time give the same bits in any order of merging, and never overflow. */
        default boolean mergesExactly() {
            return false;
        }

        @Override
        default boolean add(FlatRow row, long timeNs, PageView page, long address) {
            return addAt(row, timeNs, page.pointer(address, sizeBytes()));
        }

        @Override
        default boolean merge(PageView page, long address, PageView otherPage, long other) {
            return mergeAt(page.pointer(address, sizeBytes()), otherPage.pointer(other, sizeBytes()));
        }

        @Override
        default void write(PageView page, long address, FlatRow out, Column target) {
            writeAt(page.pointer(address, sizeBytes()), out, target);
        }

        @Override
        default void undo(FlatRow row, PageView page, long address) {
            undoAt(row, page.pointer(address, sizeBytes()));
        }
    }
}
