package io.millrace.engine;

import static java.time.Duration.ofSeconds;

import io.millrace.operators.Aggregate;
import io.millrace.operators.Aggregates;
import io.millrace.operators.KeyContext;
import io.millrace.operators.KeyedFunction;
import io.millrace.operators.ListState;
import io.millrace.operators.MapState;
import io.millrace.operators.RowEmitter;
import io.millrace.operators.State;
import io.millrace.operators.ValueState;
import io.millrace.operators.Windows;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One pipeline with every stateful operator, each with a sink of its name. The stored fixture was made by it, so only add to it. */
final class EveryOperator {
    static final List<String> INPUTS = List.of("in", "right");

    private static final Schema WIDER = Schema.builder()
            .timestamp("ts")
            .string("card")
            .int64("amount")
            .float64("score")
            .string("shop")
            .string("extra")
            .build();
    private static final Schema NOTE = Schema.builder().string("note").build();
    private static final StringField TEXT = NOTE.stringField("note");
    private static final State<ValueState> LAST = State.value("last", NOTE);
    private static final State<ListState> ALL = State.list("all", NOTE);
    private static final State<MapState> SHOPS = State.map("shops", NOTE, NOTE);

    private EveryOperator() {}

    /** With {@code wider}, the inputs have a further field. */
    static Pipeline of(int partitions, boolean wider, Function<String, Sink> sinks) {
        Pipeline pipeline = Pipeline.named("every");
        EventTime time = Payment.TIME.outOfOrderBy(ofSeconds(5));
        RowStream in = pipeline.input("in", wider ? WIDER : Payment.SCHEMA, time);
        RowStream right = pipeline.input("right", wider ? WIDER : Payment.SCHEMA, time);
        Map<String, RowStream> streams = new TreeMap<>();
        addWindows(in, partitions, streams);
        addOthers(in, right, partitions, streams);
        streams.forEach((name, stream) -> stream.named(name + "-step").to(name, sinks.apply(name)));
        return pipeline;
    }

    private static void addWindows(RowStream in, int partitions, Map<String, RowStream> streams) {
        KeyedStream cards = in.keyBy("card").partitions(partitions);
        KeyedStream amounts = in.keyBy("amount").partitions(partitions);
        streams.put(
                "tumbling",
                cards.window(Windows.tumbling(ofSeconds(10)))
                        .allowedLateness(ofSeconds(8))
                        .aggregate(aggregates()));
        streams.put(
                "dense",
                in.keyBy("ts")
                        .partitions(partitions)
                        .window(Windows.tumbling(ofSeconds(60)))
                        .aggregate(Aggregates.count()));
        streams.put(
                "sliding",
                amounts.window(Windows.sliding(ofSeconds(25), ofSeconds(4)))
                        .allowedLateness(ofSeconds(9))
                        .aggregate(Aggregates.sum("score"), Aggregates.lastValue("shop")));
        streams.put(
                "panes",
                cards.window(Windows.sliding(ofSeconds(9), ofSeconds(6))).aggregate(aggregates()));
        streams.put("session", cards.window(Windows.session(ofSeconds(3))).aggregate(aggregates()));
        streams.put("folded", cards.window(Windows.session(ofSeconds(4))).reduce(NOTE, EveryOperator::fold));
        streams.put(
                "applied",
                cards.window(Windows.tumbling(ofSeconds(15)))
                        .apply(
                                NOTE,
                                (start, end, rows, out) -> out.add()
                                        .set(
                                                TEXT,
                                                rows.stream()
                                                        .map(EveryOperator::spell)
                                                        .toList()
                                                        .toString())));
    }

    private static void addOthers(RowStream in, RowStream right, int partitions, Map<String, RowStream> streams) {
        KeyedStream cards = in.keyBy("card").partitions(partitions);
        KeyedStream amounts = in.keyBy("amount").partitions(partitions);
        KeyedStream mortal = cards.stateTtl(ofSeconds(20));
        streams.put("counted", mortal.window(Windows.counting(5)).aggregate(aggregates()));
        streams.put("running", mortal.aggregate(aggregates()));
        streams.put("reduced", in.keyBy("card", "shop").partitions(partitions).reduce(NOTE, EveryOperator::fold));
        streams.put(
                "recent",
                mortal.lookBack()
                        .allowedLateness(ofSeconds(6))
                        .aggregate(Stream.of(aggregates())
                                .flatMap(each -> Stream.of(each.over(ofSeconds(40)), each.overRows(12)))
                                .toArray(Aggregate[]::new)));
        streams.put("unique", amounts.deduplicate(ofSeconds(7)));
        streams.put("process", mortal.process(NOTE, new Diary(), LAST, ALL, SHOPS));
        streams.put(
                "interval",
                cards.intervalJoin(right.keyBy("card"), ofSeconds(-3), ofSeconds(4))
                        .keepUnmatched()
                        .combine());
        streams.put(
                "as-of",
                cards.asOfJoin(right.keyBy("card"))
                        .stateTtl(ofSeconds(15))
                        .keepUnmatched()
                        .combine());
        streams.put(
                "lookup", cards.lookupJoin(right.keyBy("card")).keepLastValues().combine());
        streams.put(
                "united", in.union(right).window(Windows.tumbling(ofSeconds(7))).aggregate(Aggregates.count()));
        streams.put(
                "called",
                right.mapAsync(
                        NOTE,
                        (row, out) -> CompletableFuture.completedFuture(out.set(TEXT, spell(row))),
                        2,
                        ofSeconds(100)));
    }

    static String inputOf(Payment payment) {
        return INPUTS.get(payment.arrival() % 3 / 2);
    }

    /** Publishes the payments after the last that the job has, up to this many in all. */
    static void feed(Job job, List<Payment> payments, int upTo) {
        Map<String, Publisher> publishers = INPUTS.stream().collect(Collectors.toMap(name -> name, job::publisher));
        int from = 1
                + (int) publishers.values().stream()
                        .mapToLong(publisher -> publisher.lastPosition().orElse(-1))
                        .max()
                        .orElseThrow();
        for (Payment payment : payments.subList(Math.min(from, upTo), upTo)) {
            Publisher publisher = publishers.get(inputOf(payment));
            RowWriter row = publisher.row();
            Object[] values = {
                Instant.ofEpochSecond(payment.second()),
                payment.card(),
                payment.amount(),
                payment.score(),
                payment.shop(),
                "more"
            };
            row.schema().fields().forEach(field -> row.setValue(field, values[field.index()]));
            publisher.publish(payment.arrival());
        }
    }

    /** What a job with no journal and no threads gives. */
    static Map<String, List<String>> uninterrupted(List<Payment> payments) {
        Map<String, Ledger> ledgers = new TreeMap<>();
        try (Job job = of(1, false, name -> ledgers.computeIfAbsent(name, unused -> new Ledger()))
                .start(JobOptions.inline())) {
            feed(job, payments, payments.size());
        }
        return linesOf(ledgers);
    }

    static Map<String, List<String>> linesOf(Map<String, Ledger> ledgers) {
        return ledgers.entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, entry -> entry.getValue().lines()));
    }

    private static Aggregate[] aggregates() {
        return new Aggregate[] {
            Aggregates.count(),
            Aggregates.sum("amount"),
            Aggregates.avg("score"),
            Aggregates.varPop("score"),
            Aggregates.max("amount"),
            Aggregates.firstValue("shop"),
            Aggregates.countDistinct("shop"),
            Aggregates.median("score"),
            Aggregates.collect("amount"),
            Aggregates.topN("shop", "score", 2)
        };
    }

    private static String spell(Row row) {
        return row.value(row.schema().field("amount")) + "@"
                + row.value(row.schema().field("shop"));
    }

    private static void fold(Row previous, Row row, RowWriter next) {
        next.set(TEXT, Integer.toHexString(((previous == null ? "" : previous.get(TEXT)) + spell(row)).hashCode()));
    }

    /** Uses every kind of state, and shows all of it whenever a timer fires. */
    private static final class Diary implements KeyedFunction {
        @Override
        public void onRow(Row row, KeyContext key, RowEmitter out) {
            key.state(LAST).edit().set(TEXT, spell(row));
            key.state(ALL).add().set(TEXT, spell(row));
            MapState shops = key.state(SHOPS);
            shops.edit(shops.newKey()
                            .set(
                                    TEXT,
                                    "a long name for the shop called "
                                            + row.value(row.schema().field("shop"))))
                    .set(TEXT, spell(row));
            key.setTimer(key.timeNs() + 6 * Payment.SECOND_NS);
            key.setTimer(key.timeNs() + 11 * Payment.SECOND_NS);
        }

        @Override
        public void onTimer(KeyContext key, RowEmitter out) {
            List<String> seen =
                    new ArrayList<>(List.of(key.timeNs() + " " + key.state(LAST).get()));
            ListState all = key.state(ALL);
            IntStream.range(0, all.size()).forEach(i -> seen.add(all.get(i).get(TEXT)));
            key.state(SHOPS).forEach((shop, value) -> seen.add(value.get(TEXT)));
            if (all.size() > 3) {
                all.removeFirst();
            }
            out.add().set(TEXT, seen.toString());
        }
    }
}
