package io.millrace.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.Adapter;
import io.millrace.engine.FailurePolicy;
import io.millrace.engine.JobFailedException;
import io.millrace.row.BadRowException;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class QueryRunTest {
    private record Device(String id, List<String> tags) {}

    private record Reading(Device device, long count, Double temp, Instant at) {}

    private record Alert(String id, long total) {}

    private final List<Map<String, Object>> results = new ArrayList<>();

    @Test
    void takesMapsJsonAndRecordsAlike() {
        try (QueryRun run = Query.parse(
                        "SELECT device.id AS id, device.tags[-1] AS tag, temp FROM stream WHERE temp > 30")
                .start()) {
            run.addSink(results::add);
            run.emit(Map.of("device", Map.of("id", "é", "tags", new int[] {1, 2}), "temp", 31));
            run.emit("{\"device\": {\"id\": \"b\", \"tags\": [{\"x\": 0.5}]}, \"temp\": 31.5}");

            assertThat(run.emitSync(Map.of("temp", 20))).isEmpty();
            assertThat(run.emitSync(new Reading(new Device("c", List.of("t")), 1, 40.0, Instant.EPOCH)))
                    .containsExactly(Map.of("id", "c", "tag", "t", "temp", 40.0));
            assertThat(results.subList(0, 2))
                    .containsExactly(
                            Map.of("id", "é", "tag", 2L, "temp", 31.0),
                            Map.of("id", "b", "tag", Map.of("x", 0.5), "temp", 31.5));
            assertThat(run.valuesLeftOut()).isEqualTo(2);
            assertThat(run.metrics().orElseThrow().rowsOut()).isEqualTo(3);
        }
    }

    @Test
    void aRecordsComponentsHaveTheirOwnTypesAndResultsCanBeRecords() {
        List<Alert> alerts = new ArrayList<>();
        Query query = Query.parse(
                "SELECT device.id::TEXT AS id, sum(count) AS total FROM s GROUP BY id, TumblingWindow('1m') WITH (TIMESTAMP='at')");
        try (QueryRun run = query.start().to(Adapter.ofRecord(Alert.class).sink(alerts::add))) {
            run.emit(new Reading(new Device("a", null), (1L << 53) + 1, null, Instant.EPOCH));
            assertThat(run.emitSync(new Reading(new Device("b", null), 1, 2.5, Instant.ofEpochSecond(60))))
                    .containsExactly(Map.of("id", "a", "total", (1L << 53) + 1));
        }
        assertThat(alerts).containsExactly(new Alert("a", (1L << 53) + 1), new Alert("b", 1));
    }

    @Test
    void aKeyThatTheFirstRowLacksIsNullUntilItAppearsAndKeysMatchExactly() {
        try (QueryRun run = Query.parse("SELECT t, T * 2 AS twice FROM s").start()) {
            assertThat(run.emitSync(Map.of("t", "x")))
                    .singleElement()
                    .satisfies(row -> assertThat(row).containsEntry("twice", null));
            assertThat(run.emitSync(Map.of("t", "y", "T", 2))).containsExactly(Map.of("t", "y", "twice", 4.0));
        }
    }

    @Test
    void aSchemaKeepsMoneyExactAndReadsText() {
        Query query = Query.parse(
                "CREATE STREAM s (ts TIMESTAMP, price DECIMAL(18, 2)) WITH (TIMEZONE='+01:00'); SELECT ts, price * 3 AS v FROM s");
        try (QueryRun run = query.start()) {
            assertThat(run.emitSync("{\"ts\": \"1970-01-01 01:00\", \"PRICE\": \"0.10\"}"))
                    .containsExactly(Map.of("ts", Instant.EPOCH, "v", new BigDecimal("0.30")));
            assertThatThrownBy(() -> run.emit(Map.of("price", 0.001)))
                    .isInstanceOf(BadRowException.class)
                    .hasMessageContaining("can't hold 0.001");
        }
        assertThatThrownBy(() -> Query.parse("SELECT nope FROM s").start(Inputs.none().stream("s", Scenario.EVENT)))
                .isInstanceOf(QueryException.class);
    }

    @Test
    void aRowThatDoesNotFitIsRefusedAndTheRunGoesOn() {
        Map<String, Object> cycle = new HashMap<>();
        cycle.put("again", cycle);
        try (QueryRun run = Query.parse("SELECT n, j FROM s").start()) {
            run.emit(Map.of("n", 1));
            Map.<Object, String>of(
                            Map.of("n", "many"),
                            "that of the first row",
                            Map.of("n", (1L << 53) + 1),
                            "can't hold 9007199254740993",
                            "{\"n\": 1",
                            "not valid JSON",
                            "[1]",
                            "not one JSON object",
                            "{\"j\":" + "[".repeat(600),
                            "not valid JSON",
                            Map.of("j", new Object()),
                            "has no JSON form")
                    .forEach((row, message) -> assertThatThrownBy(() -> run.emit(row))
                            .isInstanceOf(BadRowException.class)
                            .hasMessageContaining(message));
            assertThatThrownBy(() -> run.emit(Map.of("j", cycle))).hasMessageContaining("holds itself");
            assertThatThrownBy(() -> run.emit("z", Map.of())).hasMessageContaining("no input 'z'");
            assertThat(run.emitSync(Map.of("n", 2, "j", true))).containsExactly(Map.of("n", 2.0, "j", true));
        }
    }

    @Test
    void aTablesRowsAffectLaterRowsOnly() {
        Query query = Query.parse("SELECT s.id, city FROM stream s JOIN devices d ON s.id = d.id");
        try (QueryRun run = query.start(Inputs.none().table("devices"))) {
            run.emit("devices", Map.of("id", 1, "city", "Oslo"));
            assertThat(run.emitSync(Map.of("id", 1L))).containsExactly(Map.of("id", 1.0, "city", "Oslo"));
            assertThat(run.emitSync(Map.of("id", 2))).isEmpty();
            run.emit("Devices", "{\"id\": 2, \"city\": \"Łódź\"}");
            assertThat(run.emitSync(Map.of("id", 2))).containsExactly(Map.of("id", 2.0, "city", "Łódź"));
        }
    }

    @Test
    void aWindowOfProcessingTimeFiresWithNoFurtherRow() throws Exception {
        CompletableFuture<Map<String, Object>> fired = new CompletableFuture<>();
        try (QueryRun run = Query.parse("SELECT count(*) AS n FROM s TumblingWindow('1ms')")
                .start()
                .addSink(fired::complete)) {
            run.emit(Map.of());
            assertThat(fired.get(60, TimeUnit.SECONDS)).isEqualTo(Map.of("n", 1L));
        }
    }

    @Test
    void rowsAfterALimitGiveNothing() {
        try (QueryRun run = Query.parse("SELECT n FROM s LIMIT 1").start()) {
            assertThat(run.emitSync(Map.of("n", 1))).hasSize(1);
            assertThat(run.emit(Map.of("n", 2))).isFalse();
        }
    }

    @Test
    void aSinkCannotEmitAndABadRowFollowsThePolicy() {
        QueryRun feeding = Query.parse("SELECT n FROM s").start();
        feeding.addSink(feeding::emit);
        assertThatThrownBy(() -> feeding.emit(Map.of("n", 1)))
                .isInstanceOf(JobFailedException.class)
                .hasMessageContaining("own sink can't emit");

        try (QueryRun run = Query.parse("SELECT n * 2 AS v FROM s").start().onBadRow(FailurePolicy.drop())) {
            assertThat(run.emitSync(Map.of("n", "x"))).isEmpty();
            assertThat(run.emitSync(Map.of("n", "2"))).containsExactly(Map.of("v", 4.0));
            assertThat(run.metrics().orElseThrow().inputs().get(0).bad()).isEqualTo(1);
        }
    }

    @Test
    void aSinkOnTheClocksThreadCanAskForTheMetrics() throws Exception {
        CountDownLatch fired = new CountDownLatch(20);
        QueryRun run =
                Query.parse("SELECT count(*) FROM s TumblingWindow('2ms')").start();
        run.addSink(result -> {
            if (Thread.currentThread().getName().endsWith("clock")
                    && run.metrics().isPresent()) {
                fired.countDown();
            }
        });
        CompletableFuture.runAsync(() -> {
                    try (run) {
                        while (!fired.await(4, TimeUnit.MILLISECONDS)) {
                            run.emit(Map.of());
                        }
                    } catch (InterruptedException e) {
                        throw new IllegalStateException(e);
                    }
                })
                .get(60, TimeUnit.SECONDS);
        assertThat(run.metrics().orElseThrow().rowsOut()).isGreaterThanOrEqualTo(20);
    }

    @Test
    void aJoinsOtherSideNeedNotHaveHadARow() {
        try (QueryRun run = Query.parse("CREATE TABLE d; SELECT px, city FROM s JOIN d USING (id)")
                .start()) {
            assertThat(run.emitSync(Map.of("id", 1, "px", new java.sql.Date(5))))
                    .isEmpty();
            run.emit("d", Map.of("id", 1, "city", "Oslo"));
            assertThat(run.emitSync(Map.of("id", 1, "px", new java.sql.Date(5))))
                    .containsExactly(Map.of("px", Instant.ofEpochMilli(5), "city", "Oslo"));
        }
        Inputs fromSource =
                Inputs.none().stream("s", Adapter.ofRows(Scenario.EVENT).source(List.of()));
        assertThatThrownBy(() -> Query.parse("SELECT k FROM s").start(fromSource))
                .hasMessageContaining("would have to come from emit");
    }

    @Test
    void aJoinByTimeWaitsForTheTypesOfBothSides() {
        Query query = Query.parse("SELECT px + bid AS v FROM a ASOF JOIN b ON a.ts >= b.ts WITH (TIMESTAMP='ts')");
        try (QueryRun run = query.start().addSink(results::add)) {
            run.emit("b", Map.of("ts", Instant.EPOCH, "bid", new BigDecimal("0.1")));
            run.emit(Map.of("ts", Instant.EPOCH, "px", Optional.of(new BigDecimal("0.2"))));
        }
        try (QueryRun run = Query.parse(
                        query.toString().replace("px + bid", "px").replace("ASOF", "ASOF LEFT"))
                .start()
                .addSink(results::add)) {
            run.emit(Map.of("ts", Instant.EPOCH, "px", 1));
        }
        assertThat(results).containsExactly(Map.of("v", new BigDecimal("0.300000000")), Map.of("v", 1.0));
    }

    @Test
    void aBareNameInAJoinIsTheStreamsThoughItsFirstRowLacksIt() {
        try (QueryRun run = Query.parse("CREATE TABLE m; SELECT temp, m.site FROM s JOIN m ON id = m.id")
                .start()
                .addSink(results::add)) {
            run.emit("m", Map.of("id", "a", "site", "A"));
            run.emit("m", Map.of("id", "b", "site", "B"));
            List.of(Map.of("x", 1), Map.of("id", "a", "temp", 2), Map.of("id", "z", "temp", 3))
                    .forEach(run::emit);
        }
        assertThat(results).containsExactly(Map.of("temp", 2L, "site", "A"));
    }
}
