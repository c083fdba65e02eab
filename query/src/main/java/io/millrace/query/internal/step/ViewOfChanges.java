package io.millrace.query.internal.step;

import io.millrace.engine.RowStream;
import io.millrace.engine.internal.fluent.CompiledProcess;
import io.millrace.engine.internal.fluent.GraphStream;
import io.millrace.engine.internal.graph.Provenance;
import io.millrace.operators.Aggregates;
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

/**
 * A {@link MaterializedView} of rows that come of a table's changes. Aggregates that can take a row back work out each key's row, and a last step
 * keeps that for others to read, or forgets a key that has no rows left.
 */
final class ViewOfChanges implements KeyedFunction {
    private static final String ROWS = "current rows";
    private static final String NEWEST_START = "newest start";
    private static final String NEWEST_END = "newest end";
    private static final String NEWEST_ROWS = "newest rows";

    private final State<ValueState> kept;
    private final List<Field> from;
    private final List<Field> to;
    private final LongField rows;
    private final boolean counts;

    /** Its input has the view's fields first, and the key's number of rows last. */
    private ViewOfChanges(Schema input, Schema output, State<ValueState> kept, boolean counts) {
        this.kept = kept;
        this.from = input.fields();
        this.to = output.fields();
        this.rows = (LongField) from.get(from.size() - 1);
        this.counts = counts;
    }

    static GraphStream after(GraphStream changes, MaterializedView.Spec spec, Schema output, String text) {
        GraphStream results = GraphStream.of(
                !spec.counts()
                        ? changes.keyBy(spec.key()).currentResults(ROWS).noting(Provenance::keepingRows)
                        : spec.windowNs() == 0
                                ? changes.keyBy(spec.key())
                                        .aggregate(Aggregates.count().as(ROWS))
                                : newestWindows(changes, spec));
        State<ValueState> kept = State.value(MaterializedView.STATE, output);
        CompiledProcess step = new CompiledProcess(
                "view",
                "",
                output,
                () -> new ViewOfChanges(results.schema(), output, kept, spec.counts()),
                List.of(kept),
                false,
                false);
        GraphStream view = results.keyBy(spec.key())
                .process(step, text + " of current rows")
                .passingResults();
        return spec.counts() ? view : view.noting(Provenance::keepingRows);
    }

    /** Every window is counted, since the one before becomes the newest when a window's last row goes. */
    private static RowStream newestWindows(GraphStream changes, MaterializedView.Spec spec) {
        Field key = changes.schema().field(spec.key());
        Schema placed = Schema.builder()
                .field(key.name(), key.type())
                .timestamp(Window.START)
                .timestamp(Window.END)
                .build();
        boolean byArrival = !changes.node().isTimed();
        CompiledProcess step = new CompiledProcess(
                "window",
                "",
                placed,
                () -> new WindowOfRow(key, placed.fields(), spec.windowNs(), byArrival),
                List.of(),
                byArrival,
                false);
        return changes.keyBy(spec.key())
                .process(step, "each row's " + Durations.spell(Duration.ofNanos(spec.windowNs())))
                .passingResults()
                .keyBy(spec.key(), Window.START, Window.END)
                .aggregate(Aggregates.count().as(ROWS))
                .keyBy(spec.key())
                .aggregate(
                        Aggregates.max(Window.START).as(NEWEST_START),
                        Aggregates.max(Window.END).as(NEWEST_END),
                        Aggregates.maxBy(ROWS, Window.START).as(NEWEST_ROWS));
    }

    @Override
    public void onRow(Row row, KeyContext key, RowEmitter out) {
        ValueState state = key.state(kept);
        RowWriter next = state.edit().clear();
        for (int i = 0; i < to.size(); i++) {
            next.setFrom(to.get(i), row, from.get(i));
        }
        boolean isGone = row.getOr(rows, 0) == 0;
        if (counts) {
            out.add(next.set((LongField) to.get(to.size() - 1), row.getOr(rows, 0)));
        } else if (!isGone) {
            out.add(next);
        }
        if (isGone) {
            state.clear();
        }
    }

    /** Gives each row's key with the start and the end of its window. */
    record WindowOfRow(Field key, List<Field> output, long windowNs, boolean usesClock) implements KeyedFunction {
        @Override
        public void onRow(Row row, KeyContext context, RowEmitter out) {
            long timeNs = usesClock ? context.clockNs() : context.timeNs();
            long startNs = timeNs - Math.floorMod(timeNs, windowNs);
            out.add()
                    .setFrom(output.get(0), row, key)
                    .set((TimestampField) output.get(1), startNs)
                    .set((TimestampField) output.get(2), Math.addExact(startNs, windowNs));
        }
    }
}
