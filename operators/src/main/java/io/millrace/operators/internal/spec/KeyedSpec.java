package io.millrace.operators.internal.spec;

import io.millrace.operators.internal.key.KeySelector;
import io.millrace.operators.internal.keyedstate.StateTtl;
import java.util.List;

/** A step that keeps separate state for each key, and so can be partitioned. */
public sealed interface KeyedSpec extends StatefulSpec
        permits ChangeTableSpec,
                GroupingSpec,
                FillSpec,
                AnalyticSpec,
                DeduplicateSpec,
                PatternSpec,
                ProcessSpec,
                JoinSpec,
                ReorderSpec {
    /** The key selector of each stream that it reads. */
    List<KeySelector> keyings();

    /** How long a key lives after its last row. */
    default long ttlNs() {
        return StateTtl.FOREVER_NS;
    }

    /** How far behind the watermark a row may be. */
    default long latenessNs() {
        return 0;
    }

    /** Whether the user set {@link #latenessNs}, as opposed to a default. */
    default boolean statesLateness() {
        return latenessNs() > 0;
    }

    /** Whether a user can ask for a key's state. */
    default boolean showsState() {
        return true;
    }

    /** Whether its operator follows the job's clock. */
    default boolean usesClock() {
        return false;
    }
}
