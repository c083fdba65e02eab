package io.millrace.connectors.jdbc;

import static io.millrace.connectors.jdbc.internal.JdbcDatabase.at;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.millrace.connectors.jdbc.internal.TableDestination;
import io.millrace.connectors.jdbc.internal.TableName;
import io.millrace.engine.ClientSettings;
import io.millrace.engine.Destination;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Publisher;
import io.millrace.engine.UnavailableException;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.testservers.Database;
import io.millrace.testservers.Servers;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JdbcOutputTest extends WithDatabase {
    private static final Schema N = Schema.builder().int64("n").build();
    private static final Schema PAIR = Schema.builder().string("k").float64("v").build();
    private static final String TALLY = "SELECT count(*), count(DISTINCT n), max(n) FROM t";

    @Test
    void aMissingTableIsMadeWithAColumnForEveryType() throws Exception {
        Schema every = Schema.builder()
                .bool("ok")
                .int64("big")
                .float64("real")
                .decimal("price", 30, 4)
                .timestamp("start")
                .string("text")
                .bytes("raw")
                .json("doc")
                .build();
        write(
                into("t"),
                every,
                true,
                Long.MIN_VALUE,
                Double.NaN,
                new BigDecimal("-12345678901234567890.5"),
                Instant.parse("1969-12-31T23:59:59.999999999Z"),
                "z\u00f6e'); --",
                new byte[] {0, -1},
                "{\"a\":[1]}");
        write(into("t"), every, new Object[8]);
        assertThat(database.lines("SELECT * FROM t"))
                .containsExactly(
                        "t|-9223372036854775808|NaN|-12345678901234567890.5000|1969-12-31 23:59:59.999999+00|z\u00f6e'); --|\\x00ff|{\"a\": [1]}",
                        "null|null|null|null|null|null|null|null");
        assertThat(
                        database.lines(
                                "SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 't'::regclass AND attnum > 0 ORDER BY attnum"))
                .containsExactly(
                        "boolean",
                        "bigint",
                        "double precision",
                        "numeric(30,4)",
                        "timestamp(6) with time zone",
                        "text",
                        "bytea",
                        "jsonb");
    }

    @Test
    void namesAreNeverSql() throws Exception {
        Schema odd = Schema.builder()
                .string("a\"); DROP TABLE x; --")
                .int64("count(*) ?")
                .int64("order")
                .build();
        database.execute(
                "CREATE SCHEMA IF NOT EXISTS \"my.schema\"; CREATE TABLE \"my.schema\".\"tx\"\"%\" (other int)");
        JdbcOutput output = into("\"my.schema\".t_\"%").key("a\"); DROP TABLE x; --", "order");
        write(output, odd, "k", 1, 1);
        write(output, odd, "k", 2, 1);
        assertThat(database.lines("SELECT * FROM \"my.schema\".\"t_\"\"%\"")).containsExactly("k|2|1");
        assertThatThrownBy(() -> write(into("\u00e9".repeat(32)), N)).hasMessageContaining("limit of 63 bytes");
    }

    @Test
    void anUpsertKeepsEachKeysLastRow() throws Exception {
        write(
                into("t").key("k"),
                PAIR,
                IntStream.range(0, 6000)
                        .mapToObj(i -> i % 2 == 0 ? "k" + i % 3 : (Object) i)
                        .toArray());
        write(into("T").key("K"), PAIR, "k1", 0.5, "k3", null);
        assertThat(database.lines("SELECT * FROM t ORDER BY k"))
                .containsExactly("k0|5995", "k1|0.5", "k2|5997", "k3|null");
        write(into("u").key("n"), N, 1, 1, 2);
        assertThat(database.lines("SELECT * FROM u")).containsExactly("1", "2");
        assertThatThrownBy(() -> write(into("t").key("k"), PAIR, null, 1)).hasMessageContaining("its key 'k' is NULL");
    }

    @Test
    void aTableOfTheUsersOwnMayHaveOtherTypesAndMoreColumns() throws Exception {
        database.execute(
                "CREATE TYPE side AS ENUM ('buy'); CREATE DOMAIN shares AS int; CREATE TABLE t (id serial, seen date NOT NULL DEFAULT '2020-01-01', "
                        + "volume shares, vwap numeric(8, 2), at timestamp, said timestamptz, side side, ref uuid, day date, exact numeric)");
        Schema schema = Schema.builder()
                .float64("Volume")
                .float64("vwap")
                .timestamp("at")
                .string("said")
                .string("side")
                .string("ref")
                .timestamp("day")
                .decimal("exact", 9)
                .build();
        Instant midnight = Instant.parse("2025-03-03T00:00:00Z");
        String uuid = "00000000-0000-0000-0000-000000000001";
        write(
                into("t"),
                schema,
                300,
                1 / 3.0,
                midnight,
                "2025-03-03 14:30",
                "buy",
                uuid,
                midnight,
                new BigDecimal("1e-9"));
        assertThat(database.lines("SELECT * FROM t"))
                .containsExactly("1|2020-01-01|300|0.33|2025-03-03 00:00:00|2025-03-03 14:30:00+00|buy|" + uuid
                        + "|2025-03-03|0.000000001");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "k text PRIMARY KEY, prices numeric | it has no column 'price' (but 'prices')",
                "k int PRIMARY KEY, price numeric | its column 'k' is int4, which can't hold a STRING",
                "k text PRIMARY KEY, price numeric(18, 2) | is numeric(18, 2), which can't hold a DECIMAL(18, 4)",
                "k text PRIMARY KEY, price bigint | is int8, which can't hold a DECIMAL(18, 4)",
                "k text PRIMARY KEY, price numeric, who text NOT NULL | its column 'who' needs a value",
                "k text PRIMARY KEY, price numeric GENERATED ALWAYS AS (1) STORED | is generated",
                "k text PRIMARY KEY, price cents | is cents, a domain over numeric(9, 2), which can't hold a DECIMAL(18, 4)",
                "k text, price numeric, UNIQUE (k, price) | no primary key or unique index on just (k)"
            })
    void aTableThatDoesNotFitIsRefusedAtTheStart(String columns, String reason) throws Exception {
        database.execute("CREATE DOMAIN cents AS numeric(9, 2); CREATE TABLE t (" + columns + ")");
        Schema schema = Schema.builder().string("k").decimal("price", 4).build();
        assertThatThrownBy(() -> start(into("t").key("k"), schema, JobOptions.inline()))
                .hasMessageContaining(reason);
    }

    @Test
    void aValueThatWouldBeRoundedOrBreaksAConstraintNamesItsRow() throws Exception {
        database.execute(
                "CREATE TABLE t (k varchar(2), v int CHECK (v > 0)); CREATE TABLE u (n real, at timestamptz(3))");
        assertThatThrownBy(() -> write(into("t"), PAIR, "a", 1, "b", 2.5))
                .hasMessageContaining(
                        "at sequence 2: the table t won't take the row: its column 'v' is int4, which can't hold 2.5 exactly");
        assertThatThrownBy(() -> write(into("t"), PAIR, "c", 3, "d", 4, "e", -5))
                .hasMessageContainingAll("at sequence 3", "violates check constraint")
                .hasMessageNotContaining("INSERT INTO");
        assertThatThrownBy(() -> write(into("t"), PAIR, "long", 1)).hasMessageContaining("too long");
        assertThatThrownBy(() -> write(into("u"), N, 16_777_217)).hasMessageContaining("can't hold 16777217 exactly");
        Schema time = Schema.builder().timestamp("at").build();
        assertThatThrownBy(() -> write(into("u"), time, Instant.ofEpochMilli(1), Instant.ofEpochSecond(0, 999_999_000)))
                .hasMessageContainingAll("at sequence 2", "can't hold 1970-01-01T00:00:00.999999Z exactly");
        assertThat(database.lines("SELECT k FROM t")).containsExactly("a", "c", "d");
    }

    @Test
    void textKeepsItsOffsetAndItsTimeOfDayOrIsRefused() throws Exception {
        database.execute("CREATE TABLE t (at timestamp); CREATE TABLE u (at date)");
        Schema text = Schema.builder().string("at").build();
        write(into("t"), text, "2025-01-01T10:00:00+02:00");
        assertThatThrownBy(() -> write(into("u"), text, "2025-01-01", "2025-01-01T23:30:00-05:00"))
                .hasMessageContaining("at sequence 2");
        assertThat(database.lines("SELECT * FROM t, u")).containsExactly("2025-01-01 08:00:00|2025-01-01");
    }

    @Test
    void aTableIsFoundAlongTheSearchPathAndTheDatabaseHasTheLastWordOnIt() throws Exception {
        database.execute(
                "CREATE SCHEMA IF NOT EXISTS app; CREATE TABLE t (n int); CREATE TABLE u (n int GENERATED ALWAYS AS IDENTITY)");
        write(into("t").settings(ClientSettings.none().with("currentSchema", "app,public")), N, 1);
        assertThat(database.lines("SELECT * FROM public.t")).containsExactly("1");
        assertThatThrownBy(() -> start(into("u"), N, JobOptions.inline())).hasMessageContaining("identity column");
    }

    @Test
    void aPositionCommitsWithItsRowsAndAStaleWriterCannot() throws Exception {
        Destination first = destination();
        Destination second = destination();
        assertThat(first.connect(N, "w")).isNull();
        first.write(List.of(row(1)), "one");
        assertThat(second.connect(N, "w")).isEqualTo("one");
        second.write(List.of(row(2)), "two");
        assertThatThrownBy(() -> first.write(List.of(row(2)), "two")).isInstanceOf(UnavailableException.class);
        first.disconnect();
        second.disconnect();
        assertThat(database.lines("SELECT * FROM t")).containsExactly("1", "2");
        assertThat(database.lines("SELECT * FROM millrace_positions")).containsExactly("w|t|two");

        database.execute("DROP TABLE t");
        assertThat(first.connect(N, "w")).isNull();
        first.disconnect();
    }

    @Test
    void jobsThatStartTogetherMakeTheirTablesOnce(@TempDir Path folder) throws Exception {
        IntStream.range(0, 4)
                .mapToObj(i -> CompletableFuture.runAsync(
                        () -> start(into("t"), N, JobOptions.inline().journal(folder.resolve("j" + i)))
                                .close(),
                        work -> new Thread(work).start()))
                .toList()
                .forEach(CompletableFuture::join);
        assertThat(database.lines("SELECT count(*) FROM millrace_positions")).containsExactly("4");
    }

    @Test
    @Tag("slow")
    void aDatabaseThatGoesAwayIsWaitedForOrFailsTheJobAndNothingIsLostOrRepeated(@TempDir Path folder)
            throws Exception {
        JobOptions options = JobOptions.inline().journal(folder.resolve("journal"));
        try (Job job = start(into("t"), N, options)) {
            feed(job, 50_000);
            database.kill();
            feed(job, 60_000);
            Servers.await("it has tried again", () -> job.metrics().step("out").retries() > 1);
            database.restart();
        }
        assertThat(database.lines(TALLY)).containsExactly("60000|60000|60000");

        Job hasty = start(into("t"), N, options.retryFor(Duration.ofMillis(200)));
        database.kill();
        feed(hasty, 60_001);
        assertThatThrownBy(hasty::awaitEnd)
                .hasMessageContainingAll(database.url(), "refused", "It has been unavailable for");
        assertThatThrownBy(() -> start(into("t"), N, options)).hasMessageContaining("refused");
        database.restart();
        start(into("t"), N, options).close();
        assertThat(database.lines(TALLY)).containsExactly("60001|60001|60001");
    }

    @Test
    void aPasswordInTheAddressWorksAndIsNeverShown() throws Exception {
        String login = "?user=ann&password=";
        write(JdbcOutput.of(database.url() + login + Database.PASSWORD.replace("&", "%26"), "t"), N, 1);
        assertThat(database.lines("SELECT * FROM t")).containsExactly("1");
        for (String url : List.of(
                database.url() + login + "hunter2",
                database.url() + login + "hunter2%",
                database.url().replace("//", "//ann:hunter2@"),
                database.url() + login.replace('?', '&') + "hunter2",
                "jdbc:postgresql://127.0.0.1:none/db" + login + "hunter2",
                "jdbc:unheard-of://127.0.0.1/db;password=hunter2")) {
            StringWriter trace = new StringWriter();
            catchThrowable(() -> write(JdbcOutput.of(url, "t"), N)).printStackTrace(new PrintWriter(trace));
            assertThat(trace.toString()).doesNotContain("hunter2").containsAnyOf("authentication failed", "address");
        }
    }

    @Test
    void anUpdateChangesWhatItsKeyFindsAndCountsTheRest() throws Exception {
        database.execute(
                "CREATE TABLE t (k text, v int, owner text NOT NULL); INSERT INTO t VALUES ('a', 1, 'x'), ('a', 1, 'y'), ('b', 2, 'z')");
        TableDestination updates = updating("t", "v");
        List<String> warnings = new ArrayList<>();
        Logger log = Logger.getLogger("io.millrace.connectors.jdbc");
        log.setFilter(warning -> !warnings.add(warning.getMessage()));
        try {
            updates.connect(PAIR, null);
            updates.write(List.of(pair("old", 1), pair("none", 7), pair("new", 1), pair("none", 7)), null);
            updates.write(List.of(pair("none", 8)), null);
            assertThat(warnings).hasSize(1);
        } finally {
            updates.disconnect();
            log.setFilter(null);
        }

        assertThat(database.lines("SELECT * FROM t ORDER BY owner")).containsExactly("new|1|x", "new|1|y", "b|2|z");
        assertThat(updates.unmatchedRows()).isEqualTo(3);
        assertThat(warnings)
                .satisfiesExactly(
                        first -> assertThat(first).contains("nothing to update for 2 rows"),
                        last -> assertThat(last).contains("nothing to update for 3 rows"));
    }

    @Test
    void anUpdateNeedsItsTableAKeyAndSomethingToSet() {
        Map.of(
                        updating("t", "k"),
                        "there is no table public.t",
                        updating("t"),
                        "with no key",
                        updating("t", "k", "v"),
                        "every field is in the key")
                .forEach((updates, reason) -> {
                    assertThatThrownBy(() -> updates.connect(PAIR, null)).hasMessageContaining(reason);
                    updates.disconnect();
                });
    }

    @Test
    void aPingNamesTheProductOrTheCauseAndNoSecret() throws Exception {
        assertThat(at(database.url()).with(LOGIN).ping()).matches("PostgreSQL \\d+.*");
        assertThat(at("jdbc:h2:mem:pinged").ping()).startsWith("H2 ");
        assertThatThrownBy(() -> at(database.url())
                        .with(LOGIN.with("password", "hunter2"))
                        .ping())
                .isInstanceOf(IOException.class)
                .hasMessageContaining("password authentication failed")
                .hasMessageNotContaining("hunter2");
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
            assertThatThrownBy(() -> at("jdbc:postgresql://127.0.0.1:" + silent.getLocalPort()
                                    + "/db?sslmode=disable&user=ann&password=hunter2")
                            .ping(Duration.ofMillis(100)))
                    .hasMessageContaining("gave no answer within 100 ms")
                    .hasMessageNotContaining("hunter2");
        }
    }

    @Test
    void anotherDatabaseGetsStandardSql(@TempDir Path folder) throws Exception {
        String url = "jdbc:h2:mem:other";
        try (Connection keeper = DriverManager.getConnection(url)) {
            JdbcOutput output = JdbcOutput.of(url, "t").key("n");
            for (int last : new int[] {3, 5}) {
                try (Job job = start(output, N, JobOptions.inline().journal(folder))) {
                    feed(job, last);
                }
            }
            write(JdbcOutput.of(url, "u").key("k"), PAIR, "a", 1);
            write(JdbcOutput.of(url, "u").key("k"), PAIR, "a", 2, "b", 30);
            ResultSet sums = keeper.createStatement()
                    .executeQuery("SELECT (SELECT sum(\"n\") FROM \"t\"), sum(\"v\") FROM \"u\"");
            sums.next();
            assertThat(List.of(sums.getInt(1), sums.getInt(2))).containsExactly(15, 32);
        }
    }

    private TableDestination updating(String table, String... key) {
        return new TableDestination(at(database.url()).with(LOGIN), TableName.parse(table), List.of(key), true);
    }

    private static Row pair(String k, double v) {
        return FlatRow.allocate(PAIR, FlatRow.MAX_BYTES)
                .set(PAIR.stringField("k"), k)
                .set(PAIR.doubleField("v"), v);
    }

    private Destination destination() {
        return new TableDestination(
                io.millrace.connectors.jdbc.internal.JdbcDatabase.at(database.url())
                        .with(LOGIN),
                TableName.parse("t"),
                List.of());
    }

    private static Row row(long n) {
        return N.newRow().set(N.longField("n"), n);
    }

    private static void feed(Job job, long last) {
        Publisher publisher = job.publisher("in");
        for (long n = publisher.lastPosition().orElse(0) + 1; n <= last; n++) {
            publisher.row().set(N.longField("n"), n);
            publisher.publish(n);
        }
    }
}
