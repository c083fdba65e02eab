package io.millrace.engine.internal.durable.restore;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.aggregate.AggregateSpec;
import io.millrace.operators.internal.logical.StateSource;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.logical.Stateful;
import io.millrace.operators.internal.spec.LookBackSpec;
import io.millrace.row.internal.FlatRow;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Reads what some of a look-back's aggregates may yet take from one of its histories. Its latest results say too little of that. One thread owns it. */
final class LookBackRows {
    private final boolean byTime;
    private final Set<String> fields = new TreeSet<>();

    /** The nanoseconds or rows of the longest of their spans; negative if they have none in this history. */
    private long longest = -1;

    /** @param places of those aggregates, among the step's */
    LookBackRows(LookBackSpec spec, Collection<Integer> places, boolean byTime) {
        this.byTime = byTime;
        List<AggregateSpec> wanted =
                places.stream().map(spec.grouping().aggregates()::get).toList();
        spec.byLength(byTime)
                .forEach((length, aggregates) -> aggregates.stream()
                        .filter(wanted::contains)
                        .forEach(aggregate -> {
                            longest = Math.max(longest, length);
                            fields.addAll(aggregate
                                    .computation()
                                    .fields(spec.grouping().input()));
                        }));
    }

    /** Of each such row of a key, its time and the fields that they read. */
    List<Object[]> of(Stateful operator, FlatRow key) {
        StateValues values = longest < 0 ? null : operator.find(StateSource.ONLY_NAMESPACE, key);
        if (values == null || !(values.get(LookBackSpec.historyName(byTime)) instanceof StateValues own)) {
            return List.of();
        }
        List<StateValues> rows = own.values(LookBackSpec.HISTORY).list("rows");
        long fromNs = byTime ? Durations.plus(operator.stepValues().number("closed"), -longest) : Long.MIN_VALUE;
        return rows.stream()
                .skip(byTime ? 0 : Math.max(0, rows.size() - longest))
                .filter(row -> row.number("time") >= fromNs)
                .map(this::contentOf)
                .toList();
    }

    private Object[] contentOf(StateValues kept) {
        List<@Nullable Object> content = new ArrayList<>(List.of(kept.number("time")));
        FlatRow row = kept.row("row");
        fields.forEach(name -> content.add(row.value(row.schema().field(name))));
        return content.toArray();
    }
}
