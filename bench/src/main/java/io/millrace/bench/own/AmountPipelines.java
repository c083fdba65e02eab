package io.millrace.bench.own;

import io.millrace.bench.contest.Results;
import io.millrace.bench.workload.Amounts;
import io.millrace.bench.workload.Sliding;
import io.millrace.bench.workload.W1;
import io.millrace.bench.workload.W1Strings;
import io.millrace.engine.EventTime;
import io.millrace.engine.Pipeline;
import io.millrace.engine.RowStream;
import io.millrace.operators.Aggregate;
import io.millrace.operators.Aggregates;
import io.millrace.operators.RowPredicate;
import io.millrace.operators.Windows;
import io.millrace.query.Query;
import io.millrace.row.LongField;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import io.millrace.row.TimestampField;
import java.time.Duration;
import java.util.function.Function;

/** The pipelines of the workloads that count and sum {@link Amounts}. Each has one input, {@link #INPUT}. */
public final class AmountPipelines {
    public static final String INPUT = "events";

    public static final Schema EVENT =
            Schema.builder().timestamp("ts").int64("key").int64("amount").build();
    public static final TimestampField TS = EVENT.timestampField("ts");
    public static final LongField KEY = EVENT.longField("key");
    public static final LongField AMOUNT = EVENT.longField("amount");

    static final Schema NAMED =
            Schema.builder().timestamp("ts").string("key").int64("amount").build();
    static final TimestampField NAMED_TS = NAMED.timestampField("ts");
    static final StringField NAMED_KEY = NAMED.stringField("key");
    static final LongField NAMED_AMOUNT = NAMED.longField("amount");

    private static final Schema RUNNING =
            Schema.builder().int64("key").int64("n").int64("total").build();
    private static final LongField RUNNING_KEY = RUNNING.longField("key");
    private static final LongField RUNNING_COUNT = RUNNING.longField("n");
    private static final LongField RUNNING_SUM = RUNNING.longField("total");

    private static final String TOTALS = "SELECT key, count(*) AS n, sum(amount) AS total FROM events ";
    private static final String W1_SQL =
            TOTALS + "WHERE amount > 10 GROUP BY key, TumblingWindow('1s') WITH (TIMESTAMP = 'ts')";

    private AmountPipelines() {}

    public static Pipeline w1(Language language, Results results) {
        return digested(results, pipeline -> w1(pipeline, language, EVENT, row -> row.get(AMOUNT) > W1.MIN_AMOUNT));
    }

    static Pipeline w1Strings(Language language, Results results) {
        Pipeline pipeline = Pipeline.named("amounts");
        RowStream totals = w1(pipeline, language, NAMED, row -> row.get(NAMED_AMOUNT) > W1.MIN_AMOUNT);
        StringField key = totals.schema().stringField("key");
        LongField count = totals.schema().longField("n");
        LongField sum = totals.schema().longField("total");
        byte[] name = new byte[W1Strings.NAME_BYTES];
        totals.to(row -> {
            row.getUtf8(key, name, 0);
            results.add(Amounts.windowDigest(W1Strings.keyOf(name), row.get(count), row.get(sum)));
        });
        return pipeline;
    }

    public static Pipeline w2(Language language, Results results) {
        Pipeline pipeline = Pipeline.named("amounts");
        RowStream totals = language == Language.SQL
                ? Query.parse(TOTALS + "GROUP BY key").addTo(pipeline, EVENT)
                : pipeline.input(INPUT, EVENT).keyBy("key").aggregate(totals());
        totals.to(
                row -> results.add(Amounts.digest(row.get(RUNNING_KEY), row.get(RUNNING_COUNT), row.get(RUNNING_SUM))));
        return pipeline;
    }

    static Pipeline sliding(Language language, int overlap, Results results) {
        Duration slide = Duration.ofNanos(Sliding.SLIDE_NS);
        Duration size = slide.multipliedBy(overlap);
        return digested(
                results,
                pipeline -> language == Language.SQL
                        ? Query.parse(TOTALS + "GROUP BY key, SlidingWindow('" + size.toMillis() + "ms', '"
                                        + slide.toMillis() + "ms') WITH (TIMESTAMP = 'ts')")
                                .addTo(pipeline, EVENT)
                        : pipeline.input(INPUT, EVENT, EventTime.of("ts"))
                                .keyBy("key")
                                .window(Windows.sliding(size, slide))
                                .aggregate(totals()));
    }

    private static RowStream w1(Pipeline pipeline, Language language, Schema schema, RowPredicate isLarge) {
        return language == Language.SQL
                ? Query.parse(W1_SQL).addTo(pipeline, schema)
                : pipeline.input(INPUT, schema, EventTime.of("ts"))
                        .filter(isLarge)
                        .keyBy("key")
                        .window(Windows.tumbling(Duration.ofNanos(W1.WINDOW_NS)))
                        .aggregate(totals());
    }

    private static Aggregate[] totals() {
        return new Aggregate[] {
            Aggregates.count().as("n"), Aggregates.sum("amount").as("total")
        };
    }

    private static Pipeline digested(Results results, Function<Pipeline, RowStream> steps) {
        Pipeline pipeline = Pipeline.named("amounts");
        RowStream totals = steps.apply(pipeline);
        LongField key = totals.schema().longField("key");
        LongField count = totals.schema().longField("n");
        LongField sum = totals.schema().longField("total");
        totals.to(row -> results.add(Amounts.windowDigest(row.get(key), row.get(count), row.get(sum))));
        return pipeline;
    }
}
