package io.millrace.bench.disorder;

import static io.millrace.bench.disorder.BurstReferences.LOOK_BACK;
import static io.millrace.bench.disorder.BurstReferences.NEAR;
import static io.millrace.bench.disorder.BurstReferences.SLIDES;

import io.millrace.engine.EventTime;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.KeyedStream;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.engine.RowStream;
import io.millrace.engine.Verdict;
import io.millrace.operators.Aggregate;
import io.millrace.operators.Aggregates;
import io.millrace.operators.Window;
import io.millrace.operators.Windows;
import io.millrace.query.Query;
import io.millrace.row.BooleanField;
import io.millrace.row.DoubleField;
import io.millrace.row.Field;
import io.millrace.row.JsonField;
import io.millrace.row.LongField;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import io.millrace.row.TimestampField;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * A case's job. It takes burst after burst, each with a key and a stretch of time of its own, so that the JIT's work on its generated steps serves
 * them all. One thread owns it.
 */
public final class BurstJob implements AutoCloseable {
    private static final Schema TICK = Schema.builder()
            .timestamp("ts")
            .string("merchant")
            .int64("amount")
            .bool("checked")
            .build();
    private static final TimestampField TS = TICK.timestampField("ts");
    private static final StringField MERCHANT = TICK.stringField("merchant");
    private static final LongField AMOUNT = TICK.longField("amount");
    private static final BooleanField CHECKED = TICK.booleanField("checked");

    private static final Schema PREVIOUS = Schema.builder().int64("previous").build();
    private static final LongField PREVIOUS_AMOUNT = PREVIOUS.longField("previous");
    private static final String LAG_SQL = """
            SELECT lag(amount) OVER (PARTITION BY merchant ORDER BY ts) AS previous
            FROM first WITH (TIMESTAMP = 'ts', ALLOWEDLATENESS = '2m', MAXSKEW = '1h')""";

    /** No row of a burst is further behind than this. */
    private static final Duration DISORDER = Duration.ofMinutes(2);

    private static final Duration BETWEEN_BURSTS = Duration.ofMinutes(10);

    private final Pipeline pipeline = Pipeline.named("disorder");
    private final List<String> inputs = new ArrayList<>();
    private final RowWriter answer = PREVIOUS.newRow();
    private final boolean replies;
    private final Job job;
    private final List<Publisher> publishers;
    private long startNs = Duration.ofDays(20_000).toNanos();
    private int bursts;
    private long checksum;

    public BurstJob(DisorderCase of) {
        replies = of == DisorderCase.LAG;
        switch (of) {
            case INTERVAL ->
                digestPairs(keyed("first")
                        .intervalJoin(keyed("second"), NEAR.negated(), NEAR)
                        .combine());
            case AS_OF -> digestPairs(keyed("first").asOfJoin(keyed("second")).combine());
            case DEDUPLICATE -> keyed("first").deduplicate(NEAR).to(row -> add(row.get(TS), row.get(AMOUNT)));
            case SESSIONS -> digestSums(Windows.session(NEAR));
            case SLIDING -> digestSums(Windows.sliding(NEAR.multipliedBy(SLIDES), NEAR));
            case LOOKBACK_FEEDS ->
                digestLookBack(
                        input("first", Duration.ZERO).union(input("second", Duration.ZERO)), Aggregates.sum("amount"));
            case LOOKBACK_MEDIAN -> digestLookBack(input("first", Duration.ZERO), Aggregates.median("amount"));
            case LOOKBACK_SUM -> digestLookBack(input("first", Duration.ZERO), Aggregates.sum("amount"));
            case LOOKBACK_DISTINCT -> digestLookBack(input("first", Duration.ZERO), Aggregates.countDistinct("amount"));
            case COLLECT -> digestCollected();
            case LAG -> {
                inputs.add("first");
                Query.parse(LAG_SQL).addTo(pipeline, TICK).reply();
            }
        }
        job = pipeline.start(JobOptions.inline().singleThreaded());
        publishers = inputs.stream().map(job::publisher).toList();
    }

    /** Publishes the rows, and moves the watermark on until all has fired and expired. Returns the checksum of the results. */
    public long play(Burst burst) {
        checksum = 0;
        String merchant = "merchant-" + bursts++;
        for (Burst.Tick tick : burst.ticks()) {
            Publisher to = publishers.get(tick.isSecond() ? publishers.size() - 1 : 0);
            long timeNs = startNs + tick.offsetNs();
            to.row()
                    .set(TS, timeNs)
                    .set(MERCHANT, merchant)
                    .set(AMOUNT, tick.value())
                    .set(CHECKED, tick.isChecked());
            if (!replies) {
                to.publish();
            } else if (to.check(answer) == Verdict.ANSWERED) {
                add(timeNs, answer.getOr(PREVIOUS_AMOUNT, BurstReferences.NO_ROW));
            }
        }
        long nextStartNs = startNs + BETWEEN_BURSTS.toNanos();
        publishers.forEach(each -> each.advanceWatermark(nextStartNs - DISORDER.toNanos()));
        startNs = nextStartNs;
        return checksum;
    }

    @Override
    public void close() {
        job.close();
    }

    private KeyedStream keyed(String name) {
        return input(name, DISORDER).keyBy("merchant");
    }

    /** The stated skew keeps the leap from one burst to the next from being taken for a wrong clock. */
    private RowStream input(String name, Duration disorder) {
        inputs.add(name);
        return pipeline.input(
                name, TICK, EventTime.of("ts").outOfOrderBy(disorder).maxSkew(Duration.ofHours(1)));
    }

    private void digestPairs(RowStream pairs) {
        TimestampField time = pairs.schema().timestampField("ts");
        LongField amount = pairs.schema().longField("right_amount");
        pairs.to(row -> add(row.get(time), row.get(amount)));
    }

    private void digestSums(Window windows) {
        RowStream sums = keyed("first")
                .window(windows)
                .aggregate(Aggregates.sum("amount").as("total"));
        TimestampField start = sums.schema().timestampField("window_start");
        LongField total = sums.schema().longField("total");
        sums.to(row -> add(row.get(start), row.get(total)));
    }

    private void digestCollected() {
        RowStream lists = keyed("first")
                .window(Windows.tumbling(DISORDER))
                .aggregate(Aggregates.collect("amount").as("amounts"));
        TimestampField start = lists.schema().timestampField("window_start");
        JsonField amounts = lists.schema().jsonField("amounts");
        lists.to(row -> add(row.get(start), row.get(amounts).hashCode()));
    }

    private void digestLookBack(RowStream rows, Aggregate aggregate) {
        RowStream answers = rows.keyBy("merchant")
                .lookBack()
                .allowedLateness(DISORDER)
                .aggregate(aggregate.over(LOOK_BACK).as("answer"));
        TimestampField time = answers.schema().timestampField("ts");
        BooleanField checked = answers.schema().booleanField("checked");
        Field value = answers.schema().field("answer");
        answers.to(row -> {
            if (!row.get(checked)) {
                checksum += BurstReferences.UNCHECKED;
            } else {
                add(
                        row.get(time),
                        value instanceof DoubleField median
                                ? (long) (2 * row.get(median))
                                : row.get((LongField) value));
            }
        });
    }

    private void add(long timeNs, long value) {
        checksum += BurstReferences.digest(timeNs - startNs, value);
    }
}
