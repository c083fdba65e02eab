package io.millrace.query.internal.step;

import io.millrace.engine.internal.fluent.CompiledProcess;
import io.millrace.engine.internal.fluent.GraphStream;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.Provenance;
import io.millrace.operators.KeyContext;
import io.millrace.operators.KeyedFunction;
import io.millrace.operators.RowEmitter;
import io.millrace.operators.State;
import io.millrace.operators.ValueState;
import io.millrace.operators.Window;
import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.operators.internal.keyed.LateMarker;
import io.millrace.operators.internal.keyedstate.StateTtl;
import io.millrace.row.Field;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.TimestampField;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps one row for each key, for others to read, and passes each change on. */
public final class MaterializedView implements KeyedFunction {
    /** The name of its state, which is one row. */
    public static final String STATE = "row";

    private static final String COUNT = "count";

    /** A window that starts this long after one that is still open is taken for a wrong clock's. */
    private static final long MAX_SKEW_NS = TimeUnit.DAYS.toNanos(300);

    private final Spec spec;
    private final State<ValueState> newest;
    private final State<ValueState> previous;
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

        /** The text that journals store. */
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

    private MaterializedView(
            Spec spec, Schema input, Schema output, List<State<ValueState>> states, boolean byArrival) {
        this.spec = spec;
        this.newest = states.get(0);
        this.previous = states.get(states.size() - 1);
        this.inputKey = input.field(spec.key);
        this.fields = output.fields();
        this.byArrival = byArrival;
    }

    /** Whether a view of these rows takes one back that is updated or deleted. None is then late. */
    public static boolean followsChanges(GraphStream rows) {
        return rows.node().has(Node.Trait.CHANGES) && rows.replacesResults();
    }

    /** Whether a function is the one that puts a view's rows in windows. */
    public static boolean assignsWindows(KeyedFunction function) {
        return function instanceof MaterializedView || function instanceof ViewOfChanges.WindowOfRow;
    }

    public static GraphStream after(GraphStream rows, Spec spec) {
        Schema output = spec.output(rows.schema());
        String window = spec.windowNs == 0 ? "" : " in the newest " + Durations.spell(Duration.ofNanos(spec.windowNs));
        String text = spec.counts ? "count" + window : "latest row";
        if (followsChanges(rows)) {
            return ViewOfChanges.after(rows, spec, output, text);
        }
        List<State<ValueState>> states = Stream.of(STATE, "previous")
                .limit(spec.windowNs > 0 ? 2 : 1)
                .map(name -> State.value(name, output))
                .toList();
        boolean byArrival = spec.windowNs > 0 && !rows.node().isTimed();
        CompiledProcess step = new CompiledProcess(
                "view",
                "",
                output,
                () -> new MaterializedView(spec, rows.schema(), output, states, byArrival),
                List.copyOf(states),
                byArrival,
                spec.counts);
        GraphStream changes = rows.keyBy(spec.key).process(step, text);
        List<String> keys = spec.windowNs == 0 ? List.of(spec.key) : List.of(spec.key, Window.START);
        return spec.counts
                ? changes.givingResults(new KeySelector(output, keys), StateTtl.FOREVER_NS)
                : changes.passingResults().noting(Provenance::keepingRows);
    }

    @Override
    public void onRow(Row row, KeyContext key, RowEmitter out) {
        if (!spec.counts) {
            key.state(newest).set(row);
            out.add(row);
            return;
        }
        ValueState kept = spec.windowNs == 0 ? key.state(newest) : windowOf(key);
        if (kept == null) {
            ((LateMarker) key).late(row);
            return;
        }
        LongField count = (LongField) fields.get(fields.size() - 1);
        RowWriter next = kept.edit();
        if (next.isNull(count)) {
            next.setFrom(fields.get(0), row, inputKey);
        }
        out.add(next.set(count, next.getOr(count, 0) + 1));
    }

    /**
     * The state of the row's window, or null if that is too old. A key keeps its two newest windows, so that a row a
     * little out of order still counts.
     */
    private @Nullable ValueState windowOf(KeyContext key) {
        long timeNs = byArrival ? key.clockNs() : key.timeNs();
        long startNs = timeNs - Math.floorMod(timeNs, spec.windowNs);
        ValueState first = key.state(newest);
        ValueState second = key.state(previous);
        long skewLimitNs = Durations.plus(Durations.plus(startNs, spec.windowNs), MAX_SKEW_NS);
        while (startOf(first) > skewLimitNs && timeNs >= key.watermarkNs()) {
            Row older = second.get();
            if (older == null) {
                first.clear();
            } else {
                first.set(older);
                second.clear();
            }
        }
        ValueState own = startNs >= startOf(first) ? first : second;
        if (startNs > startOf(own)) {
            Row replaced = first.get();
            if (startNs > startOf(first) && replaced != null) {
                second.set(replaced);
            }
            own.edit()
                    .clear()
                    .set((TimestampField) fields.get(1), startNs)
                    .set((TimestampField) fields.get(2), Math.addExact(startNs, spec.windowNs));
        }
        return startNs == startOf(own) ? own : null;
    }

    private long startOf(ValueState window) {
        Row row = window.get();
        return row == null ? Long.MIN_VALUE : row.get((TimestampField) fields.get(1));
    }

    @Override
    public boolean usesClock() {
        return byArrival;
    }
}
