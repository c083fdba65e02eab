package io.millrace.connectors.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.ClientSettings;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.row.Schema;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class PostgresInputTest extends WithCapturedTable {

    @Test
    void givesTheSnapshotAndThenEachChange() throws Exception {
        try (Job job = start(table("t"), JobOptions.staged())) {
            assertThat(take(2)).containsExactly("1|a|insert", "2|b|insert");
            database.execute(
                    "INSERT INTO t VALUES (3, NULL); UPDATE t SET v = 'x' WHERE id = 1; DELETE FROM t WHERE id = 2; UPDATE t SET id = 4 WHERE id = 3");
            assertThat(take(5))
                    .startsWith("3|null|insert", "1|x|update", "2|b|delete")
                    .contains("3|null|delete", "4|null|insert")
                    .hasSize(5);
            database.execute("TRUNCATE t");
            assertThat(take(2)).containsExactlyInAnyOrder("1|x|delete", "4|null|delete");
        }
        awaitIdleSlots();
        assertThat(leftovers()).isEmpty();
    }

    @Test
    void theSnapshotAndTheStreamGiveTheSameExactValues() throws Exception {
        database.execute("""
                CREATE TYPE mood AS ENUM ('ok'); CREATE DOMAIN price AS numeric(10, 2); CREATE DOMAIN fee AS price;
                CREATE TABLE kinds (id bigint PRIMARY KEY, yes boolean, f real, d float8, nan float8, fee fee, any_number numeric,
                    day date, at timestamp, zoned timestamptz, bytes bytea, padded char(4), words text, doc jsonb, mood mood, list int[],
                    span interval, twice bigint GENERATED ALWAYS AS (id / 2) STORED, forever date);
                ALTER ROLE ann SET bytea_output = escape; ALTER ROLE ann SET IntervalStyle = iso_8601;
                ALTER ROLE ann SET DateStyle = 'German'; ALTER ROLE ann SET extra_float_digits = -3""");
        String insert = """
                INSERT INTO kinds VALUES (%s, true, 0.5, 0.1::float8 + 0.2, 'NaN', -0.05, 12345678901234567890.5, '1969-12-31',
                    '2026-01-02 03:04:05.06', '2026-01-02 03:04:05.123456+05:30', '\\x00ff5c', 'é', E'a\\tb\\n\\\\N', '{"a": 1}', 'ok', '{1,2}',
                    '1 day', DEFAULT, '9999-12-31')""";
        String values =
                "|true|0.5|0.30000000000000004|NaN|-0.05|12345678901234567890.500000000000000000|1969-12-31T00:00:00Z|2026-01-02T03:04:05.060Z"
                        + "|2026-01-01T21:34:05.123456Z|00ff5c|é|a\tb\n\\N|{\"a\": 1}|ok|{1,2}|1 day|null|insert";
        try {
            database.execute(insert.formatted(Long.MIN_VALUE));
            start(table("kinds").ignoring("forever"), JobOptions.staged());
            assertThat(take(1)).containsExactly(Long.MIN_VALUE + values);
            database.execute(insert.formatted(-7));
            assertThat(take(1)).containsExactly(-7 + values);
        } finally {
            database.execute("ALTER ROLE ann RESET ALL");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "date, infinity",
        "date, 9999-12-31",
        "date, 0044-03-15 BC",
        "timestamp, 12026-01-02 00:00:00",
        "numeric, NaN",
        "numeric, 0.0000000000000000001"
    })
    void aValueThatDoesNotFitIsABadRowAndCanBeDeclaredText(String type, String value) throws Exception {
        database.execute(
                "CREATE TABLE odd (id int PRIMARY KEY, x " + type + "); INSERT INTO odd VALUES (7, '" + value + "')");
        assertThatThrownBy(start(table("odd").stopAtEnd(), JobOptions.staged())::awaitEnd)
                .hasMessageContainingAll("id = 7", "'x'", "can't hold " + value, "PostgresInput.schema(x STRING)");
        start(table("odd").stopAtEnd().schema(Schema.builder().string("x").build()), JobOptions.staged())
                .awaitEnd();
        assertThat(seen).containsExactly("7|" + value + "|insert");
    }

    @ParameterizedTest
    @ValueSource(strings = {"DEFAULT", "FULL"})
    void keepsLargeValuesAndKeysThatAnUpdateLeavesOut(String identity) throws Exception {
        String key = "k".repeat(2500);
        String text = "x".repeat(9000);
        database.execute(
                "CREATE TABLE big (k text, part int, n int, body text, PRIMARY KEY (k, part)); ALTER TABLE big REPLICA IDENTITY "
                        + identity
                        + ", ALTER k SET STORAGE EXTERNAL, ALTER body SET STORAGE EXTERNAL; INSERT INTO big VALUES ('"
                        + key + "', 1, 1, '" + text + "')");
        start(table("big").asLog(), JobOptions.staged());
        take(1);
        database.execute("UPDATE big SET n = 2; UPDATE big SET part = 2; DELETE FROM big");
        assertThat(take(4))
                .map(line -> line.replace(key, "KEY").replace(text, "TEXT"))
                .containsExactly(
                        "KEY|1|2|TEXT|update", "KEY|1|2|TEXT|delete", "KEY|2|2|TEXT|update", "KEY|2|2|TEXT|delete");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "CREATE TABLE u (id int) | ADD PRIMARY KEY",
                "CREATE TABLE u (id int); ALTER TABLE u REPLICA IDENTITY FULL | ADD PRIMARY KEY",
                "CREATE TABLE u (id int PRIMARY KEY); ALTER TABLE u REPLICA IDENTITY NOTHING | REPLICA IDENTITY DEFAULT",
                "CREATE TABLE u (id int PRIMARY KEY DEFERRABLE) | deferrable",
                "CREATE UNLOGGED TABLE u (id int PRIMARY KEY) | SET LOGGED",
                "CREATE VIEW u AS SELECT 1 | view",
                "CREATE TABLE u (id int PRIMARY KEY); CREATE TABLE child () INHERITS (u) | child inherits",
                "CREATE TABLE u (n int, id int GENERATED ALWAYS AS (n) STORED PRIMARY KEY) | generated",
                "CREATE TABLE u (id int PRIMARY KEY) PARTITION BY LIST (id); CREATE TABLE p PARTITION OF u DEFAULT; ALTER TABLE p REPLICA IDENTITY NOTHING | its partition p",
                "SELECT 1 | no such table"
            })
    void refusesATableWithNoUsableKeyBeforeItIsPublished(String sql, String reason) throws Exception {
        database.execute(sql);
        assertThatThrownBy(table("u")::open).hasMessageContaining(reason);
        assertThat(leftovers()).isEmpty();
    }

    @Test
    void namesEveryMissingPrivilegeAndItsAdviceWorks() throws Exception {
        database.execute("CREATE ROLE bob LOGIN PASSWORD 'secret'; GRANT USAGE ON SCHEMA public TO bob");
        PostgresInput input = table("T").settings(ClientSettings.of(Map.of("user", "bob", "password", "secret")));
        String[] fixes = {
            "GRANT SELECT ON public.t TO bob",
            "ALTER ROLE bob REPLICATION",
            "CREATE PUBLICATION \"millrace\" FOR TABLE ONLY public.t"
        };
        assertThatThrownBy(input::open).hasMessageContainingAll(fixes);
        database.execute(String.join(";", fixes));
        runOnce(input.publication("millrace"));
        assertThat(input.release(journal)).singleElement().asString().startsWith("the replication slot millrace_t_");
        assertThat(leftovers()).containsExactly("publication");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "FOR TABLE t WITH (publish = 'insert') | all four",
                "FOR TABLE t WHERE (id > 1) | row filter",
                "FOR TABLE t (id) | column 'v'",
                "WITH (publish = 'insert') | lacks it"
            })
    void refusesAPublicationThatLeavesChangesOut(String definition, String reason) throws Exception {
        database.execute("CREATE PUBLICATION p " + definition);
        assertThatThrownBy(table("t").publication("p")::open).hasMessageContaining(reason);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"ann:sesame@host/db/t", "host/db/t?password=sesame", "host/sesame", "ann:sesame/x@host/db/t"})
    void aBadAddressIsNotQuoted(String address) {
        assertThatThrownBy(() -> PostgresInput.of("postgres-cdc://" + address))
                .hasMessageContaining("address")
                .hasMessageNotContaining("sesame");
    }
}
