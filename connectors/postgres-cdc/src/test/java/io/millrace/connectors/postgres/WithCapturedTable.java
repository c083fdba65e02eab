package io.millrace.connectors.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.millrace.engine.ClientSettings;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.JournalOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Sink;
import io.millrace.testservers.Database;
import io.millrace.testservers.Servers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Gives a test class a PostgreSQL server, and each test a table t and a list of the changes that its jobs have given. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class WithCapturedTable {

    static final ClientSettings LOGIN = ClientSettings.of(Map.of("user", Database.USER, "password", Database.PASSWORD));

    final List<String> seen = Collections.synchronizedList(new ArrayList<>());
    Database database;
    Path journal;
    private final List<Job> jobs = new ArrayList<>();

    @BeforeAll
    void startDatabase() throws Exception {
        assumeTrue(Database.isInstalled(), Database.MISSING);
        database = Database.start();
    }

    @BeforeEach
    void makeTable(@TempDir Path folder) throws Exception {
        journal = folder.resolve("journal");
        seen.clear();
        database.execute(
                "DROP SCHEMA public CASCADE; CREATE SCHEMA public; CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t VALUES (1, 'a'), (2, 'b')");
    }

    @AfterEach
    void dropSlots() throws Exception {
        jobs.stream().filter(job -> job.failure().isEmpty()).forEach(Job::close);
        jobs.clear();
        awaitIdleSlots();
        database.execute("SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots");
        for (String name : database.lines("SELECT quote_ident(pubname) FROM pg_publication")) {
            database.execute("DROP PUBLICATION IF EXISTS " + name);
        }
    }

    @AfterAll
    void stopDatabase() throws Exception {
        if (database != null) {
            database.close();
        }
    }

    PostgresInput table(String name) {
        return PostgresInput.of("postgres-cdc://127.0.0.1:" + database.port() + "/postgres/" + name)
                .settings(LOGIN);
    }

    JobOptions journaled() {
        return JobOptions.staged().journal(JournalOptions.in(journal));
    }

    Job start(PostgresInput input, JobOptions options) throws IOException {
        return start(
                input,
                options,
                row -> seen.add(row.toMap().values().stream()
                        .map(value ->
                                value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : String.valueOf(value))
                        .collect(Collectors.joining("|"))));
    }

    Job start(PostgresInput input, JobOptions options, Sink sink) throws IOException {
        Pipeline pipeline = Pipeline.named("capture");
        pipeline.input("in", input.open()).to("out", sink);
        return started(pipeline.start(options));
    }

    Job started(Job job) {
        jobs.add(job);
        return job;
    }

    /** Waits for so many changes, and takes all that there are. */
    List<String> take(int changes) throws Exception {
        Servers.await(
                changes + " changes have come",
                () -> seen.size() >= changes
                        || jobs.get(jobs.size() - 1).failure().isPresent());
        assertThat(jobs.get(jobs.size() - 1).failure()).isEmpty();
        synchronized (seen) {
            List<String> taken = List.copyOf(seen);
            seen.clear();
            return taken;
        }
    }

    /** Leaves a journal that has the snapshot and one change. */
    void runOnce(PostgresInput input) throws Exception {
        try (Job job = start(input, journaled())) {
            take(2);
            database.execute("INSERT INTO t VALUES (3, 'c')");
            take(1);
        }
        awaitIdleSlots();
    }

    void awaitIdleSlots() throws Exception {
        Servers.await(
                "no slot is in use",
                () -> database.lines("SELECT 1 FROM pg_replication_slots WHERE active")
                        .isEmpty());
    }

    List<String> leftovers() throws Exception {
        return database.lines(
                "SELECT 'slot' FROM pg_replication_slots UNION ALL SELECT 'publication' FROM pg_publication");
    }
}
