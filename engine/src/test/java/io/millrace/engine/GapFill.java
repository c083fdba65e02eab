package io.millrace.engine;

import static java.time.Duration.ofSeconds;

import io.millrace.operators.Aggregates;
import io.millrace.operators.KeyContext;
import io.millrace.operators.KeyedFunction;
import io.millrace.operators.RowEmitter;
import io.millrace.operators.State;
import io.millrace.operators.ValueState;
import io.millrace.operators.Window;
import io.millrace.row.Row;
import io.millrace.row.Schema;

/** Gives a key's value for every ten seconds from its first on: that of the row for them, or else the last one's. */
final class GapFill implements KeyedFunction {
    private static final long STEP_NS = 10_000_000_000L;
    private static final Schema LAST =
            Schema.builder().int64("value").int64("due").build();
    private static final State<ValueState> STATE = State.value("last", LAST);

    /** The watermark lags so far that only a heartbeat or the end moves it. */
    static RowStream windows(Pipeline pipeline, Window window, int partitions) {
        return pipeline.input("in", Events.SCHEMA, Events.TIME.outOfOrderBy(ofSeconds(1000)))
                .keyBy("key")
                .partitions(partitions)
                .window(window)
                .aggregate(Aggregates.max("value").as("value"));
    }

    static RowStream over(RowStream rows, int partitions) {
        return rows.keyBy("key").partitions(partitions).process(Events.SCHEMA, new GapFill(), STATE);
    }

    @Override
    public void onRow(Row row, KeyContext key, RowEmitter out) {
        Row last = key.state(STATE).get();
        if (last != null) {
            key.cancelTimer(last.get(LAST.longField("due")));
        }
        give(row.get(row.schema().longField("value")), key, out);
    }

    @Override
    public void onTimer(KeyContext key, RowEmitter out) {
        give(key.state(STATE).get().get(LAST.longField("value")), key, out);
    }

    /** A window's result, and so each timer, lies a nanosecond before its end. */
    private static void give(long value, KeyContext key, RowEmitter out) {
        out.add()
                .set(Events.TS, key.timeNs() + 1)
                .setFrom(Events.KEY, key.key(), key.key().schema().field("key"))
                .set(Events.VALUE, value);
        key.state(STATE).edit().set(LAST.longField("value"), value).set(LAST.longField("due"), key.timeNs() + STEP_NS);
        key.setTimer(key.timeNs() + STEP_NS);
    }
}
