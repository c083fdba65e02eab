package io.millrace.operators.internal.v1;

import io.millrace.operators.internal.logical.StateCodecs;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.state.internal.StateStore;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A key's blocks in order of start time, as version 1 linked them. Fingers only served searches.
 *
 * <pre>
 * holder, in the key's value   | first | last | finger 0 | finger 1 | ...
 * block                        | previous | next | start time | the operator's own fields ...
 * </pre>
 */
final class StoredChain {
    static final int HEADER_BYTES = 24;

    private static final int NEXT = 8;
    private static final int START = 16;

    private StoredChain() {}

    static int holderBytes(int fingers) {
        return (2 + fingers) * Long.BYTES;
    }

    /** Reads the holder at an address as a list, whose elements each have a {@link StateCodecs#START} too. */
    static LongFunction<@Nullable Object> of(StateStore store, StateStruct block) {
        return holder -> StateCodecs.addresses(store.getLong(holder), each -> store.getLong(each + NEXT))
                .mapToObj(each -> block.read(each).with(StateCodecs.START, store.getLong(each + START)))
                .toList();
    }
}
