package io.millrace.operators.internal.logical;

import io.millrace.row.internal.FlatRow;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A stateful operator that has all its keys in one map. */
public interface SingleKeyMap extends Stateful {
    /**
     * Describes the keys in the logical form. It is built on each use, so that a job that never needs it pays nothing.
     */
    KeyedValues keyedValues();

    /** Loads the {@link #stepValues} of each source in turn, before that source's keys. */
    void loadStep(StateValues step, Predicate<FlatRow> share);

    @Override
    default Stream<Entry> entries(long namespace) {
        return keyedValues().entries();
    }

    @Override
    default @Nullable StateValues find(long namespace, FlatRow key) {
        return keyedValues().find(key);
    }

    @Override
    default void load(List<? extends StateSource> sources, Predicate<FlatRow> share) {
        KeyedValues own = keyedValues();
        for (StateSource source : sources) {
            loadStep(source.stepValues(), share);
            source.entries(ONLY_NAMESPACE)
                    .filter(entry -> share.test(entry.key()))
                    .forEach(entry -> own.load(entry.key(), entry.values()));
        }
    }
}
