package io.millrace.operators.internal.window;

import io.millrace.operators.internal.Specializer;
import io.millrace.row.BadRowException;
import io.millrace.state.internal.LongKeyMap;
import io.millrace.state.internal.Memory;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/** A {@link Sweep}, as a {@link Specializer} template. It is for pure aggregates, which write no state, so its pointer stays valid. */
final class SweepTemplate implements Sweep {
    private static final Shape SHAPE = Specializer.shape(MethodHandles.lookup(), Shape.class);
    private static final @Nullable Live FIXED = Specializer.fixed(MethodHandles.lookup(), Live.class);
    private static final int ENTRY_BYTES = SHAPE.valueBytes() + Long.BYTES;

    private final Live own;

    SweepTemplate(Live own) {
        this.own = own;
    }

    @Override
    public long emitFrom(LongKeyMap map, long first, long startNs, long endNs) {
        Live live = FIXED == null ? own : FIXED;
        long last = map.lastNeighbour(first);
        long nullKey = map.findNullKey();
        long pointer = live.groups().store.readPointer(first, (int) (last - first) + ENTRY_BYTES);
        for (long group = first; group <= last; group += ENTRY_BYTES, pointer += ENTRY_BYTES) {
            long key = Memory.getLong(pointer + SHAPE.valueBytes());
            live.result().reset();
            live.result().putSlot(SHAPE.start(), startNs);
            live.result().putSlot(SHAPE.end(), endNs);
            if (group != nullKey) {
                live.result().putSlot(SHAPE.key(), key);
            }
            try {
                live.parts().write(pointer, group, live.result());
            } catch (BadRowException unwritable) {
                live.groups().reject(map, group, startNs, endNs, unwritable);
                continue;
            }
            live.passed().increment();
            live.next().onRow(live.result(), endNs - 1);
        }
        return last;
    }
}
