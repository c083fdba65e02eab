package io.millrace.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.millrace.operators.Aggregates;
import io.millrace.operators.Windows;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Holds a table's changes to a map that applies them. */
class ChangesTest {
    private static final Schema ORDER = Schema.builder()
            .string("id")
            .string("account")
            .int64("amount")
            .string("note")
            .build();
    private static final Schema CHANGE = Changes.tableOf(ORDER);
    private static final Schema PROBE = Schema.builder().string("account").build();
    private static final LongField AMOUNT = ORDER.longField("amount");
    private static final int SMALL = 20;

    private record Order(String id, String account, long amount, String note) {}

    /** Publishes changes, and keeps the table that they leave, with its rows in the order of their last change. */
    private static final class Table {
        final Map<String, Order> rows = new LinkedHashMap<>();
        private final SplittableRandom random;
        private final Schema schema;
        private final Changes changes;
        private Publisher publisher;

        Table(Schema schema, long seed) {
            this.schema = schema;
            this.changes = Changes.of(schema).orElseThrow();
            this.random = new SplittableRandom(seed);
        }

        Table on(Job job) {
            publisher = job.publisher("orders");
            return this;
        }

        void insert(Order order) {
            changes.insert(filled(order), order.id);
            publisher.publish();
            put(order);
        }

        void update(Order order) {
            changes.update(filled(order), order.id);
            publisher.publish();
            put(order);
        }

        void delete(String id) {
            changes.delete(publisher.row(), id);
            publisher.publish();
            rows.remove(id);
        }

        void change() {
            Order order = anyOrder();
            Order old = rows.get(order.id);
            int choice = random.nextInt(100);
            if (choice < 1) {
                changes.truncate(publisher.row());
                publisher.publish();
                rows.clear();
            } else if (choice < 3) {
                readAgain();
            } else if (choice < 25) {
                delete(order.id);
            } else if (old == null) {
                insert(order);
            } else if (choice < 60) {
                update(order);
            } else {
                String other = anyOrder().id;
                String id = choice < 75 && !rows.containsKey(other) ? other : old.id;
                RowWriter row = filled(new Order(id, order.account, order.amount, "not this"));
                changes.unchanged(changes.update(row, old.id, id), schema.field("note"));
                publisher.publish();
                if (!id.equals(old.id)) {
                    rows.remove(old.id);
                }
                put(new Order(id, order.account, order.amount, old.note));
            }
        }

        /** A snapshot of a table that has changed meanwhile. */
        private void readAgain() {
            changes.startSnapshot(publisher.row());
            publisher.publish();
            for (Order order : List.copyOf(rows.values())) {
                if (random.nextInt(4) == 0) {
                    rows.remove(order.id);
                } else {
                    insert(random.nextBoolean() ? order : new Order(order.id, order.account, 99, "again"));
                }
            }
            changes.endSnapshot(publisher.row());
            publisher.publish();
        }

        private void put(Order order) {
            if (!order.equals(rows.get(order.id))) {
                rows.remove(order.id);
                rows.put(order.id, order);
            }
        }

        private Order anyOrder() {
            return new Order(
                    "o" + random.nextInt(30),
                    "a" + random.nextInt(8),
                    random.nextInt(100),
                    "note " + random.nextInt(1000));
        }

        private RowWriter filled(Order order) {
            return publisher
                    .row()
                    .set(schema.stringField("id"), order.id)
                    .set(schema.stringField("account"), order.account)
                    .set(schema.longField("amount"), order.amount)
                    .set(schema.stringField("note"), order.note);
        }

        Stream<Order> large() {
            return rows.values().stream().filter(order -> order.amount >= SMALL);
        }
    }

    /** A server that finds rows by one field. */
    private static final class Mirror implements Destination {
        final Map<Object, List<Object>> rows = new HashMap<>();
        private final String key;
        private String position;

        Mirror(String key) {
            this.key = key;
        }

        @Override
        public List<String> key(Schema schema) {
            return List.of(key);
        }

        @Override
        public String connect(Schema schema, String writer) {
            return position;
        }

        @Override
        public void write(Iterable<Row> batch, String reached) {
            for (OutputRow output : OutputRow.of(batch)) {
                Map<String, Object> values = output.row().toMap();
                if (output.isDelete()) {
                    assertThat(rows.remove(values.get(key))).isNotNull();
                } else {
                    rows.put(values.get(key), List.copyOf(values.values()));
                }
            }
            position = reached;
        }

        @Override
        public void disconnect() {}
    }

    private final Mirror byId = new Mirror("id");
    private final Mirror byAccount = new Mirror("account");
    private final Mirror totals = new Mirror("account");
    private final Collected log = new Collected();
    private final Collected found = new Collected();

    @ParameterizedTest
    @EnumSource(Mode.class)
    void lookupsAggregatesAndSinksFollowTheTable(Mode mode) {
        Table table = new Table(CHANGE, mode.ordinal());
        List<String> wanted = new ArrayList<>();
        try (Job job = everyReader()
                .start(mode == Mode.STAGED_TINY_RING ? JobOptions.staged().ringSlots(8) : mode.options())) {
            play(job, table, 3000, wanted);
        }

        assertFollowed(table, wanted);
    }

    @Test
    void restartsKeepTheTable(@TempDir Path folder) {
        Table table = new Table(CHANGE, 7);
        List<String> wanted = new ArrayList<>();
        for (int start = 0; start < 3; start++) {
            try (Job job = everyReader().start(JobOptions.inline().journal(folder))) {
                play(job, table, 400, wanted);
            }
        }

        assertFollowed(table, wanted);
    }

    @Test
    void anEditBeforeALookupNeedsARebuild(@TempDir Path folder) throws InterruptedException {
        try (Job job = blacklist(0).start(JobOptions.inline().journal(folder))) {
            Table table = new Table(CHANGE, 0).on(job);
            table.insert(new Order("1", "a", 5, "x"));
            table.insert(new Order("2", "b", 50, "x"));
            assertThatThrownBy(() -> job.update(blacklist(SMALL))).hasMessageContaining("the table 'orders'");
            job.update(blacklist(SMALL), UpdateOptions.defaults().rebuild());
            probe(job);
        }
        assertThatThrownBy(() -> blacklist(1).start(JobOptions.inline().journal(folder)))
                .hasMessageContainingAll("the table 'orders'", "rebuild");
        try (Job job = blacklist(1)
                .start(JobOptions.inline().journal(JournalOptions.in(folder).rebuild()))) {
            probe(job);
        }

        assertThat(found.column("id")).containsExactly("2", "1", "2");
    }

    @Test
    void aSinkThatWouldNotFollowTheTableIsRefused(@TempDir Path folder) {
        try (Job job = mirrored(0, "one").start(JobOptions.inline().journal(folder))) {
            new Table(CHANGE, 0).on(job).insert(new Order("1", "a", 5, "x"));
            assertThatThrownBy(() -> job.update(
                            mirrored(SMALL, "one"), UpdateOptions.defaults().rebuild()))
                    .hasMessageContaining("the sink 'one'");
        }
        JobOptions rebuilding =
                JobOptions.inline().journal(JournalOptions.in(folder).rebuild());
        assertThatThrownBy(() -> mirrored(SMALL, "one").start(rebuilding))
                .hasMessageContainingAll("the sink 'one'", "new journal");
        assertThatThrownBy(() ->
                        mirrored(0, "one", "two").start(JobOptions.inline().journal(folder)))
                .hasMessageContaining("the new sink 'two' would lack the rows of the table 'orders'")
                .hasMessageNotContaining("'one'");
    }

    @Test
    void aTablesChangeCannotBeDeclined() {
        RowStream totals = Pipeline.named("totals")
                .input("orders", CHANGE)
                .keyBy("account")
                .aggregate(Aggregates.sum("amount"));

        assertThatThrownBy(() -> totals.commitWhen(row -> true)).hasMessageContaining("can't be declined");
    }

    @Test
    void aLogHasEachChangeWithItsWholeRow() {
        Pipeline pipeline = Pipeline.named("log");
        pipeline.input("orders", Changes.logOf(ORDER)).to(log);
        try (Job job = pipeline.start(JobOptions.inline())) {
            Table table = new Table(Changes.logOf(ORDER), 0).on(job);
            table.insert(new Order("1", "a", 5, "x"));
            table.insert(new Order("1", "a", 5, "x"));
            table.update(new Order("1", "b", 6, "y"));
            table.delete("1");
            table.delete("1");
        }

        assertThat(log.lines()).containsExactly("1 a 5 x insert", "1 b 6 y update", "1 b 6 y delete");
    }

    @Test
    void theMarksOfASnapshotAreNoRowsRead() {
        Pipeline pipeline = Pipeline.named("counted");
        pipeline.input("orders", CHANGE).to(log);
        try (Job job = pipeline.start(JobOptions.inline())) {
            Table table = new Table(CHANGE, 0).on(job);
            table.changes.startSnapshot(table.publisher.row());
            table.publisher.publish();
            table.insert(new Order("1", "a", 5, "x"));
            table.changes.endSnapshot(table.publisher.row());
            table.publisher.publish();
            table.delete("1");

            assertThat(job.metrics().input("orders").read()).isEqualTo(2);
        }
    }

    @Test
    void aDeleteNeedsNoTime() {
        Pipeline pipeline = Pipeline.named("timed");
        pipeline.input("orders", CHANGE, EventTime.of("amount").in(TimeUnit.SECONDS))
                .keyBy()
                .aggregate(Aggregates.count())
                .to(log);
        try (Job job = pipeline.start(JobOptions.inline())) {
            Table table = new Table(CHANGE, 0).on(job);
            table.insert(new Order("1", "a", 5, "x"));
            table.delete("1");
        }

        assertThat(log.lines()).containsExactly("1", "0");
    }

    @Test
    void aWindowTakesInsertsAndRefusesAnUpdate() {
        Pipeline pipeline = Pipeline.named("windowed");
        pipeline.input("orders", CHANGE)
                .window(Windows.counting(2))
                .aggregate(Aggregates.sum("amount").as("total"))
                .named("pairs")
                .to(log);
        Job job = pipeline.start(JobOptions.inline());
        Table table = new Table(CHANGE, 0).on(job);
        table.insert(new Order("1", "a", 5, "x"));
        table.insert(new Order("2", "a", 6, "x"));

        assertThatThrownBy(() -> {
                    try (job) {
                        table.update(new Order("1", "a", 7, "x"));
                    }
                })
                .hasMessageContaining("the change updates a row, and 'pairs' can't take back");
        assertThat(log.column("total")).containsExactly(11L);
    }

    @Test
    void aChangeAllocatesNothing() {
        Pipeline pipeline = Pipeline.named("quiet");
        pipeline.input("orders", CHANGE)
                .keyBy("account")
                .aggregate(Aggregates.sum("amount"))
                .to(row -> {});
        String[] ids = IntStream.range(0, 64).mapToObj(i -> "o" + i).toArray(String[]::new);
        Changes changes = Changes.of(CHANGE).orElseThrow();
        LongField amount = CHANGE.longField("amount");
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long allocatedBytes = 0;
        try (Job job = pipeline.start(JobOptions.inline())) {
            Publisher orders = job.publisher("orders");
            for (int round = 0; round < 2; round++) {
                long beforeBytes = threads.getCurrentThreadAllocatedBytes();
                for (int i = 0; i < 20_000; i++) {
                    if (i % 7 == 0) {
                        changes.delete(orders.row(), ids[i % ids.length]);
                    } else {
                        changes.update(orders.row().set(amount, i), ids[i % ids.length]);
                    }
                    orders.publish();
                }
                allocatedBytes = threads.getCurrentThreadAllocatedBytes() - beforeBytes;
            }
        }

        assertThat(allocatedBytes).isLessThan(20_000);
    }

    private Pipeline blacklist(long least) {
        Pipeline pipeline = Pipeline.named("blacklist").version("from " + least);
        RowStream large = pipeline.input("orders", CHANGE).filter(row -> row.get(AMOUNT) >= least);
        pipeline.input("probes", PROBE)
                .keyBy("account")
                .lookupJoin(large.keyBy("account"))
                .combine()
                .to("found", found);
        return pipeline;
    }

    private static Pipeline mirrored(long least, String... sinks) {
        Pipeline pipeline = Pipeline.named("mirror").version("from " + least);
        RowStream large = pipeline.input("orders", CHANGE).filter(row -> row.get(AMOUNT) >= least);
        for (String sink : sinks) {
            large.to(sink, new Collected());
        }
        return pipeline;
    }

    private static void probe(Job job) {
        Publisher probes = job.publisher("probes");
        for (String account : List.of("a", "b")) {
            probes.row().set(PROBE.stringField("account"), account);
            probes.publish();
        }
    }

    private Pipeline everyReader() {
        Pipeline pipeline = Pipeline.named("changes");
        RowStream large = pipeline.input("orders", CHANGE).filter(row -> row.get(AMOUNT) >= SMALL);
        large.to("byId", Sink.committingTo(byId));
        large.to("byAccount", Sink.committingTo(byAccount));
        large.to("log", log);
        large.keyBy("account").aggregate(Aggregates.sum("amount")).to("totals", Sink.committingTo(totals));
        pipeline.input("probes", PROBE)
                .keyBy("account")
                .partitions(2)
                .lookupJoin(large.keyBy("account"))
                .keepUnmatched()
                .combine()
                .to("found", found);
        return pipeline;
    }

    private static void play(Job job, Table table, int changes, List<String> wanted) {
        table.on(job);
        Publisher probes = job.publisher("probes");
        for (int i = 0; i < changes; i++) {
            table.change();
            String account = "a" + i % 8;
            probes.row().set(PROBE.stringField("account"), account);
            probes.publish();
            wanted.add(table.large()
                    .filter(order -> order.account.equals(account))
                    .reduce((earlier, later) -> later)
                    .map(Order::id)
                    .orElse(null));
        }
    }

    private void assertFollowed(Table table, List<String> wanted) {
        Map<Object, List<Object>> current = table.large().collect(Collectors.toMap(Order::id, ChangesTest::valuesOf));
        Map<Object, List<Object>> replayed = new HashMap<>();
        for (List<Object> change : log.values()) {
            List<Object> before = change.get(4).equals("delete")
                    ? replayed.remove(change.get(0))
                    : replayed.put(change.get(0), change.subList(0, 4));
            assertThat(before == null).isEqualTo(change.get(4).equals("insert"));
        }
        Map<Object, List<Object>> sums = new HashMap<>();
        table.large()
                .collect(Collectors.groupingBy(Order::account, Collectors.summingLong(Order::amount)))
                .forEach((account, sum) -> sums.put(account, List.of(account, sum)));

        assertThat(current).isNotEmpty();
        assertThat(found.column("id")).isEqualTo(wanted);
        assertThat(byId.rows).isEqualTo(current);
        assertThat(replayed).isEqualTo(current);
        assertThat(totals.rows).isEqualTo(sums);
        assertThat(byAccount.rows)
                .isEqualTo(table.large()
                        .collect(Collectors.toMap(Order::account, ChangesTest::valuesOf, (earlier, later) -> later)));
    }

    private static List<Object> valuesOf(Order order) {
        return List.of(order.id, order.account, order.amount, order.note);
    }
}
