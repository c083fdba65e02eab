package io.millrace.operators.internal.logical;

import io.millrace.operators.internal.key.KeySelector;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Saved state whose keys are given as rows of a changed step's schema, in which the key fields have the same names and types.
 *
 * @param values gives what a key holds the names that the changed step loads
 */
public record RekeyedSource(StateSource source, KeySelector saved, KeySelector now, UnaryOperator<StateValues> values)
        implements StateSource {
    @Override
    public StateValues stepValues() {
        return source.stepValues();
    }

    @Override
    public List<Long> namespaces() {
        return source.namespaces();
    }

    @Override
    public Stream<Entry> entries(long namespace) {
        List<Column> from = saved.columns();
        List<Column> to = now.columns();
        return source.entries(namespace).map(entry -> {
            FlatRow key = FlatRow.allocate(now.schema(), FlatRow.MAX_BYTES);
            for (int i = 0; i < to.size(); i++) {
                key.putFrom(to.get(i), entry.key(), from.get(i));
            }
            return new Entry(key, values.apply(entry.values()));
        });
    }
}
