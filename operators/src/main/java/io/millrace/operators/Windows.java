package io.millrace.operators;

import io.millrace.operators.internal.window.TumblingSpec;
import java.time.Duration;

/**
 * The kinds of window. A window is [start, end), fires once the watermark reaches its end, and gives nothing when empty.
 * Results come in order of window end, then of each key's first row, and carry the time end - 1 ns.
 */
public final class Windows {
    private Windows() {}

    /** Windows of one size, end to end, aligned to the epoch. */
    public static Window tumbling(Duration size) {
        return new TumblingSpec(size);
    }
}
