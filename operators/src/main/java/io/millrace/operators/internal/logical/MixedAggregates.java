package io.millrace.operators.internal.logical;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One step's groups, with some of their aggregates taken from another copy of that step.
 *
 * @param calls the aggregates to take, such as {@code sum(x)}
 * @param addsKeys whether a key that only the other has is given too, with those aggregates alone. In a window it would be a result with no rows.
 */
public record MixedAggregates(Stateful own, Stateful other, List<String> calls, boolean addsKeys)
        implements StateSource {
    private static final String AGGREGATES = "aggregates";

    @Override
    public StateValues stepValues() {
        return own.stepValues();
    }

    @Override
    public List<Long> namespaces() {
        return own.namespaces();
    }

    @Override
    public Stream<Entry> entries(long namespace) {
        Stream<Entry> kept = own.entries(namespace)
                .map(entry -> mixed(entry, entry.values().values(AGGREGATES), other.find(namespace, entry.key())));
        Stream<Entry> added = (addsKeys ? other.entries(namespace) : Stream.<Entry>empty())
                .filter(entry -> own.find(namespace, entry.key()) == null)
                .map(entry -> mixed(entry, StateValues.NONE, entry.values()));
        return Stream.concat(kept, added);
    }

    private Entry mixed(Entry entry, StateValues kept, @Nullable StateValues computed) {
        StateValues all = kept;
        if (computed != null) {
            for (String call : calls) {
                all = all.with(call, computed.values(AGGREGATES).get(call));
            }
        }
        return new Entry(entry.key(), entry.values().with(AGGREGATES, all));
    }
}
