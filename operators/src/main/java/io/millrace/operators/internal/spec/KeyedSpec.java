package io.millrace.operators.internal.spec;

import io.millrace.operators.internal.key.KeySelector;
import io.millrace.operators.internal.keyedstate.StateTtl;
import java.util.List;

/** A step that remembers each key apart, and so can be partitioned. */
public sealed interface KeyedSpec extends StatefulSpec
        permits GroupingSpec, AnalyticSpec, DeduplicateSpec, ProcessSpec, JoinSpec, ReorderSpec {
    /** One for each stream that it reads. */
    List<KeySelector> keyings();

    /** How long a key lives after its last row. */
    default long ttlNs() {
        return StateTtl.FOREVER_NS;
    }

    /** How far behind the watermark a row may be. */
    default long latenessNs() {
        return 0;
    }

    /** Whether the user chose that. */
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
