package io.millrace.operators.internal.window;

import io.millrace.operators.Window;
import io.millrace.operators.internal.Durations;
import java.time.Duration;

/** Tumbling windows as the user asked for them. The size is checked where the window is used, so that the error names it. */
public record TumblingSpec(Duration size) implements Window {
    public long sizeNs() {
        return Durations.positiveNs("the window's size", size);
    }

    @Override
    public String toString() {
        return "tumbling " + Durations.spell(size);
    }
}
