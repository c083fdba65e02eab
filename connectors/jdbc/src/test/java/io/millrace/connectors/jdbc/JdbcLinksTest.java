package io.millrace.connectors.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.connectors.jdbc.internal.JdbcDatabase;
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
import io.millrace.testservers.Database;
import io.millrace.testservers.Servers;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What lies between a job and its database: a link that drops, a pooler and a standby. */
@Tag("slow")
class JdbcLinksTest extends WithDatabase {
    private static final Schema TEXT = Schema.builder().string("k").build();
    private static final String BACKENDS = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'millrace'";
    private static final ClientSettings HASTY = LOGIN.with("socketTimeout", "3");

    @ParameterizedTest
    @ValueSource(strings = {"second", "COMMIT"})
    void aTransactionWhoseLinkDropsIsEndedByTheNextAttempt(String lastSent) throws Exception {
        try (FaultyLink link = new FaultyLink(database.port())) {
            Destination table = destination(link.url(), LOGIN);
            table.connect(TEXT, "w");
            table.write(rows("first"), "1");
            link.dropAt(lastSent);
            assertThatThrownBy(() -> table.write(rows("second"), "2")).isInstanceOf(UnavailableException.class);
            table.disconnect();

            assertThat(table.connect(TEXT, "w")).isEqualTo("1");
            table.write(rows("second"), "2");
            table.disconnect();
            Servers.await("no backend is left", () -> database.lines(BACKENDS).equals(List.of("0")));
        }
        assertThat(database.lines("SELECT * FROM t")).containsExactly("first", "second");
    }

    @Test
    void theServerEndsATransactionThatNobodyComesBackFor() throws Exception {
        try (FaultyLink link = new FaultyLink(database.port())) {
            Destination table = destination(link.url(), HASTY);
            table.connect(TEXT, "w");
            link.dropAt("COMMIT");
            assertThatThrownBy(() -> table.write(rows("first"), "1")).isInstanceOf(UnavailableException.class);
            table.disconnect();
            Servers.await("no backend is left", () -> database.lines(BACKENDS).equals(List.of("0")));
        }
    }

    @Test
    void aWaitForALockLeavesNoBackendBehind() throws Exception {
        Destination table = destination(database.url(), HASTY);
        table.connect(TEXT, "w");
        table.disconnect();
        try (Connection holder = database.connect()) {
            holder.setAutoCommit(false);
            holder.createStatement().execute("SELECT * FROM millrace_positions FOR UPDATE; LOCK TABLE t");
            assertThatThrownBy(() -> table.connect(TEXT, "w"))
                    .isInstanceOf(UnavailableException.class)
                    .hasMessageContaining("lock timeout");
            assertThatThrownBy(JdbcLookup.of(database.url(), "SELECT * FROM t").settings(HASTY)::open)
                    .hasMessageContaining("lock timeout");
            Servers.await("no backend is left", () -> database.lines(BACKENDS).equals(List.of("0")));
        }
    }

    @Test
    void everyTransactionHasItsLimitsAndAStricterOneStays() throws Exception {
        database.execute(
                "CREATE TABLE t (k text, lock text DEFAULT current_setting('lock_timeout'), idle text DEFAULT current_setting('idle_in_transaction_session_timeout'))");
        Destination table = destination(database.url(), LOGIN.with("options", "-c lock_timeout=7s"));
        table.connect(TEXT, null);
        table.write(rows("a"), null);
        table.write(rows("b"), null);
        table.disconnect();
        assertThat(database.lines("SELECT * FROM t")).containsExactly("a|7s|30s", "b|7s|30s");
    }

    @Test
    void aPoolerWhoseServerIsDownIsAnOutage() throws Exception {
        try (FaultyLink link = new FaultyLink(database.port())) {
            link.refuse(true);
            assertThatThrownBy(() -> destination(link.url(), LOGIN).connect(TEXT, "w"))
                    .isInstanceOf(UnavailableException.class)
                    .hasMessageContaining("server login has been failing");
        }
    }

    @Test
    void aSessionKeepsNoStatementThatAPoolerCouldLendOut() throws Exception {
        database.execute(
                "CREATE FUNCTION named() RETURNS bigint LANGUAGE sql AS 'SELECT count(*) FROM pg_prepared_statements';"
                        + "CREATE TABLE t (k text, named bigint DEFAULT named())");
        Destination table = destination(database.url(), LOGIN);
        table.connect(TEXT, "w");
        for (int i = 0; i < 10; i++) {
            table.write(rows("a", "b", "c"), "p" + i);
        }
        table.disconnect();
        assertThat(database.lines("SELECT count(*), max(named) FROM t")).containsExactly("30|0");
    }

    @Test
    void ofSeveralHostsThePrimaryIsWrittenAlsoAfterAFailover(@TempDir Path folder) throws Exception {
        try (Database standby = database.startStandby()) {
            String url =
                    "jdbc:postgresql://127.0.0.1:" + standby.port() + ",127.0.0.1:" + database.port() + "/postgres";
            try (Job job = start(
                    JdbcOutput.of(url, "t").settings(LOGIN),
                    TEXT,
                    JobOptions.inline().journal(folder))) {
                publish(job, "before");
                Servers.await(
                        "the standby has the row",
                        () -> standby.lines("SELECT to_regclass('t')").equals(List.of("t"))
                                && !standby.lines("SELECT * FROM t").isEmpty());
                database.kill();
                publish(job, "after");
                Servers.await(
                        "it has tried again", () -> job.metrics().step("out").retries() > 1);
                standby.execute("SELECT pg_promote()");
            } finally {
                database.restart();
            }
            assertThat(standby.lines("SELECT * FROM t")).containsExactly("before", "after");
        }
    }

    private static void publish(Job job, String text) {
        Publisher publisher = job.publisher("in");
        publisher.row().set(TEXT.stringField("k"), text);
        publisher.publish();
    }

    private static Destination destination(String url, ClientSettings settings) {
        return new TableDestination(JdbcDatabase.at(url).with(settings), TableName.parse("t"), List.of());
    }

    private static List<Row> rows(String... texts) {
        return Stream.of(texts)
                .<Row>map(text -> TEXT.newRow().set(TEXT.stringField("k"), text))
                .toList();
    }
}
