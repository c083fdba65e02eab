package io.millrace.bench.pattern;

import io.millrace.bench.contest.Laps;
import io.millrace.bench.contest.Results;
import io.millrace.bench.contest.Track;
import io.millrace.bench.own.Language;
import io.millrace.engine.EventTime;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.engine.RowStream;
import io.millrace.operators.Aggregates;
import io.millrace.operators.MatchValue;
import io.millrace.operators.MatchValues;
import io.millrace.operators.RowPattern;
import io.millrace.query.Query;
import io.millrace.row.DecimalField;
import io.millrace.row.LongField;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import io.millrace.row.TimestampField;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Either pattern in Millrace, written and fed as the docs teach. One thread owns it. */
final class PatternJob extends Laps {
    private static final String INPUT = "events";
    private static final Schema EVENT =
            Schema.builder().timestamp("ts").string("name").decimal("amount", 2).build();
    private static final TimestampField TS = EVENT.timestampField("ts");
    private static final StringField NAME = EVENT.stringField("name");
    private static final DecimalField AMOUNT = EVENT.decimalField("amount");
    private static final MatchValue PREVIOUS = MatchValues.previous("amount");
    private static final DecimalField BEFORE =
            MatchValues.schemaOf(EVENT, PREVIOUS).decimalField("previous_amount");
    private static final int LONGEST_NAME_BYTES = 16;

    private static final String CARD_TESTING = """
            SELECT * FROM events MATCH_RECOGNIZE (
              PARTITION BY name ORDER BY ts
              MEASURES COUNT(small.*) AS repeats, FIRST(amount) AS first_amount, large.amount AS last_amount
              PATTERN (small{3,} large) WITHIN INTERVAL '10' MINUTE
              DEFINE small AS amount < 2, large AS amount > 500)""";
    private static final String REBOUNDS = """
            SELECT * FROM events MATCH_RECOGNIZE (
              PARTITION BY name ORDER BY ts
              MEASURES COUNT(down.*) AS repeats, peak.amount AS first_amount, up.amount AS last_amount
              PATTERN (peak down{3,} up)
              DEFINE down AS amount < PREV(amount), up AS amount > PREV(amount))""";

    private final PatternEvents events;
    private final Job job;
    private final Publisher publisher;

    PatternJob(Track track, Language language) {
        this.events = (PatternEvents) track.workload();
        boolean isOfCards = events instanceof CardPayments;
        Pipeline pipeline = Pipeline.named("patterns");
        RowStream matches = language == Language.SQL
                ? Query.parse(isOfCards ? CARD_TESTING : REBOUNDS).addTo(pipeline, EVENT)
                : pipeline.input(INPUT, EVENT, EventTime.of("ts"))
                        .keyBy("name")
                        .match(isOfCards ? cardTesting() : rebounds());
        addUp(matches, track.results());
        this.job = pipeline.start(JobOptions.inline().singleThreaded());
        this.publisher = job.publisher(INPUT);
    }

    private static RowPattern cardTesting() {
        return RowPattern.of("small{3,} large")
                .define("small", row -> row.getUnscaled(AMOUNT) < CardPayments.SMALL_CENTS)
                .define("large", row -> row.getUnscaled(AMOUNT) > CardPayments.LARGE_CENTS)
                .within(Duration.ofMillis(CardPayments.WITHIN_MS))
                .measures(
                        MatchValues.of("small", Aggregates.count()).as("repeats"),
                        MatchValues.first("amount"),
                        MatchValues.last("large", "amount"));
    }

    private static RowPattern rebounds() {
        return RowPattern.of("peak down{3,} up")
                .define("down", (row, values) -> row.getUnscaled(AMOUNT) < values.getUnscaled(BEFORE), PREVIOUS)
                .define("up", (row, values) -> row.getUnscaled(AMOUNT) > values.getUnscaled(BEFORE), PREVIOUS)
                .measures(
                        MatchValues.of("down", Aggregates.count()).as("repeats"),
                        MatchValues.first("peak", "amount"),
                        MatchValues.last("up", "amount"));
    }

    private static void addUp(RowStream matches, Results results) {
        StringField name = matches.schema().stringField("name");
        LongField repeats = matches.schema().longField("repeats");
        DecimalField first = matches.schema().decimalField("first_amount");
        DecimalField last = matches.schema().decimalField("last_amount");
        byte[] text = new byte[LONGEST_NAME_BYTES];
        matches.to(row -> {
            int length = row.getUtf8(name, text, 0);
            int hash = 0;
            for (int i = 0; i < length; i++) {
                hash = 31 * hash + text[i];
            }
            results.add(PatternEvents.digest(hash, row.get(repeats), row.getUnscaled(first), row.getUnscaled(last)));
        });
    }

    @Override
    protected void send(long lap) {
        for (int i = 0; i < events.keys.length; i++) {
            onEvent(TimeUnit.MILLISECONDS.toNanos(events.timeMs(lap, i)), events.keys[i], events.cents[i]);
        }
    }

    private void onEvent(long timeNs, String name, long cents) {
        publisher.row().set(TS, timeNs).set(NAME, name).setUnscaled(AMOUNT, cents);
        publisher.publish();
    }

    @Override
    public void finish() {
        job.finish();
    }
}
