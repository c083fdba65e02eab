package io.millrace.operators.internal.aggregate;

import io.millrace.operators.internal.key.KeyShare;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Fields;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One aggregate's part of a group's off-heap state. Zeroed bytes are the state of no rows, and a state can be moved. Each method gets the state's
 * address, and the page that holds it. Those on the hot path are records, whose fields the JIT folds into
 * {@link AdderTemplate}.
 */
public interface Accumulator {
    /** The state's size, a multiple of 8. */
    int sizeBytes();

    /** Takes a row in. It returns false, and changes nothing, if the result would overflow or a user's code fails. */
    boolean add(FlatRow row, long timeNs, UnsafeBuffer page, long address);

    /** Adds another state to this one, and leaves that as it is. It returns false if the result would overflow. */
    boolean merge(UnsafeBuffer page, long address, UnsafeBuffer otherPage, long other);

    /** Writes the result to a column that is NULL so far. */
    void write(UnsafeBuffer page, long address, FlatRow out, Column target);

    /** Whether {@link #add} can return false. Such an accumulator can also {@link #undo}. */
    default boolean canRefuse() {
        return false;
    }

    /** Takes back the last {@link #add}, because that row turned out bad. A bag takes back any row, and a list the last. */
    default void undo(FlatRow row, UnsafeBuffer page, long address) {}

    /** Whether the state points at blocks of its own, which {@link #release} frees. */
    default boolean ownsBlocks() {
        return false;
    }

    default void release(long address) {}

    /** Fills a zeroed state from that of the same aggregate in another store. Only for one that {@link #ownsBlocks}. */
    default void copyFrom(Accumulator other, long from, long to, KeyShare share) {
        throw new IllegalStateException(this + " has no blocks to copy");
    }

    default void persist(Fields fields) {}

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
}
