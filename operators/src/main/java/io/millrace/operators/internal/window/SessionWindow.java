package io.millrace.operators.internal.window;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.spec.GroupingSpec;
import io.millrace.operators.internal.spec.SessionSpec;
import java.time.Duration;

/** Session windows. */
public record SessionWindow(Duration gap) implements WindowSpec {
    @Override
    public GroupingSpec aggregating(Grouping grouping, boolean onEventTime, long latenessNs, long ttlNs) {
        long gapNs = Durations.positiveNs("the session's gap", gap);
        return new SessionSpec(gapNs, grouping, onEventTime, latenessNs);
    }

    @Override
    public String toString() {
        return "session with a gap of " + Durations.spell(gap);
    }

    @Override
    public boolean merges() {
        return true;
    }
}
