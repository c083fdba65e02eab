package io.millrace.cli.stored;

import static io.millrace.cli.stored.Functions.NUMBER;
import static io.millrace.cli.stored.Functions.NUMBER_ROW;
import static io.millrace.cli.stored.Functions.TEXT_ROW;
import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Aggregates.lastValue;
import static io.millrace.operators.Aggregates.sum;
import static io.millrace.operators.Windows.counting;
import static io.millrace.operators.Windows.global;
import static io.millrace.operators.Windows.session;
import static io.millrace.operators.Windows.sliding;
import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofSeconds;

import io.millrace.engine.EventTime;
import io.millrace.engine.KeyedStream;
import io.millrace.engine.Pipeline;
import io.millrace.engine.RowStream;
import io.millrace.operators.Aggregate;
import io.millrace.operators.Aggregates;
import io.millrace.query.Query;
import io.millrace.row.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The streams of the stored journals' pipelines, by their sinks' names. The journals record them, so none may change. */
final class Steps {
    private static final EventTime TIME = EventTime.of("ts").outOfOrderBy(ofSeconds(2));

    /** PARTITION stands for the clause that names the key, and KEYS for its fields and a comma. */
    private static final Map<String, String> QUERIES = new TreeMap<>(Map.of(
            "lag-one",
            "SELECT price - lag(price) OVER (PARTITION) AS move FROM t",
            "lags",
            """
            SELECT lag(qty) OVER w AS a, lag(score, 3) OVER w AS b, lag(note) OVER w AS c, lag(note, 4, 'none') OVER w AS d,
                   lag(wide, 2, 0, FALSE) OVER w AS e, lag(ts, 20) OVER w AS f, lag(qty) OVER (PARTITION WHEN score > 0.3) AS g
            FROM t WINDOW w AS (PARTITION)""",
            "memories",
            """
            SELECT latest(note) OVER w AS a, latest(price, 0) OVER w AS b, had_changed(TRUE, qty, note) OVER w AS c,
                   changed_col(FALSE, note) OVER w AS d, row_number() OVER w AS e, acc_sum(price) OVER w AS f,
                   acc_count(note) OVER w AS g, acc_avg(score) OVER w AS h, acc_min(qty, qty > 4, qty = 0) OVER w AS i,
                   acc_max(wide) OVER w AS j
            FROM t WINDOW w AS (PARTITION)""",
            "frames",
            """
            SELECT sum(price) OVER w AS a, count(DISTINCT note) OVER w AS b, nth_value(note, 3) OVER w AS c,
                   avg(score) OVER (w ROWS 11 PRECEDING) AS d,
                   max(qty) OVER (w ORDER BY ts RANGE INTERVAL '9' SECOND PRECEDING) AS e
            FROM t WINDOW w AS (PARTITION)""",
            "mortal",
            """
            SELECT lag(qty) OVER w AS a, lag(note, 2) OVER w AS b, acc_sum(qty) OVER w AS c, count(*) OVER w AS d
            FROM t WINDOW w AS (PARTITION) WITH (STATETTL='3s')""",
            "different",
            "SELECT DISTINCT KEYS qty % 3 AS rest FROM t",
            "mortal-different",
            "SELECT DISTINCT KEYS note FROM t WITH (STATETTL='9s')",
            "candles",
            """
            SELECT KEYS first_value(price) AS a, max(price) AS b, last_value(note) FILTER (WHERE qty > 1) AS c,
                   first_value(qty) IGNORE NULLS AS d, deduplicate(note) AS e, percentile(qty, 0.5) AS f, bool_or(qty > 5) AS g,
                   merge_agg(note) AS h, nth_value(qty, 2) AS i, sum(price * qty) AS j
            FROM t GROUP BY KEYS TumblingWindow('20s') ORDER BY j DESC LIMIT 4""",
            "counted",
            "SELECT KEYS sum(qty) AS a FROM t GROUP BY KEYS CountingWindow(4) WITH (STATETTL='6s')",
            "triggered",
            "SELECT KEYS collect(qty) AS a FROM t GROUP BY KEYS GLOBAL WINDOW TRIGGER WHEN sum(qty) > 11"));

    private Steps() {}

    /** Every keyed step of the Java API. */
    static Map<String, RowStream> operators(Pipeline pipeline, Schema schema, Key key, int partitions) {
        KeyedStream keys = pipeline.input("t", schema, TIME).keyBy(key.names()).partitions(partitions);
        KeyedStream other = pipeline.input("other", schema, TIME).keyBy(key.names());
        KeyedStream mortal = keys.stateTtl(ofSeconds(4));
        Aggregate[] plain = {count().as("n"), sum("price")};
        Aggregate[] spilling = {sum("qty"), lastValue("note"), Aggregates.custom(new Functions.Squares())};
        Map<String, RowStream> streams = windows(keys, plain, spilling);
        streams.put("counted", keys.window(counting(5)).aggregate(plain));
        streams.put(
                "triggered",
                mortal.window(global(result -> row -> row.get(result.longField("number")) > 60))
                        .aggregate(spilling));
        streams.put("running", keys.aggregate(plain));
        streams.put("mortal", mortal.aggregate(spilling));
        streams.put("reduced", keys.reduce(NUMBER_ROW, Functions::foldNumber));
        streams.put("reduced-text", mortal.reduce(TEXT_ROW, Functions::foldText));
        streams.put("unique", keys.deduplicate(ofSeconds(4)));
        streams.put(
                "recent",
                mortal.lookBack()
                        .allowedLateness(ofSeconds(5))
                        .aggregate(
                                sum("score").over(ofSeconds(12)),
                                lastValue("note").overRows(3)));
        streams.put(
                "process",
                mortal.process(
                        TEXT_ROW,
                        new Functions.Diary(),
                        Functions.LAST,
                        Functions.TEXTS,
                        Functions.NUMBERS,
                        Functions.BY_NOTE));
        streams.put(
                "interval",
                keys.intervalJoin(other, ofSeconds(-2), ofSeconds(3))
                        .keepUnmatched()
                        .combine());
        streams.put(
                "as-of",
                keys.asOfJoin(other).stateTtl(ofSeconds(9)).keepUnmatched().combine());
        streams.put(
                "lookup",
                keys.lookupJoin(other)
                        .deleteWhen(row -> Functions.quantity(row) < -1)
                        .keepUnmatched()
                        .combine());
        return named(streams);
    }

    private static Map<String, RowStream> windows(KeyedStream keys, Aggregate[] plain, Aggregate[] spilling) {
        Map<String, RowStream> streams = new TreeMap<>();
        streams.put("tumbling", keys.window(tumbling(ofSeconds(20))).aggregate(plain));
        streams.put(
                "revised",
                keys.window(tumbling(ofSeconds(10)))
                        .allowedLateness(ofSeconds(12))
                        .aggregate(spilling));
        streams.put(
                "sliding",
                keys.window(sliding(ofSeconds(10), ofSeconds(4)))
                        .allowedLateness(ofSeconds(7))
                        .aggregate(plain));
        streams.put("session", keys.window(session(ofSeconds(3))).aggregate(spilling));
        streams.put("folded", keys.window(session(ofSeconds(2))).reduce(TEXT_ROW, Functions::foldText));
        streams.put("applied", keys.window(tumbling(ofSeconds(7))).apply(TEXT_ROW, Functions::list));
        return streams;
    }

    /** Every built-in aggregate of the Java API, in each step that lays its state out in a way of its own. */
    static Map<String, RowStream> accumulators(Pipeline pipeline, Schema schema, Key key, int partitions) {
        KeyedStream keys = pipeline.input("t", schema, TIME).keyBy(key.names()).partitions(partitions);
        Aggregate[] all = everyAggregate();
        return named(Map.of(
                "revised",
                keys.window(tumbling(ofSeconds(30)))
                        .allowedLateness(ofSeconds(5))
                        .aggregate(all),
                "sliding",
                keys.window(sliding(ofSeconds(30), ofSeconds(20))).aggregate(all),
                "totals",
                keys.window(sliding(ofSeconds(24), ofSeconds(4)))
                        .aggregate(sum("score"), sum("qty"), Aggregates.varPop("score"), lastValue("note")),
                "session",
                keys.window(session(ofSeconds(4))).aggregate(all),
                "counted",
                keys.window(counting(9)).aggregate(all),
                "running",
                keys.aggregate(all),
                "recent",
                keys.lookBack()
                        .aggregate(Stream.of(
                                        sum("score"),
                                        Aggregates.topN("note", "qty", 2),
                                        Aggregates.median("qty"),
                                        Aggregates.countDistinct("note"),
                                        Aggregates.collect("qty"))
                                .flatMap(each -> Stream.of(each.over(ofSeconds(25)), each.overRows(12)))
                                .toArray(Aggregate[]::new))));
    }

    private static Aggregate[] everyAggregate() {
        List<Aggregate> all = new ArrayList<>(List.of(
                count(),
                count("note"),
                sum("digits"),
                Aggregates.min("ts"),
                Aggregates.firstValue("note"),
                lastValue("note"),
                Aggregates.countDistinct("note"),
                Aggregates.countDistinct("wide"),
                Aggregates.varPop("score"),
                Aggregates.varSamp("qty"),
                Aggregates.stddevPop("price"),
                Aggregates.stddevSamp("digits"),
                Aggregates.median("score"),
                Aggregates.percentile("qty", 0.3),
                Aggregates.nearestRank("wide", 0.7),
                Aggregates.approxPercentile("price", 0.9),
                Aggregates.collect("qty"),
                Aggregates.collect("note"),
                Aggregates.topN("wide", 2),
                Aggregates.topN("note", "digits", 2)));
        for (String field : List.of("qty", "price", "wide", "score")) {
            all.addAll(List.of(sum(field), Aggregates.avg(field), Aggregates.min(field), Aggregates.max(field)));
            all.addAll(List.of(Aggregates.firstValue(field), lastValue(field)));
        }
        return all.toArray(Aggregate[]::new);
    }

    /** For {@link StoredRows#ofGrowingWindows}. */
    static Map<String, RowStream> tables(Pipeline pipeline, Schema schema, int partitions) {
        RowStream in = pipeline.input("t", schema, TIME);
        Map<String, RowStream> streams = new TreeMap<>();
        for (String field : List.of("early", "late", "crowded")) {
            KeyedStream keys = in.keyBy(field).partitions(partitions);
            streams.put(field, keys.window(tumbling(ofSeconds(10))).aggregate(count(), sum("qty")));
        }
        streams.put(
                "revised",
                in.keyBy("early")
                        .partitions(partitions)
                        .window(tumbling(ofSeconds(10)))
                        .allowedLateness(ofSeconds(9))
                        .aggregate(Aggregates.countDistinct("qty")));
        return named(streams);
    }

    /** Enough keys for a map to have grown several times, some of which have been freed. */
    static Map<String, RowStream> many(Pipeline pipeline, Schema schema, int partitions) {
        RowStream numbers = pipeline.input("t", schema, TIME).flatMap(NUMBER_ROW, (row, out) -> {
            long second = row.get(schema.timestampField("ts")) / 1_000_000_000;
            for (int i = 0; i < 8; i++) {
                out.add().set(NUMBER, second % 50 * 60 + Functions.quantity(row) % 2 * 8 + i);
            }
        });
        Aggregate[] wide = {count(), Aggregates.min("number"), Aggregates.max("number")};
        return named(Map.of(
                "numbers",
                numbers.keyBy("number")
                        .partitions(partitions)
                        .window(counting(4))
                        .aggregate(wide),
                "texts",
                numbers.map(TEXT_ROW, (row, out) -> out.set(Functions.TEXT, "key " + row.get(NUMBER)))
                        .keyBy("text")
                        .partitions(partitions)
                        .stateTtl(ofSeconds(40))
                        .aggregate(count())));
    }

    static Map<String, RowStream> take(Pipeline pipeline, Schema schema) {
        return named(Map.of("taken", pipeline.input("t", schema, TIME).take(300)));
    }

    /** The release answered an ordered RANGE frame as rows came, which is now asked for by leaving ORDER BY out. */
    static Map<String, RowStream> queries(
            Pipeline pipeline, Schema schema, Key key, int partitions, boolean byArrival) {
        RowStream in = pipeline.input("t", schema, TIME);
        String fields = String.join(", ", key.names());
        Map<String, RowStream> streams = new TreeMap<>();
        QUERIES.forEach((name, text) -> streams.put(
                name,
                Query.parse(text.replace("PARTITION", fields.isEmpty() ? "" : "PARTITION BY " + fields)
                                .replace("ORDER BY ts RANGE", byArrival ? "RANGE" : "ORDER BY ts RANGE")
                                .replace("KEYS", fields.isEmpty() ? "" : fields + ","))
                        .partitions(partitions)
                        .applyTo(in)));
        return streams;
    }

    private static Map<String, RowStream> named(Map<String, RowStream> streams) {
        streams.forEach((name, stream) -> stream.named(name + "-step"));
        return streams;
    }
}
