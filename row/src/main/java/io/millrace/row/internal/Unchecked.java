package io.millrace.row.internal;

import java.lang.reflect.Field;
import sun.misc.Unsafe;

/**
 * Holds {@code Unsafe}, for array access with no bounds check. Callers use it directly, since a wrapper method would
 * count against the JIT's inlining limits.
 */
final class Unchecked {
    static final Unsafe UNSAFE = find();

    // Where an array's elements start.
    static final long BYTES = Unsafe.ARRAY_BYTE_BASE_OFFSET;
    static final long LONGS = Unsafe.ARRAY_LONG_BASE_OFFSET;

    private Unchecked() {}

    private static Unsafe find() {
        try {
            Field instance = Unsafe.class.getDeclaredField("theUnsafe");
            instance.setAccessible(true);
            return (Unsafe) instance.get(null);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this JVM has no sun.misc.Unsafe, which Millrace's rows need", e);
        }
    }
}
