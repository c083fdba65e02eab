package io.millrace.operators.internal.spec;

import io.millrace.operators.internal.aggregate.Grouping;
import io.millrace.operators.internal.key.KeySelector;
import java.util.List;

/** A step that computes aggregates for each key. */
public sealed interface GroupingSpec extends KeyedSpec
        permits RunningSpec, ReplacingSpec, TumblingSpec, SlidingSpec, SessionSpec, TriggeredSpec, LookBackSpec {
    Grouping grouping();

    @Override
    default List<KeySelector> keyings() {
        return List.of(grouping().keying());
    }

    @Override
    default String signature() {
        return definition() + " of " + Signatures.fieldsRead(grouping());
    }
}
