package io.millrace.operators.internal.aggregate;

import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.OffHeapMap;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.agrona.LangUtil;

/**
 * Makes a call that the JIT can't inline. Left to itself it inlines a group's first row into the path of all the others, and then finds
 * that path too large to inline into the publisher.
 */
final class OutOfLine {
    /** Not final, so that the JIT can't see through it. */
    private static MethodHandle lookUpAndAdd = find();

    private OutOfLine() {}

    static void lookUpAndAdd(Adder adder, OffHeapMap groups, FlatRow values, long timeNs) {
        try {
            lookUpAndAdd.invokeExact(adder, groups, values, timeNs);
        } catch (Throwable e) {
            LangUtil.rethrowUnchecked(e);
        }
    }

    private static MethodHandle find() {
        try {
            return MethodHandles.lookup()
                    .findVirtual(
                            Adder.class,
                            "lookUpAndAdd",
                            MethodType.methodType(void.class, OffHeapMap.class, FlatRow.class, long.class));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Adder.lookUpAndAdd is missing", e);
        }
    }
}
