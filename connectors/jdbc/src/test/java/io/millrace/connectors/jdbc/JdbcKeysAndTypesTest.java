package io.millrace.connectors.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.millrace.connectors.jdbc.internal.JdbcDatabase;
import io.millrace.connectors.jdbc.internal.TableDestination;
import io.millrace.connectors.jdbc.internal.TableName;
import io.millrace.engine.Changes;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.JournalOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.engine.Sink;
import io.millrace.row.FieldType;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What PostgreSQL would round, cut or merge in silence, and a table's changes. */
class JdbcKeysAndTypesTest extends WithDatabase {
    private static final Schema PAIR = Schema.builder().string("k").int64("v").build();
    private static final Schema CHANGES = Changes.tableOf(PAIR);
    private static final String DOMAINS = """
            CREATE DOMAIN second AS timestamptz(0); CREATE DOMAIN tick AS second; CREATE DOMAIN wall AS timestamp(3);
            CREATE DOMAIN cents AS numeric(9, 2); CREATE DOMAIN price AS cents; CREATE DOMAIN code AS varchar(2);
            CREATE DOMAIN single AS real; CREATE DOMAIN count AS int; CREATE DOMAIN shares AS count;
            CREATE TYPE side AS ENUM ('buy', 'sell'); CREATE DOMAIN way AS side;
            """;

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "second | TIMESTAMP | 2025-01-01T00:00:01Z | 2025-01-01 00:00:01+00 | 2025-01-01T00:00:00.6Z",
                "tick | STRING | 2025-01-01T02:00:01+02:00 | 2025-01-01 00:00:01+00 | 2025-01-01 00:00:00.6",
                "wall | TIMESTAMP | 2025-01-01T00:00:00.001Z | 2025-01-01 00:00:00.001 | 2025-01-01T00:00:00.0011Z",
                "shares | DOUBLE | 3 | 3 | 2.5",
                "shares | NUMBER | 3.00 | 3 | 2.5",
                "single | BIGINT | 16777216 | 1.6777216e+07 | 16777217",
                "float8 | NUMBER | 0.1 | 0.1 | 9007199254740993",
                "code | STRING | \"a \" | \"a \" | \"ab \"",
                "name | STRING | a | a | 0123456789012345678901234567890123456789012345678901234567890123",
                "\"\"\"char\"\"\" | STRING | a | a | ab",
                "money | STRING | 1.50 | $1.50 | 1.505",
                "time(0) | STRING | 10:00:01 | 10:00:01 | 10:00:00.6",
                "time | STRING | 10:00:00.000001 | 10:00:00.000001 | 10:00:00.0000001",
                "time | STRING | 10:00Z | 10:00:00 | 10:00+02",
                "interval day | STRING | 2 days | 2 days | 2 days 03:00",
                "price[] | STRING | {1.5} | {1.50} | {1.505}",
                "tick[] | STRING | {infinity} | {infinity} | {2025-01-01T00:00:00.6}",
                "date[] | STRING | {2025-01-01} | {2025-01-01} | {2025-01-01T10:00}",
                "daterange | STRING | [2025-01-01 00:00,) | [2025-01-01,) | [2025-01-01 00:30,)",
                "date | STRING | 9999-12-31 | 9999-12-31 | 9999-12-31 23:59:59",
                "timestamp | STRING | 9999-12-31T23:00:00-02:00 | 10000-01-01 01:00:00 | 9999-02-30"
            })
    void aValueIsKeptAsItIsOrRefused(String column, String type, String fit, String kept, String unfit)
            throws Exception {
        database.execute(DOMAINS + "CREATE TABLE t (v " + column + ")");
        assertThatThrownBy(() -> write(into("t"), schemaOf(type), valueOf(type, fit), valueOf(type, unfit)))
                .hasMessageContainingAll("at sequence 2", "its column 'v' is");
        assertThat(database.lines("SELECT v::text FROM t")).containsExactly(kept);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "timestamptz | TIMESTAMP | 2025-01-01T00:00:00.000001Z | 2025-01-01T00:00:00.000001001Z",
                "timestamp | STRING | 2025-01-01 00:00:00 | 2025-01-01 00:00:00.000000001",
                "price | DOUBLE | 0.33 | 0.331",
                "price | NUMBER | 0.33 | 0.331",
                "single | DOUBLE | 0.1 | 0.1000000001",
                "float8 | NUMBER | 1e10 | 10000000000.00000001",
                "char(3) | STRING | a | \"a \""
            })
    void aKeyThatWouldBeAnotherIsRefused(String column, String type, String first, String second) throws Exception {
        database.execute(DOMAINS + "CREATE TABLE t (v " + column + " PRIMARY KEY)");
        assertThatThrownBy(() -> write(into("t").key("v"), schemaOf(type), valueOf(type, first), valueOf(type, second)))
                .hasMessageContainingAll("at sequence 2", "keys");
        assertThat(database.lines("SELECT count(*) FROM t")).containsExactly("1");
    }

    @Test
    void aNumberHasAllItsDigitsInANewColumnAndIsRoundedByPlaces() throws Exception {
        Object[] values = Stream.of("9007199254740993", "-0.125", "1200")
                .map(BigDecimal::new)
                .toArray();
        write(into("t"), schemaOf("NUMBER"), values);
        assertThat(database.lines("SELECT v, pg_typeof(v) FROM t"))
                .containsExactly("9007199254740993|numeric", "-0.125|numeric", "1200|numeric");
        database.execute("CREATE TABLE u (v numeric(20, 2))");
        write(into("u"), schemaOf("NUMBER"), values);
        assertThat(database.lines("SELECT v FROM u")).containsExactly("9007199254740993.00", "-0.13", "1200.00");
    }

    @Test
    void aColumnOfHundredsTakesNoOtherNumber() throws Exception {
        assumeTrue(
                Integer.parseInt(database.lines("SHOW server_version_num").get(0)) >= 150_000,
                "a negative scale needs PostgreSQL 15");
        database.execute("CREATE TABLE t (v numeric(5, -2))");
        assertThatThrownBy(() -> write(into("t"), schemaOf("BIGINT"), 1200, 1234))
                .hasMessageContaining("can't hold 1234 exactly");
        assertThat(database.lines("SELECT v FROM t")).containsExactly("1200");
    }

    @Test
    void aDomainsDefaultAndItsNotNullCount() throws Exception {
        database.execute(
                "CREATE DOMAIN needed AS int NOT NULL; CREATE DOMAIN filled AS needed DEFAULT 7; CREATE DOMAIN wanted AS needed;"
                        + "CREATE TABLE t (v int, other filled NOT NULL); CREATE TABLE u (v int, other wanted)");
        write(into("t"), schemaOf("BIGINT"), 1);
        assertThat(database.lines("SELECT * FROM t")).containsExactly("1|7");
        assertThatThrownBy(() -> write(into("u"), schemaOf("BIGINT"))).hasMessageContaining("'other' needs a value");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "ALTER TABLE t ADD PRIMARY KEY (k) INCLUDE (v) |",
                "CREATE UNIQUE INDEX i ON t (k COLLATE ucs_basic text_pattern_ops DESC) |",
                "ALTER TABLE t ADD UNIQUE (k), ADD UNIQUE (v) DEFERRABLE |",
                "CREATE UNIQUE INDEX i ON t (v) INCLUDE (k) | no primary key or unique index on just (k)",
                "CREATE UNIQUE INDEX i ON t (k) WHERE v > 0 | 'i' covers only some rows",
                "CREATE UNIQUE INDEX i ON t (k, abs(v)) | 'i' is on an expression",
                "ALTER TABLE t ADD PRIMARY KEY (k) DEFERRABLE | 't_pkey' is deferrable",
                "ALTER TABLE t ADD PRIMARY KEY (k), ADD CONSTRAINT z UNIQUE (k) DEFERRABLE | 'z' is deferrable"
            })
    void anUpsertStartsJustWherePostgresCanDoIt(String index, @Nullable String refusal) throws Exception {
        database.execute("CREATE TABLE t (k text, v int);" + index);
        String upsert = "INSERT INTO t VALUES ('a', 1) ON CONFLICT (k) DO UPDATE SET v = 1";
        if (refusal == null) {
            database.execute(upsert);
            write(into("t").key("k"), PAIR, "a", 2);
            assertThat(database.lines("SELECT * FROM t")).containsExactly("a|2");
        } else {
            assertThatThrownBy(() -> database.execute(upsert)).hasMessageContaining("ON CONFLICT");
            assertThatThrownBy(() -> start(into("t").key("k"), PAIR, JobOptions.inline()))
                    .hasMessageContaining(refusal);
        }
    }

    @Test
    void distantTimesAreMirroredAsText() throws Exception {
        database.execute(
                "CREATE TABLE a (day date, wall timestamp, at timestamptz); CREATE TABLE b (LIKE a);"
                        + "INSERT INTO a SELECT t::date, t::timestamp, t::timestamptz FROM unnest(ARRAY['9999-12-31 23:59:59.999999', 'infinity', '-infinity',"
                        + "'0044-03-15 12:00 BC', '0001-02-29 BC', '4714-11-25 BC', '1582-10-10', '0001-01-01', '294276-12-31', '2025-03-03 14:30:00.5', NULL]) t");
        Pipeline mirror = Pipeline.named("mirror");
        Schema text = Schema.builder().string("day").string("wall").string("at").build();
        mirror.input(
                        "a",
                        JdbcLookup.of(database.url(), "SELECT * FROM a")
                                .settings(LOGIN)
                                .schema(text)
                                .open())
                .to("b", into("b").sink());
        try (Job job = mirror.start(JobOptions.staged())) {
            job.awaitEnd();
        }
        assertThat(database.lines("SELECT * FROM b")).hasSize(11).isEqualTo(database.lines("SELECT * FROM a"));
    }

    @Test
    void randomChangesEndAsTheyDoInAMap(@TempDir Path folder) throws Exception {
        String other = "jdbc:h2:mem:changes";
        Map<String, Long> expected = new TreeMap<>();
        List<Object> changes = new ArrayList<>();
        Random random = new Random(1);
        for (long n = 0; n < 1500; n++) {
            String key = "k" + random.nextInt(400);
            // The middle has a long run of upserts.
            Long value = n / 500 != 1 && random.nextInt(3) == 0 ? null : (Long) n;
            expected.compute(key, (unused, earlier) -> value);
            Collections.addAll(changes, key, value);
        }
        try (Connection keeper = DriverManager.getConnection(other)) {
            change(into("t").key("k").sink(), JobOptions.inline().journal(folder.resolve("a")), changes.toArray());
            change(
                    JdbcOutput.of(other, "t").key("k").sink(),
                    JobOptions.inline().journal(folder.resolve("b")),
                    changes.toArray());
            try (Connection postgres = database.connect()) {
                for (Connection connection : List.of(postgres, keeper)) {
                    Map<String, Long> found = new TreeMap<>();
                    for (ResultSet rows = connection.createStatement().executeQuery("SELECT * FROM \"t\"");
                            rows.next(); ) {
                        found.put(rows.getString(1), rows.getLong(2));
                    }
                    assertThat(found).isEqualTo(expected);
                }
            }
        }
    }

    @Test
    void aDeleteComesInItsPlaceAmongTheUpserts() throws Exception {
        database.execute(
                "CREATE TABLE t (k text PRIMARY KEY, v int, seen serial); CREATE TABLE log (n serial, what text);"
                        + "CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN INSERT INTO log (what) VALUES (TG_OP || coalesce(NEW.k, OLD.k)); RETURN NULL; END$$;"
                        + "CREATE TRIGGER note AFTER INSERT OR UPDATE OR DELETE ON t FOR EACH ROW EXECUTE FUNCTION note()");
        change(into("t").key("k").sink(), JobOptions.staged(), "a", 1, "b", 2, "a", null, "a", 3, "b", null);
        assertThat(database.lines("SELECT what FROM log ORDER BY n"))
                .containsExactly("INSERTa", "INSERTb", "DELETEa", "INSERTa", "DELETEb");
    }

    @Test
    void aDeleteTakesNoRowFromATableThatIsOnlyUpdated() throws Exception {
        database.execute(
                DOMAINS + "CREATE TABLE t (k way, v int); INSERT INTO t VALUES ('buy', 0), ('buy', 0), ('sell', 0)");
        TableDestination updates = new TableDestination(
                JdbcDatabase.at(database.url()).with(LOGIN), TableName.parse("t"), List.of("k"), true);
        change(
                Sink.committingTo(updates),
                JobOptions.staged(),
                "buy",
                1,
                "buy",
                null,
                "sell",
                2,
                "sell",
                null,
                "sell",
                3);
        assertThat(database.lines("SELECT k, coalesce(v, -1) FROM t ORDER BY k"))
                .containsExactly("buy|-1", "buy|-1", "sell|3");
        assertThat(updates.unmatchedRows()).isZero();
    }

    @Test
    void aMirrorThatStartsFromNothingNeedsAnEmptyTableOrConsent(@TempDir Path journal) throws Exception {
        JdbcOutput mirror = into("t").key("k");
        change(mirror.sink(), JobOptions.inline(), "a", 1, "b", 2);

        for (JobOptions options :
                List.of(JobOptions.inline(), JobOptions.inline().journal(journal))) {
            assertThatThrownBy(() -> change(mirror.sink(), options, "a", 3))
                    .hasMessageContainingAll("the table t has rows already", "empty it", "allowLoss");
        }
        change(
                mirror.sink(),
                JobOptions.inline().journal(JournalOptions.in(journal).allowLoss()),
                "a",
                4);
        change(mirror.sink(), JobOptions.inline().journal(journal), "c", 5);
        assertThat(database.lines("SELECT k, v FROM t ORDER BY k")).containsExactly("a|4", "b|2", "c|5");

        database.execute("DELETE FROM t");
        change(mirror.sink(), JobOptions.inline(), "a", 6);
        assertThat(database.lines("SELECT k, v FROM t")).containsExactly("a|6");
    }

    /** Keys and their values, where null deletes. */
    private static void change(Sink sink, JobOptions options, Object... pairs) {
        Pipeline pipeline = Pipeline.named("mirror");
        pipeline.input("in", CHANGES).to("out", sink);
        Changes changes = Changes.of(CHANGES).orElseThrow();
        try (Job job = pipeline.start(options)) {
            Publisher publisher = job.publisher("in");
            for (int i = 0; i < pairs.length; i += 2) {
                RowWriter row = publisher.row();
                String key = (String) pairs[i];
                if (pairs[i + 1] == null) {
                    changes.delete(row, key);
                } else {
                    changes.update(row, key)
                            .set(CHANGES.stringField("k"), key)
                            .setValue(CHANGES.field("v"), pairs[i + 1]);
                }
                publisher.publish();
            }
        }
    }

    private static Schema schemaOf(String type) {
        FieldType field = switch (type) {
            case "TIMESTAMP" -> FieldType.TIMESTAMP;
            case "BIGINT" -> FieldType.BIGINT;
            case "DOUBLE" -> FieldType.DOUBLE;
            case "NUMBER" -> FieldType.number(18, 9);
            default -> FieldType.STRING;
        };
        return Schema.builder().field("v", field).build();
    }

    private static Object valueOf(String type, String text) {
        return switch (type) {
            case "TIMESTAMP" -> Instant.parse(text);
            case "DOUBLE" -> Double.valueOf(text);
            case "STRING" -> text;
            default -> new BigDecimal(text);
        };
    }
}
