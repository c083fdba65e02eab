package io.millrace.connectors.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.connectors.jdbc.internal.JdbcDatabase;
import io.millrace.connectors.jdbc.internal.QuerySource;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Source;
import io.millrace.engine.UnavailableException;
import io.millrace.engine.UpdateOptions;
import io.millrace.row.BadRowException;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.testservers.Servers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JdbcLookupTest extends WithDatabase {
    @Test
    void everyColumnHasItsField() throws Exception {
        database.execute(
                "CREATE TABLE t (ok bool, small int2, big int8, real float4, price numeric(9, 2), any_size numeric, code char(4), "
                        + "at timestamptz, wall timestamp, day date, doc jsonb, ref uuid, tags int[]);"
                        + "INSERT INTO t VALUES (true, -1, 9007199254740993, 0.5, 1.5, 0.25, 'ab', '2025-03-03 14:30:00.000001+01', "
                        + "'2025-03-03 14:30', '2025-03-03', '{\"a\": 1}', '00000000-0000-0000-0000-000000000001', '{1,2}');"
                        + "INSERT INTO t DEFAULT VALUES");
        try (Source source = lookup("SELECT * FROM t").open()) {
            assertThat(source.schema())
                    .hasToString(
                            "ok BOOLEAN, small BIGINT, big BIGINT, real DOUBLE, price DECIMAL(9, 2), any_size DECIMAL(38, 18), code STRING, "
                                    + "at TIMESTAMP, wall TIMESTAMP, day TIMESTAMP, doc JSON, ref STRING, tags STRING");
            assertThat(read(source))
                    .containsExactly(
                            "[true, -1, 9007199254740993, 0.5, 1.50, 0.250000000000000000, ab, 2025-03-03T13:30:00.000001Z, "
                                    + "2025-03-03T14:30:00Z, 2025-03-03T00:00:00Z, {\"a\": 1}, 00000000-0000-0000-0000-000000000001, {1,2}]",
                            "[" + "null, ".repeat(12) + "null]");
        }
    }

    @Test
    void aValueThatDoesNotFitIsABadRowAndADeclaredTypeMendsIt() throws Exception {
        JdbcLookup thirds = lookup("SELECT n AS id, n / 3.0 AS third FROM generate_series(2, 3) n");
        try (Source source = thirds.open()) {
            assertThatThrownBy(() -> source.next(source.schema().newRow()))
                    .isInstanceOf(BadRowException.class)
                    .hasMessageStartingWith("row 1 of the query in " + database.url() + ": field 'third'");
            assertThat(read(source)).containsExactly("[3, 1.000000000000000000]");
        }
        assertThat(read(thirds.schema(
                                Schema.builder().string("ID").float64("third").build())
                        .open()))
                .containsExactly("[2, 0.6666666666666666]", "[3, 1.0]");
        assertThatThrownBy(thirds.schema(Schema.builder().string("di").build())::open)
                .hasMessageContaining("no column 'di'");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "date '9999-12-31'", "date 'infinity'", "date '0001-02-29 BC'", "date '5874897-12-31'",
                        "timestamp '-infinity'",
                "timestamp '294276-12-31'", "timestamptz 'infinity'", "timestamptz '0044-03-15 12:00Z BC'",
                        "numeric 'NaN'", "1e30"
            })
    void aValueBeyondItsFieldFailsOnlyAPipelineThatReadsIt(String value) throws Exception {
        String query = "SELECT 1 AS id, " + value + " AS far";
        String text = database.lines(query).get(0).substring("1|".length());
        JdbcDatabase server = JdbcDatabase.at(database.url()).with(LOGIN);
        Source unread = QuerySource.of(server, query, List.of(), "cards", "id"::equals);
        assertThat(read(unread)).containsExactly("[1, null]");
        assertThat(unread.describe(unread.position())).startsWith("row 1 of");
        assertThat(QuerySource.of(server, query, List.of(), "cards", "id"::equals)
                        .resumeAfter(unread.position()))
                .isTrue();

        try (Source whole = QuerySource.of(server, query, List.of(), "cards", field -> true)) {
            assertThatThrownBy(() -> whole.resumeAfter(unread.position()))
                    .hasMessageContaining("loaded when nothing read 'far'");
            assertThatThrownBy(() -> read(whole))
                    .isInstanceOf(BadRowException.class)
                    .hasMessageContainingAll("field 'far'", "can't hold " + text, "JdbcLookup.schema(far STRING)");
        }
        assertThat(read(lookup(query)
                        .schema(Schema.builder().string("far").build())
                        .open()))
                .containsExactly("[1, " + text + "]");
    }

    @Test
    void aRunningJobTakesNoUpdateThatReadsWhatWasLeftOut(@TempDir Path folder) throws Exception {
        try (Job job = lookingUp("id"::equals).start(JobOptions.inline().journal(folder))) {
            Servers.await(
                    "the table is loaded", () -> job.metrics().input("cards").processed() == 1);
            UpdateOptions keeping = UpdateOptions.defaults().keep("cards");
            Pipeline readingAll = lookingUp(field -> true);
            assertThatThrownBy(() -> job.update(readingAll, keeping))
                    .hasMessageContaining("loaded when nothing read 'far'");
            job.update(lookingUp("id"::equals), keeping);
        }
    }

    private Pipeline lookingUp(Predicate<String> isRead) throws IOException {
        Pipeline pipeline = Pipeline.named("lookup");
        JdbcDatabase server = JdbcDatabase.at(database.url()).with(LOGIN);
        pipeline.table(
                        "cards",
                        QuerySource.of(server, "SELECT 1 AS id, date '9999-12-31' AS far", List.of(), "cards", isRead))
                .to("seen", row -> {});
        pipeline.input("payments", Schema.builder().int64("id").build()).to("out", row -> {});
        return pipeline;
    }

    @Test
    void aQueryThatIsWrongOrWritesIsRefused() throws Exception {
        database.execute("CREATE TABLE t AS SELECT 1 AS n");
        assertThatThrownBy(lookup("SELECT m FROM t")::open).hasMessageContaining("column \"m\" does not exist");
        assertThatThrownBy(lookup("SELECT n, n FROM t")::open).hasMessageContaining("two columns named 'n'");
        assertThatThrownBy(lookup("DELETE FROM t")::open).hasMessageContaining("syntax error at or near \"DELETE\"");
        assertThatThrownBy(lookup("SELECT FROM t")::open).hasMessageContaining("gives no rows");
        database.execute("CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM t RETURNING n'");
        assertThatThrownBy(() -> read(lookup("SELECT wipe()").open()))
                .isExactlyInstanceOf(IOException.class)
                .hasMessageContaining("read-only");
        assertThat(database.lines("SELECT * FROM t")).containsExactly("1");
    }

    @Test
    void aLoadComesInPartsAndNamesNoStatementThatAPoolerWouldKeep() throws Exception {
        String query =
                "-- all\nSELECT n, (SELECT count(*) FROM pg_prepared_statements), '{}'::jsonb ?? 'a' AS has FROM generate_series(1, 20000) n;";
        assertThat(read(lookup(query).open()))
                .hasSize(20_000)
                .doesNotHaveDuplicates()
                .endsWith("[20000, 0, false]");
    }

    @Test
    void aLoadThatIsCutOffStartsAgain() throws Exception {
        try (Source source = lookup("SELECT * FROM generate_series(1, 25000)").open()) {
            assertThat(source.startsOver()).isTrue();
            source.next(source.schema().newRow());
            database.restart();
            assertThatThrownBy(() -> read(source)).isInstanceOf(UnavailableException.class);
            assertThat(read(source)).hasSize(25_000).startsWith("[1]");
        }
    }

    private JdbcLookup lookup(String query) {
        return JdbcLookup.of(database.url(), query).settings(LOGIN);
    }

    private static List<String> read(Source source) throws IOException {
        List<String> rows = new ArrayList<>();
        for (RowWriter row = source.schema().newRow(); source.next(row.clear()); ) {
            rows.add(row.toMap().values().toString());
        }
        return rows;
    }
}
