package io.millrace.operators.internal.descriptor;

import io.millrace.operators.internal.Durations;
import java.time.Duration;

/** Session windows. */
public record SessionWindow(Duration gap) implements WindowDescriptor {

    @Override
    public String toString() {
        return "session with a gap of " + Durations.spell(gap);
    }

    @Override
    public boolean merges() {
        return true;
    }
}
