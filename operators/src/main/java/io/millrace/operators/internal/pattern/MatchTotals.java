package io.millrace.operators.internal.pattern;

import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.Projection;
import io.millrace.operators.internal.aggregate.Aggregator;
import io.millrace.operators.internal.aggregate.Grouping;
import io.millrace.operators.internal.automaton.MatchFields;
import io.millrace.operators.internal.automaton.PatternDefinition;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Runs some aggregates over the rows of one match at a time. The step's thread owns it. */
final class MatchTotals implements Persistent {
    final long variables;
    final boolean isFinal;

    private final StateStore store;
    private final Aggregator aggregator;
    private final @Nullable Projection arguments;
    private final long state;

    MatchTotals(OperatorContext context, MatchFields.Totals totals, Schema output) {
        Grouping grouping = totals.grouping();
        this.variables = totals.variables();
        this.isFinal = totals.isFinal();
        this.store = context.store();
        this.aggregator = new Aggregator(context, grouping.input(), List.of(), grouping.aggregates(), output, false);
        this.arguments = grouping.projection(context);
        this.state = store.allocate(Math.max(Long.BYTES, aggregator.sizeBytes()));
    }

    static MatchTotals[] allOf(OperatorContext context, MatchFields fields) {
        return fields.totals().stream()
                .map(totals -> new MatchTotals(context, totals, fields.schema()))
                .toArray(MatchTotals[]::new);
    }

    /** The size of a state, which partial matches can copy. Throws {@link IllegalArgumentException} for aggregates that keep more. */
    int words() {
        if (aggregator.ownsBlocks()) {
            throw PatternDefinition.tooLargeToCopy(aggregator.calls());
        }
        return aggregator.sizeBytes() / Long.BYTES;
    }

    void clear() {
        aggregator.clear(state);
    }

    void add(FlatRow row, long timeNs) {
        FlatRow values = arguments == null ? row : Objects.requireNonNull(arguments.apply(row));
        aggregator.prepare(values);
        aggregator.add(values, timeNs, state);
    }

    void write(FlatRow out) {
        aggregator.write(state, out);
    }

    void load(long[] words, int at) {
        long pointer = store.writePointer(state, aggregator.sizeBytes());
        for (int i = 0; i < aggregator.sizeBytes() / Long.BYTES; i++) {
            Memory.putLong(pointer + (long) i * Long.BYTES, words[at + i]);
        }
    }

    void save(long[] words, int at) {
        long pointer = store.readPointer(state, aggregator.sizeBytes());
        for (int i = 0; i < aggregator.sizeBytes() / Long.BYTES; i++) {
            words[at + i] = Memory.getLong(pointer + (long) i * Long.BYTES);
        }
    }

    @Override
    public void persist(SavedFields fields) {
        aggregator.persist(fields);
    }
}
