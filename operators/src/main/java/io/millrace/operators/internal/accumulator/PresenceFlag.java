package io.millrace.operators.internal.accumulator;

import io.millrace.operators.internal.logical.StateCodec;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.row.internal.Column;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.StateStore;

/**
 * Where an accumulator finds whether its column has had a value: in the first word of its own state, or in a bit that a
 * {@link PresenceCount} keeps for it.
 *
 * @param offset the flag word's offset from the start of the accumulator's state
 */
public record PresenceFlag(int offset, long mask, boolean isOwn) {
    public static final PresenceFlag OWN = new PresenceFlag(0, -1, true);

    /** An accumulator whose first word is only a presence flag, and so can be replaced by a shared bit. */
    interface Holder extends Accumulator.Pure {
        Column column();

        /** False if it needs its first word for more than the flag, as a mean does for its count. */
        default boolean canShare() {
            return true;
        }

        Accumulator.Pure with(PresenceFlag shared);
    }

    /** The bytes that the flag takes at the start of the accumulator's state. */
    int ownBytes() {
        return isOwn ? Long.BYTES : 0;
    }

    boolean isSet(long at) {
        return (Memory.getLong(at + offset) & mask) != 0;
    }

    /** All ones unless it {@link #isSet}, and else 0. */
    long ifUnset(long at) {
        return ((Memory.getLong(at + offset) & mask) - 1) >> 63;
    }

    /** Starts the accumulator's struct. A shared bit reads as 0 or 1. */
    StateStruct struct(StateStore store, String name) {
        if (isOwn) {
            return new StateStruct(store).word(name, 0);
        }
        StateCodec bit = StateCodec.of(word -> (store.getLong(word) & mask) == 0 ? 0L : 1L, (value, word, key) -> {
            store.putLong(word, store.getLong(word) | ((Long) value == 0 ? 0 : mask));
        });
        return new StateStruct(store).field(name, offset, bit);
    }
}
