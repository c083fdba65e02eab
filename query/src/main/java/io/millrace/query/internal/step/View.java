package io.millrace.query.internal.step;

import io.millrace.engine.internal.graph.CompiledProcess;
import io.millrace.engine.internal.graph.GraphStream;
import io.millrace.operators.KeyContext;
import io.millrace.operators.KeyedFunction;
import io.millrace.operators.RowEmitter;
import io.millrace.operators.State;
import io.millrace.operators.ValueState;
import io.millrace.operators.Window;
import io.millrace.operators.internal.Durations;
import io.millrace.row.Field;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.TimestampField;
import java.time.Duration;
import java.util.List;

/** Keeps one row for each key, for others to read, and passes each change on. */
public final class View implements KeyedFunction {
    /** The name of its state, which is one row. */
    public static final String STATE = "row";

    private static final String COUNT = "count";

    private final Spec spec;
    private final State<ValueState> state;
    private final Field inputKey;
    private final List<Field> fields;
    private final boolean byArrival;

    /**
     * What a view keeps: each key's last row or, if it {@code counts}, its number of rows.
     *
     * @param windowNs above 0 to count only the rows of the key's newest tumbling window of this length
     */
    public record Spec(String key, boolean counts, long windowNs) {
        public static Spec ofText(String text) {
            String[] parts = text.split(" ", 3);
            return new Spec(parts[2], parts[0].equals(COUNT), Long.parseLong(parts[1]));
        }

        /** As journals keep it. */
        public String toText() {
            return (counts ? COUNT : "latest") + " " + windowNs + " " + key;
        }

        private Schema output(Schema input) {
            if (!counts) {
                return input;
            }
            Schema.Builder output = Schema.builder().field(key, input.field(key).type());
            return (windowNs == 0 ? output : output.timestamp(Window.START).timestamp(Window.END))
                    .int64(key.equals(COUNT) ? "rows" : COUNT)
                    .build();
        }
    }

    private View(Spec spec, Schema input, Schema output, State<ValueState> state, boolean byArrival) {
        this.byArrival = byArrival;
        this.spec = spec;
        this.state = state;
        this.inputKey = input.field(spec.key);
        this.fields = output.fields();
    }

    public static GraphStream after(GraphStream rows, Spec spec) {
        Schema output = spec.output(rows.schema());
        State<ValueState> state = State.value(STATE, output);
        boolean byArrival = spec.windowNs > 0 && !rows.node().isTimed();
        CompiledProcess step = new CompiledProcess(
                "view",
                "",
                output,
                () -> new View(spec, rows.schema(), output, state, byArrival),
                List.of(state),
                byArrival,
                spec.counts);
        String window = spec.windowNs == 0 ? "" : " in the newest " + Durations.spell(Duration.ofNanos(spec.windowNs));
        return rows.keyBy(spec.key).process(step, spec.counts ? "count" + window : "latest row");
    }

    @Override
    public void onRow(Row row, KeyContext key, RowEmitter out) {
        ValueState kept = key.state(state);
        if (!spec.counts) {
            kept.set(row);
            out.add(row);
            return;
        }
        Row before = kept.get();
        LongField count = (LongField) fields.get(fields.size() - 1);
        long rows = before == null ? 0 : before.get(count);
        if (spec.windowNs > 0) {
            TimestampField start = (TimestampField) fields.get(1);
            long timeNs = byArrival ? key.clockNs() : key.timeNs();
            long startNs = timeNs - Math.floorMod(timeNs, spec.windowNs);
            long newestNs = before == null ? startNs : before.get(start);
            if (startNs < newestNs) {
                return;
            }
            rows = startNs == newestNs ? rows : 0;
            kept.edit().set(start, startNs).set((TimestampField) fields.get(2), Math.addExact(startNs, spec.windowNs));
        }
        RowWriter next = kept.edit().set(count, rows + 1);
        out.add(before == null ? next.setFrom(fields.get(0), row, inputKey) : next);
    }

    @Override
    public boolean usesClock() {
        return byArrival;
    }
}
