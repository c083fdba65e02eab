package io.millrace.operators.internal.aggregate;

import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.Projection;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.operators.internal.codegen.Subclass;
import io.millrace.operators.internal.key.KeyLayout;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.operators.internal.keyedstate.KeyedStep;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.map.KeyTable;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A compiled step that keeps a group's aggregates in its key's value, and runs them as straight-line code. */
public abstract class AggregatingStep extends KeyedStep {
    protected final KeySelector keying;
    protected final Aggregator aggregator;

    /** Null if the rows hold the keys and arguments as they are. */
    protected final @Nullable Projection arguments;

    /**
     * What such a step's class depends on.
     *
     * @param offset where in a key's value the aggregates start
     * @param argumentWords the fixed words of a row of arguments; 0 if the rows hold the keys and arguments as they are
     * @param output the schema of a result that starts with the key
     */
    public record GroupLayout(
            KeyLayout keys, AggregateLayout aggregates, int offset, Schema output, int outputWords, int argumentWords) {
        /** Creates the layout, with {@code spareBytes} after the aggregates in each value. */
        public static GroupLayout of(
                Grouping grouping, Aggregator aggregator, Schema output, int offset, int spareBytes) {
            return new GroupLayout(
                    KeyLayout.of(grouping.keyColumns(), offset + aggregator.sizeBytes() + spareBytes),
                    aggregator.layout(),
                    offset,
                    output,
                    Column.fixedBytes(output) / Long.BYTES,
                    grouping.arguments() == null ? 0 : Column.fixedBytes(grouping.input()) / Long.BYTES);
        }

        public void writeMethods(Subclass subclass) {
            implementLookUps(subclass, keys);
            keys.implementWrite(
                    subclass,
                    "writeKey",
                    List.of(Column.allOf(output)).subList(0, keys.columns().size()));
            aggregates.implementAdd(subclass, "add");
            aggregates.implementWrite(subclass, "write", output);
            subclass.implement("groups", code -> code.result(code.constant(this, GroupLayout.class)));
        }
    }

    protected AggregatingStep(OperatorContext context, Grouping grouping, Aggregator aggregator, Edge next) {
        super(context, next);
        this.keying = grouping.keying();
        this.aggregator = aggregator;
        this.arguments = grouping.projection(context);
    }

    public abstract GroupLayout groups();

    public abstract void writeKey(KeyTable table, long value, FlatRow out);

    public abstract void add(Aggregator own, FlatRow values, long timeNs, long pointer, long address);

    public abstract void write(Aggregator own, long pointer, long address, FlatRow out);

    /**
     * Computes the row's keys and arguments; null if the mapper drops the row. Text is parsed here, so that afterwards
     * only a user's code can refuse to add them to an empty group.
     */
    @PerStep
    protected @Nullable FlatRow valuesOf(FlatRow row) {
        FlatRow values = row;
        if (groups().argumentWords() > 0) {
            Projection own = Objects.requireNonNull(arguments);
            FlatRow out = own.out();
            out.reset(groups().argumentWords());
            values = Projection.checked(own.mapper().map(row, out), out);
        }
        if (groups().aggregates().readsText() && values != null) {
            aggregator.prepare(values);
        }
        return values;
    }

    /** Where to read and write the value at this address. */
    public final long pointerTo(long address) {
        return store.writePointer(address, groups().keys().valueBytes());
    }
}
