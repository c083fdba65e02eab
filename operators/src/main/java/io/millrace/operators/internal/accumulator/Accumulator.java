package io.millrace.operators.internal.accumulator;

import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.PageView;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import org.jspecify.annotations.Nullable;

/**
 * One aggregate's part of a group's off-heap state. Zeroed bytes are the state of no rows, and a state can be moved. Each method gets the state's
 * address, and the page that holds it.
 */
public interface Accumulator {
    /** The state's size, a multiple of 8. */
    int sizeBytes();

    /** Takes a row in. It returns false, and changes nothing, if the result would overflow or a user's code fails. */
    boolean add(FlatRow row, long timeNs, PageView page, long address);

    /** Adds another state to this one, and leaves that as it is. It returns false if the result would overflow. */
    boolean merge(PageView page, long address, PageView otherPage, long other);

    /** Writes the result to a column that is NULL so far. */
    void write(PageView page, long address, FlatRow out, Column target);

    /** Whether {@link #add} can return false. Such an accumulator can also {@link #undo}. */
    default boolean canRefuse() {
        return false;
    }

    /** Takes back the last {@link #add}, because that row turned out bad. A bag takes back any row, and a list the last. */
    default void undo(FlatRow row, PageView page, long address) {}

    /** Whether the state points at blocks of its own, which {@link #release} frees. */
    default boolean ownsBlocks() {
        return false;
    }

    default void release(long address) {}

    /** Names the parts of a state in the accumulator's store. */
    StateStruct struct(StateStore store);

    default void persist(SavedFields fields) {}

    /** Why the last {@link #add} returned false, unless it was an overflow. */
    default @Nullable RuntimeException refusal() {
        return null;
    }

    /** What has to read each row before it is added. */
    default @Nullable NumberReader text() {
        return null;
    }

    /** The size of a state that grows with its rows, in some unit. */
    default long weight(long address) {
        return 0;
    }

    /**
     * A record that touches nothing but its own state, and holds nothing of one job's, so that it can be a constant. It gets that state's
     * place in {@link Memory}.
     */
    interface Pure extends Accumulator {
        boolean addAt(FlatRow row, long timeNs, long at);

        boolean mergeAt(long at, long from);

        void writeAt(long at, FlatRow out, Column target);

        default void undoAt(FlatRow row, long at) {}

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
