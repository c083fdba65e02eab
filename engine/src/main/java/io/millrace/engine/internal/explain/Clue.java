package io.millrace.engine.internal.explain;

import io.millrace.engine.Explanation;
import io.millrace.engine.internal.trace.Origin;
import io.millrace.engine.internal.trace.Passage;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A row that a step's state holds, and the input's row that it came of, once that is found. */
final class Clue {
    /** Null where the state keeps no time. */
    final @Nullable Long timeNs;

    final Map<String, @Nullable Object> values;
    /** The pattern's variable that took it, or empty. */
    final String variable;

    Origin origin;

    Clue(@Nullable Long timeNs, Map<String, @Nullable Object> values) {
        this(timeNs, values, "");
    }

    Clue(@Nullable Long timeNs, Map<String, @Nullable Object> values, String variable) {
        this.variable = variable;
        this.timeNs = timeNs;
        this.values = values;
        this.origin = Origin.UNKNOWN;
    }

    /** Once its origin is known. */
    Explanation.Cited cited() {
        Explanation.Cited found = origin.cited();
        return new Explanation.Cited(found.sequence(), found.origin(), found.row(), variable);
    }

    /** For a row that was seen on its way. */
    static Clue of(Passage passage) {
        Clue clue = new Clue(passage.timeNs, Map.of());
        clue.origin = passage.origin.kept();
        return clue;
    }
}
