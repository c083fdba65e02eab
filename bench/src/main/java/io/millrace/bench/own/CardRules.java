package io.millrace.bench.own;

import static io.millrace.operators.Aggregates.avg;
import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Aggregates.countDistinct;
import static io.millrace.operators.Aggregates.max;
import static io.millrace.operators.Aggregates.sum;

import io.millrace.engine.EventTime;
import io.millrace.engine.Pipeline;
import io.millrace.engine.RowStream;
import io.millrace.operators.Rule;
import io.millrace.query.Query;
import io.millrace.row.BooleanField;
import io.millrace.row.DoubleField;
import io.millrace.row.Field;
import io.millrace.row.LongField;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import java.time.Duration;
import java.util.stream.Stream;

/** Twenty rules over a card's payments, or only the first, as a pipeline that replies. The first needs all the rows that the twenty do. */
public final class CardRules {
    public static final Schema PAYMENT = Schema.builder()
            .timestamp("ts")
            .string("card")
            .int64("cents")
            .string("merchant")
            .string("country")
            .bool("declined")
            .build();
    public static final Schema ANSWER = Schema.builder().json("reasons").build();
    public static final String FIRST = "spent_1d";

    private static final String ONE = "sum(cents) OVER d > 400000 AS spent_1d";
    private static final String NINETEEN = """
            , count(*) OVER m > 3 AS count_1m, count(*) OVER f > 5 AS count_5m, count(*) OVER h > 12 AS count_1h, count(*) OVER d > 120 AS count_1d,
            sum(cents) OVER f > 100000 AS spent_5m, sum(cents) OVER h > 200000 AS spent_1h,
            max(cents) OVER h > 49900 AS largest_1h, max(cents) OVER d > 49990 AS largest_1d, cents > 10 * avg(cents) OVER d AS unusual,
            count(DISTINCT merchant) OVER h > 10 AS merchants_1h, count(DISTINCT merchant) OVER d > 100 AS merchants_1d,
            count(DISTINCT country) OVER d > 5 AS countries_1d,
            count(*) FILTER (WHERE declined) OVER h > 2 AS declines_1h, count(*) FILTER (WHERE declined) OVER d > 8 AS declines_1d,
            count(*) FILTER (WHERE cents < 200) OVER f > 2 AS probes_5m, sum(cents) FILTER (WHERE country <> 'US') OVER d > 100000 AS abroad_1d,
            cents > 49000 AS large, country = 'C7' AS embargo, cents > 30000 AND country <> 'US' AS large_abroad""";
    private static final String REST = """
            ) AS reasons FROM payments
            WINDOW w AS (PARTITION BY card ORDER BY ts), m AS (w RANGE INTERVAL '1' MINUTE PRECEDING), f AS (w RANGE INTERVAL '5' MINUTE PRECEDING),
              h AS (w RANGE INTERVAL '1' HOUR PRECEDING), d AS (w RANGE INTERVAL '1' DAY PRECEDING)""";
    private static final String TIME = " WITH (TIMESTAMP = 'ts')";

    private static final Duration MINUTE = Duration.ofMinutes(1);
    private static final Duration FIVE = Duration.ofMinutes(5);
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Duration DAY = Duration.ofDays(1);

    private CardRules() {}

    public static Pipeline pipeline(Language language, boolean hasTwenty) {
        Pipeline pipeline = Pipeline.named(hasTwenty ? "twenty" : "one");
        if (language == Language.SQL) {
            Query.parse("SELECT rules(" + ONE + (hasTwenty ? NINETEEN : "") + REST + TIME)
                    .addTo(pipeline, PAYMENT)
                    .reply();
            return pipeline;
        }
        RowStream payments = pipeline.input("payments", PAYMENT, EventTime.of("ts"));
        RowStream scored = hasTwenty ? twenty(payments) : one(payments);
        Field reasons = scored.schema().field("reasons");
        Field answer = ANSWER.field("reasons");
        scored.map(ANSWER, (row, out) -> out.setFrom(answer, row, reasons)).reply();
        return pipeline;
    }

    /** The first rule in SQL. If it {@code commits}, a payment that breaks it doesn't count as spent. */
    public static Pipeline dailyLimit(boolean commits) {
        Pipeline pipeline = Pipeline.named(commits ? "guarded" : "plain");
        Query.parse("SELECT rules(" + ONE + REST + (commits ? " COMMIT WHEN reasons = '[]'" : "") + TIME)
                .addTo(pipeline, PAYMENT)
                .reply();
        return pipeline;
    }

    private static RowStream one(RowStream payments) {
        RowStream totals = payments.keyBy("card")
                .lookBack()
                .aggregate(sum("cents").over(DAY).as(FIRST));
        return totals.rules("reasons", above(totals, FIRST, 400_000));
    }

    private static RowStream twenty(RowStream payments) {
        RowStream totals = marked(payments)
                .keyBy("card")
                .lookBack()
                .aggregate(
                        sum("cents").over(DAY).as(FIRST),
                        count().over(MINUTE).as("count_1m"),
                        count().over(FIVE).as("count_5m"),
                        count().over(HOUR).as("count_1h"),
                        count().over(DAY).as("count_1d"),
                        sum("cents").over(FIVE).as("spent_5m"),
                        sum("cents").over(HOUR).as("spent_1h"),
                        max("cents").over(HOUR).as("largest_1h"),
                        max("cents").over(DAY).as("largest_1d"),
                        avg("cents").over(DAY).as("usual"),
                        countDistinct("merchant").over(HOUR).as("merchants_1h"),
                        countDistinct("merchant").over(DAY).as("merchants_1d"),
                        countDistinct("country").over(DAY).as("countries_1d"),
                        count("decline").over(HOUR).as("declines_1h"),
                        count("decline").over(DAY).as("declines_1d"),
                        count("probe").over(FIVE).as("probes_5m"),
                        sum("abroad").over(DAY).as("abroad_1d"));
        LongField cents = totals.schema().longField("cents");
        DoubleField usual = totals.schema().doubleField("usual");
        StringField country = totals.schema().stringField("country");
        return totals.rules(
                "reasons",
                above(totals, FIRST, 400_000),
                above(totals, "count_1m", 3),
                above(totals, "count_5m", 5),
                above(totals, "count_1h", 12),
                above(totals, "count_1d", 120),
                above(totals, "spent_5m", 100_000),
                above(totals, "spent_1h", 200_000),
                above(totals, "largest_1h", 49_900),
                above(totals, "largest_1d", 49_990),
                Rule.of("unusual", row -> (double) row.get(cents) > 10 * row.get(usual)),
                above(totals, "merchants_1h", 10),
                above(totals, "merchants_1d", 100),
                above(totals, "countries_1d", 5),
                above(totals, "declines_1h", 2),
                above(totals, "declines_1d", 8),
                above(totals, "probes_5m", 2),
                above(totals, "abroad_1d", 100_000),
                Rule.of("large", row -> row.get(cents) > 49_000),
                Rule.of("embargo", row -> row.contentEquals(country, "C7")),
                Rule.of("large_abroad", row -> row.get(cents) > 30_000 && !row.contentEquals(country, "US")));
    }

    /** Adds what SQL's FILTER does: fields that are NULL unless the row counts. */
    private static RowStream marked(RowStream payments) {
        Schema marked = Schema.builder()
                .string("card")
                .int64("cents")
                .string("merchant")
                .string("country")
                .bool("decline")
                .bool("probe")
                .int64("abroad")
                .build();
        Field[] from = Stream.of("card", "cents", "merchant", "country")
                .map(PAYMENT::field)
                .toArray(Field[]::new);
        Field[] to = marked.fields().toArray(Field[]::new);
        LongField cents = PAYMENT.longField("cents");
        BooleanField declined = PAYMENT.booleanField("declined");
        StringField country = PAYMENT.stringField("country");
        BooleanField decline = marked.booleanField("decline");
        BooleanField probe = marked.booleanField("probe");
        LongField abroad = marked.longField("abroad");
        return payments.map(marked, (row, out) -> {
            for (int i = 0; i < from.length; i++) {
                out.setFrom(to[i], row, from[i]);
            }
            if (row.get(declined)) {
                out.set(decline, true);
            }
            if (row.get(cents) < 200) {
                out.set(probe, true);
            }
            return row.contentEquals(country, "US") ? out : out.set(abroad, row.get(cents));
        });
    }

    private static Rule above(RowStream totals, String name, long most) {
        LongField total = totals.schema().longField(name);
        return Rule.of(name, row -> row.getOr(total, 0) > most);
    }
}
