package io.millrace.operators.internal.spec;

import io.millrace.operators.internal.key.Keying;
import java.util.List;

/** A step that remembers each key apart, and so can be partitioned. */
public sealed interface KeyedSpec extends StatefulSpec
        permits GroupingSpec, AnalyticSpec, DeduplicateSpec, ProcessSpec, JoinSpec {
    /** One for each stream that it reads. */
    List<Keying> keyings();

    /** Whether a user can ask for a key's state. */
    default boolean showsState() {
        return true;
    }

    /** Whether its operator follows the job's clock. */
    default boolean usesClock() {
        return false;
    }
}
