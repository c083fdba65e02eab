package io.millrace.connectors.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.millrace.engine.Job;
import io.millrace.engine.JobFailedException;
import io.millrace.engine.JobOptions;
import io.millrace.engine.JournalOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.RestartRequiredException;
import io.millrace.engine.UpdateOptions;
import io.millrace.testservers.Servers;
import java.io.IOException;
import java.sql.Connection;
import java.sql.Statement;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Restarts, outages, and changes to the table itself. */
@Tag("slow")
@Timeout(180)
class CaptureRecoveryTest extends WithCapturedTable {

    @Test
    void aLogGoesOnInTheMiddleOfATransactionAfterTheServerCrashes() throws Exception {
        int rows = 150_000;
        runOnce(table("t").asLog());
        database.execute("INSERT INTO t SELECT 4, 'first'; UPDATE t SET v = 'w' WHERE id = 4");
        database.execute("DO $$ BEGIN INSERT INTO t SELECT i, repeat('v', 200) FROM generate_series(5, 1004) i;"
                + " FOR i IN 1.." + (rows / 1000 - 1) + " LOOP UPDATE t SET v = v WHERE id > 4; END LOOP; END $$");
        AtomicLong count = new AtomicLong();
        CompletableFuture<Boolean> crashed = new CompletableFuture<>();
        try (Job job = start(table("t").asLog(), journaled(), row -> {
            if (count.incrementAndGet() == 100) {
                crashed.join();
            }
        })) {
            Servers.await("the transaction has begun", () -> count.get() == 100);
            database.restart();
            crashed.complete(true);
            Servers.await(
                    "the job has seen the outage",
                    () -> job.metrics().step("in").retries() > 0);
        }
        assertThat(count.get()).isBetween(100L, rows - 1L);
        start(table("t").asLog().stopAtEnd(), journaled(), row -> count.incrementAndGet())
                .awaitEnd();
        assertThat(count).hasValue(rows + 2);
        assertThat(leftovers()).isEmpty();
    }

    @Test
    void aJobThatIsHeldBackKeepsItsSessionAndLetsTheServerStop() throws Exception {
        database.execute("ALTER ROLE ann SET wal_sender_timeout = '2s'");
        AtomicLong count = new AtomicLong();
        CompletableFuture<Boolean> released = new CompletableFuture<>();
        try {
            start(table("t"), journaled(), row -> {
                if (count.incrementAndGet() == 3) {
                    released.join();
                }
            });
            Servers.await("the snapshot has come", () -> count.get() == 2);
            database.execute("INSERT INTO t SELECT i, repeat('v', 500) FROM generate_series(3, 60000) i");
            Servers.await("the job is held back", () -> count.get() == 3);
            String since = database.lines("SELECT now()").get(0);
            Servers.await(
                    "it has answered for twice the timeout",
                    () -> !database.lines("SELECT 1 FROM pg_stat_replication WHERE reply_time > '" + since
                                    + "'::timestamptz + '4s'")
                            .isEmpty());
            database.stop();
            database.restart();
        } finally {
            released.complete(true);
            database.execute("ALTER ROLE ann RESET ALL");
        }
        Servers.await("all rows have come", () -> count.get() == 60_000);
    }

    @Test
    void confirmsWhileOnlyOtherTablesChange() throws Exception {
        Job job = start(table("t"), journaled());
        take(2);
        database.execute("CREATE TABLE busy AS SELECT generate_series(1, 50000)");
        String lsn = database.lines("SELECT pg_current_wal_lsn() - 1048576").get(0);
        Servers.await(
                "the slot has moved",
                () -> !database.lines("SELECT 1 FROM pg_replication_slots WHERE confirmed_flush_lsn >= '" + lsn + "'")
                        .isEmpty());
        Servers.await(
                "its WAL shows", () -> job.metrics().input("in").retainedBytes().orElseThrow() > 0);
        assertThat(job.acceptedSequence()).isLessThan(30);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSlotThatIsGoneGivesTheDifferencesOrRefusesALog(boolean isLog) throws Exception {
        runOnce(input(isLog));
        assertThat(table("t").release(journal)).hasSize(2);
        database.execute("DELETE FROM t WHERE id = 1; UPDATE t SET v = 'x' WHERE id = 2");
        expectGap(isLog, "is gone", "2|x|update", "1|a|delete");
    }

    @Test
    void aSlotThatHasLostItsWalIsAGap() throws Exception {
        runOnce(table("t").asLog());
        database.execute("ALTER SYSTEM SET max_slot_wal_keep_size = 0");
        database.execute("SELECT pg_reload_conf()");
        Servers.await("the slot is lost", () -> {
            database.execute("UPDATE t SET v = v; SELECT pg_switch_wal(); CHECKPOINT");
            return database.lines("SELECT wal_status FROM pg_replication_slots").contains("lost");
        });
        database.execute("ALTER SYSTEM RESET max_slot_wal_keep_size");
        database.execute("SELECT pg_reload_conf()");
        expectGap(true, "has lost its WAL");
    }

    @Test
    void aSlotAheadOfTheJournalIsAGap() throws Exception {
        runOnce(table("t"));
        database.execute("DELETE FROM t WHERE id = 1");
        database.execute(
                "SELECT pg_replication_slot_advance(slot_name, pg_current_wal_lsn()) FROM pg_replication_slots");
        expectGap(false, "", "1|a|delete");
    }

    /** The backup has the slot, and its WAL has grown past the journal's position again. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aServerThatWentAnotherWayFromABackupIsAGap(boolean isLog) throws Exception {
        runOnce(input(isLog));
        database.backUp();
        try (Job job = start(input(isLog), journaled())) {
            database.execute("INSERT INTO t VALUES (4, 'lost')");
            take(1);
        }
        database.restore();
        database.execute("INSERT INTO t VALUES (5, 'kept'); CREATE TABLE busy AS SELECT generate_series(1, 20000)");
        expectGap(isLog, "restore from a backup", "5|kept|insert", "4|lost|delete");
    }

    @Test
    void aRunningJobGoesOnPastAnAddedColumn() throws Exception {
        start(table("t"), journaled());
        take(2);
        database.execute("ALTER TABLE t ADD n int DEFAULT 7; INSERT INTO t VALUES (3, 'c', 8)");
        assertThat(take(1)).containsExactly("3|c|insert");
    }

    @Test
    void aLogHasEveryChangeUpToANewSnapshot() throws Exception {
        runOnce(table("t").asLog());
        database.execute(
                "UPDATE t SET v = 'x' WHERE id = 1; UPDATE t SET v = 'y' WHERE id = 1; DELETE FROM t WHERE id = 3");
        database.execute("ALTER TABLE t ALTER v TYPE text USING upper(v)");
        start(table("t").asLog(), journaled());
        assertThat(take(5))
                .startsWith("1|x|update", "1|y|update", "3|c|delete")
                .contains("1|Y|update", "2|B|update")
                .hasSize(5);
        database.execute("DELETE FROM t WHERE id = 2");
        assertThat(take(1)).containsExactly("2|B|delete");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "ALTER TABLE t DROP v | 'v' has been dropped or renamed",
                "ALTER TABLE t RENAME v TO w; INSERT INTO t VALUES (3, 'c') | 'v' has been dropped or renamed",
                "ALTER TABLE t ALTER v TYPE int USING 0; INSERT INTO t VALUES (3, 3) | 'v' has become integer",
                "DROP TABLE t | dropped or renamed",
                "DROP TABLE t; CREATE TABLE t (id int PRIMARY KEY, v text) | another table has taken its name"
            },
            quoteCharacter = '"')
    void aChangeThatTheJobCannotFollowFailsItByName(String sql, String reason) throws Exception {
        Job job = start(table("t"), JobOptions.staged());
        take(2);
        database.execute(sql);
        assertThatThrownBy(job::awaitEnd).hasMessageContaining(reason);
        assertThat(seen).isEmpty();
    }

    @Test
    void aTableThatLosesItsKeyIsNoLongerPublished() throws Exception {
        Job job = start(table("t"), journaled());
        take(2);
        database.execute("ALTER TABLE t DROP CONSTRAINT t_pkey");
        assertThatThrownBy(job::awaitEnd).hasMessageContaining("no key");
        assertThat(database.lines("UPDATE t SET v = 'x' RETURNING v")).hasSize(2);
    }

    @Test
    void aTableThatLosesItsKeyWhileItsJobIsStoppedHasItsPublicationNamed() throws Exception {
        runOnce(table("t"));
        database.execute("ALTER TABLE t DROP CONSTRAINT t_pkey");
        String fix = "DROP PUBLICATION "
                + database.lines("SELECT pubname FROM pg_publication").get(0);
        assertThatThrownBy(table("t")::open).hasMessageContaining("no key").hasMessageEndingWith(fix);
        assertThatThrownBy(() -> database.execute("UPDATE t SET v = v")).hasMessageContaining("replica identity");
        database.execute(
                "ALTER TABLE t REPLICA IDENTITY FULL; UPDATE t SET v = v; ALTER TABLE t REPLICA IDENTITY DEFAULT");
        database.execute(fix + "; UPDATE t SET v = 'x' WHERE id = 1; ALTER TABLE t ADD PRIMARY KEY (id)");
        start(table("t"), journaled());
        assertThat(take(1)).containsExactly("1|x|update");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"date | date '9999-12-31'", "text | repeat('x', 2000000)"},
            quoteCharacter = '"')
    void aValueThatWasLeftOutIsNeverReadAsNull(String type, String value) throws Exception {
        database.execute("ALTER TABLE t ADD far " + type + "; UPDATE t SET far = " + value + " WHERE id = 2");
        try (Job job = start(table("t").ignoring("far"), journaled())) {
            take(2);
            database.execute("INSERT INTO t VALUES (3, 'c')");
            take(1);
            UpdateOptions keeping = UpdateOptions.defaults().keep("in").keep("out");
            Pipeline readingAll = capturing(table("t"));
            assertThatThrownBy(() -> job.update(readingAll, keeping))
                    .isInstanceOf(RestartRequiredException.class)
                    .hasMessageContaining("'far'");
            job.update(capturing(table("t").ignoring("far")), keeping);
        }
        awaitIdleSlots();
        assertThatThrownBy(start(table("t"), journaled())::awaitEnd).hasMessageContaining("id = 2");
    }

    @Test
    void theAdviceForABadRowOfASnapshotLeadsPastIt() throws Exception {
        database.execute(
                "CREATE TABLE odd AS SELECT 1 AS id, 'infinity'::date AS day; ALTER TABLE odd ADD PRIMARY KEY (id)");
        JobFailedException failure =
                catchThrowableOfType(JobFailedException.class, start(table("odd"), journaled())::awaitEnd);
        assertThat(failure)
                .hasMessageContainingAll(
                        "takes a new journal", "correct it where it is stored", "FailurePolicy.drop()");
        Servers.await("nothing is left", () -> leftovers().isEmpty());
        database.execute("UPDATE odd SET day = NULL");
        start(
                table("odd"),
                JobOptions.staged()
                        .journal(JournalOptions.in(journal)
                                .skip(failure.rowAtFault().orElseThrow())));
        assertThat(take(1)).containsExactly("1|null|insert");
    }

    @Test
    void followsPartitionsAndWhatTheWalLacksOfThem() throws Exception {
        database.execute(
                "CREATE TABLE p (id int PRIMARY KEY, v text) PARTITION BY RANGE (id); CREATE TABLE low PARTITION OF p FOR VALUES FROM (0) TO (10);"
                        + " CREATE TABLE high (v text, id int PRIMARY KEY); ALTER TABLE p ATTACH PARTITION high DEFAULT; INSERT INTO p VALUES (1, 'a'), (2, 'b')");
        start(table("p"), journaled());
        take(2);
        database.execute("UPDATE p SET id = 11 WHERE id = 1");
        assertThat(take(2)).containsExactly("1|a|delete", "11|a|insert");
        database.execute("TRUNCATE low");
        assertThat(take(1)).containsExactly("2|b|delete");
        database.execute("ALTER TABLE p DETACH PARTITION high");
        assertThat(take(1)).containsExactly("11|a|delete");
    }

    @Test
    void twoInputsOfOneTableHaveASlotEachAndATableIsCurrentAtEachStart() throws Exception {
        for (int start = 1; start <= 2; start++) {
            database.execute("UPDATE t SET v = 'v" + start + "' WHERE id = 1");
            Pipeline pipeline = Pipeline.named("lookups");
            pipeline.table("other", table("t").open()).to("ignored", row -> {});
            pipeline.table("t", table("t").open())
                    .to("table", row -> seen.add("table " + row.toMap().get("v")));
            try (Job job = started(pipeline.start(JobOptions.inline().journal(JournalOptions.in(journal))))) {
                assertThat(seen).contains("table v" + start);
            }
        }
        assertThat(leftovers()).hasSize(4);
        assertThat(table("t").release(journal)).hasSize(4);
    }

    @Test
    void aFailedFirstStartLeavesNothing() throws Exception {
        database.execute(
                "CREATE TABLE odd AS SELECT 1 AS id, 'infinity'::date AS day; ALTER TABLE odd ADD PRIMARY KEY (id)");
        assertThatThrownBy(start(table("odd"), journaled())::awaitEnd).hasMessageContaining("infinity");
        Servers.await("nothing is left", () -> leftovers().isEmpty());
    }

    @Test
    void aJobThatWaitsForAnOpenTransactionCanBeClosed() throws Exception {
        try (Connection open = database.connect();
                Statement statement = open.createStatement()) {
            statement.execute("BEGIN; INSERT INTO t VALUES (3, 'c')");
            try (Job job = start(table("t"), journaled())) {
                Servers.await(
                        "it waits",
                        () -> !database.lines("SELECT 1 FROM pg_locks WHERE NOT granted")
                                .isEmpty());
            }
            Servers.await("nothing is left", () -> leftovers().isEmpty());
        }
    }

    @Test
    void withNoJournalAnOutageGivesTheDifferencesAndLeavesOnePublication() throws Exception {
        start(table("t"), JobOptions.staged());
        take(2);
        database.restart();
        database.execute("DELETE FROM t WHERE id = 1");
        assertThat(take(1)).containsExactly("1|a|delete");
        assertThat(leftovers()).containsExactly("slot", "publication");
    }

    private static Pipeline capturing(PostgresInput input) throws IOException {
        Pipeline pipeline = Pipeline.named("capture");
        pipeline.input("in", input.open()).to("out", row -> {});
        return pipeline;
    }

    private PostgresInput input(boolean isLog) {
        return isLog ? table("t").asLog() : table("t");
    }

    private void expectGap(boolean isLog, String reason, String... differences) throws Exception {
        Job job = start(input(isLog), journaled());
        if (isLog) {
            assertThatThrownBy(job::awaitEnd).hasMessageContainingAll(reason, "start over");
            assertThat(seen).isEmpty();
        } else {
            assertThat(take(differences.length)).containsExactly(differences);
        }
    }
}
