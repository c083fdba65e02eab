package io.millrace.operators.internal.window;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.OperatorFactory;
import java.time.Duration;

/** Session windows. */
public record SessionSpec(Duration gap) implements WindowSpec {
    @Override
    public OperatorFactory aggregating(Grouping grouping, long latenessNs, long ttlNs) {
        long gapNs = Durations.positiveNs("the session's gap", gap);
        return (context, next) -> new SessionAggregate(context, gapNs, latenessNs, grouping, next);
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
