package io.millrace.operators.internal.spec;

import io.millrace.operators.internal.aggregate.Grouping;
import io.millrace.operators.internal.key.KeySelector;
import java.util.List;
import java.util.Optional;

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

    /** The same step with other aggregates, to read state that was saved with those; empty if its state can't be carried so. */
    default Optional<GroupingSpec> regrouped(Grouping other) {
        if (this instanceof TumblingSpec own) {
            return Optional.of(new TumblingSpec(own.window(), other, own.onEventTime(), own.latenessNs()));
        }
        if (this instanceof SlidingSpec own) {
            return Optional.of(new SlidingSpec(own.window(), other, own.onEventTime(), own.latenessNs()));
        }
        if (this instanceof SessionSpec own) {
            return Optional.of(new SessionSpec(own.gapNs(), other, own.onEventTime(), own.latenessNs()));
        }
        if (this instanceof TriggeredSpec own) {
            return Optional.of(new TriggeredSpec(
                    own.rows(), own.triggers(), own.triggerText(), other, own.onEventTime(), own.ttlNs()));
        }
        if (this instanceof LookBackSpec own) {
            return Optional.of(new LookBackSpec(
                    other, other.input(), other.outputAfter(other.input()), own.latenessNs(), own.ttlNs()));
        }
        return this instanceof RunningSpec own
                ? Optional.of(new RunningSpec(other, null, own.ttlNs()))
                : Optional.empty();
    }
}
