package io.millrace.journal.internal;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * The layout of a frame: one document of a Chronicle queue, little-endian. A segment's first document is its {@link FileHeader}.
 *
 * <pre>
 * | CRC32C of the rest: 4 | number of entries: 4 | the first one's sequence: 8 | time: 8 | payload |
 * </pre>
 */
final class Frames {
    static final int COUNT = 4;
    static final int FIRST_SEQUENCE = 8;
    static final int TIME = 16;
    static final int HEADER_BYTES = 24;

    /** A row of the largest size, with room to spare. */
    static final int MAX_BYTES = 72 << 20;

    /** Zeroes that end a closed segment, where the next document's length would be. */
    static final int END_BYTES = 8;

    // Unlike a buffer's accessors, these let the JIT keep fields in registers.
    static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private Frames() {}
}
