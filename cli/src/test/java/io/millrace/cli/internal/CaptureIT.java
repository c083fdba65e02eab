package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.millrace.testservers.Database;
import io.millrace.testservers.SearchServer;
import io.millrace.testservers.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Three jobs capture a table under random changes, into a lookup table, a mirror and a log, while they and the servers are killed. The mirror is an
 * index where OpenSearch is installed, and else a table. {@code -Dmillrace.outages} sets how often.
 */
@Tag("slow")
class CaptureIT {

    private static final int ROUNDS = Integer.getInteger("millrace.outages", 1);
    private static final int IDS = 4000;
    private static final int FIRST_ROWS = 3000;

    /** A trigger notes each change, for the log to be held to. Every tenth note is stored out of line. */
    private static final String TABLES = """
            CREATE SEQUENCE versions;
            CREATE TABLE cards (id int PRIMARY KEY, version bigint DEFAULT nextval('versions'), note text);
            ALTER TABLE cards ALTER note SET STORAGE EXTERNAL;
            CREATE FUNCTION note_of(id int) RETURNS text AS 'SELECT repeat(id::text, CASE WHEN id % 10 = 0 THEN 1200 ELSE 1 END)' LANGUAGE sql;
            INSERT INTO cards (id, note) SELECT n, note_of(n) FROM generate_series(1, 3000) n;
            CREATE TABLE audit (n serial, line text);
            CREATE FUNCTION audit() RETURNS trigger AS $$ BEGIN
                INSERT INTO audit (line) VALUES (concat_ws(',', coalesce(NEW.id, OLD.id), coalesce(NEW.version, OLD.version), lower(TG_OP)));
                RETURN NULL;
            END $$ LANGUAGE plpgsql;
            CREATE TRIGGER audit AFTER INSERT OR UPDATE OR DELETE ON cards FOR EACH ROW EXECUTE FUNCTION audit()""";

    @TempDir
    Path folder;

    private final Random random = new Random(7);
    private final List<Process> jobs = new ArrayList<>();
    private Database database;
    private SearchServer search;

    @Test
    @Timeout(value = 2, unit = TimeUnit.HOURS)
    void theTableAndItsMirrorsEndEqual() throws Exception {
        assumeTrue(Database.isInstalled(), Database.MISSING);
        try (Database ownDatabase = Database.start();
                SearchServer ownSearch = SearchServer.isInstalled() ? SearchServer.start() : null) {
            database = ownDatabase;
            search = ownSearch;
            database.execute(TABLES);
            Files.writeString(
                    folder.resolve("db.properties"), "user=" + Database.USER + "\npassword=" + Database.PASSWORD);
            Files.writeString(folder.resolve("probes.jsonl"), "{\"id\":0}\n");
            try {
                disturb();
                check();
                // A killed job's last rows have no digest to be verified by.
                jobs.forEach(job -> {
                    job.destroy();
                    job.onExit().join();
                });
            } finally {
                killJobs();
            }
            for (String job : List.of("lookup", "mirror", "log")) {
                assertThat(Ran.command("replay", folder.resolve(job), "--verify")
                                .err())
                        .endsWith("match the live run\n");
                assertThat(Ran.command(
                                        "release",
                                        folder.resolve(job),
                                        address(),
                                        "--jdbc-config",
                                        folder.resolve("db.properties"))
                                .out())
                        .startsWith("dropped the replication slot");
            }
            assertThat(database.lines("SELECT 1 FROM pg_replication_slots UNION SELECT 1 FROM pg_publication"))
                    .isEmpty();
        }
    }

    private void disturb() throws Exception {
        startJobs();
        await(
                "a snapshot has begun",
                () -> !database.lines("SELECT 1 FROM pg_replication_slots").isEmpty());
        killJobs();
        startJobs();
        await("the log has the snapshot", () -> lines("log.csv").size() >= FIRST_ROWS);
        await(
                "each job streams",
                () -> database.lines("SELECT 1 FROM pg_stat_replication WHERE state = 'streaming'")
                                .size()
                        == 3);
        for (int round = 0; round < ROUNDS; round++) {
            awaitProgress();
            killJobs();
            change();
            startJobs();
            awaitProgress();
            if (round % 2 == 1) {
                database.stop();
            }
            database.restart();
            awaitProgress();
            if (search != null) {
                search.restart();
            }
        }
        awaitProgress();
        killJobs();
        change();
    }

    /** The probes wait at the start, so they see the table only if that is current by then. */
    private void check() throws Exception {
        Files.write(
                folder.resolve("probes.jsonl"),
                IntStream.rangeClosed(1, IDS)
                        .mapToObj(id -> "{\"id\":" + id + "}")
                        .toList(),
                StandardOpenOption.APPEND);
        startJobs();
        List<String> table = database.lines("SELECT concat_ws(',', id, version, note) FROM cards ORDER BY id");
        List<String> audit = database.lines("SELECT line FROM audit ORDER BY n");
        await("the lookups are done", () -> lines("lookup.csv").size() >= table.size());
        await("the log is whole", () -> lines("log.csv").size() >= FIRST_ROWS + audit.size());
        await("the mirror equals the table", () -> mirror().equals(table));
        assertThat(lines("lookup.csv")).isEqualTo(table);
        assertThat(lines("log.csv").stream().skip(FIRST_ROWS).toList()).isEqualTo(audit);
        assertThat(logs()).contains("tries again").doesNotContain("sesame");
    }

    private List<String> mirror() throws Exception {
        if (search == null) {
            return database.lines("SELECT concat_ws(',', id, version, note) FROM mirror ORDER BY id");
        }
        return search.documents("mirror").values().stream()
                .sorted(Comparator.comparingLong(card -> card.path("id").asLong()))
                .map(card ->
                        card.path("id").asText() + "," + card.path("version").asText() + ","
                                + card.path("note").asText())
                .toList();
    }

    /** Returns while the jobs are in the middle of more changes. */
    private void awaitProgress() throws Exception {
        int given = FIRST_ROWS + database.lines("SELECT 1 FROM audit").size();
        change();
        await("the log has grown", () -> lines("log.csv").size() > given);
    }

    private void change() throws Exception {
        try (Connection connection = database.connect();
                Statement statement = connection.createStatement()) {
            for (int transaction = 0; transaction < 60; transaction++) {
                StringJoiner sql = new StringJoiner(";", "BEGIN;", random.nextInt(10) == 0 ? ";ROLLBACK" : ";COMMIT");
                for (int left = 1 + random.nextInt(4); left > 0; left--) {
                    int from = 1 + random.nextInt(IDS);
                    int to = Math.min(IDS, from + random.nextInt(random.nextInt(20) == 0 ? 600 : 5));
                    String range = " WHERE id BETWEEN " + from + " AND " + to;
                    sql.add(
                            switch (random.nextInt(4)) {
                                case 0 -> "DELETE FROM cards" + range;
                                case 1 -> "UPDATE cards SET version = DEFAULT" + range;
                                case 2 ->
                                    "UPDATE cards SET version = DEFAULT, note = note_of(id + " + random.nextInt(10)
                                            + ")" + range;
                                default ->
                                    "INSERT INTO cards (id, note) SELECT n, note_of(n) FROM generate_series(" + from
                                            + ", " + to + ") n ON CONFLICT DO NOTHING";
                            });
                }
                statement.execute(sql.toString());
            }
        }
    }

    private void startJobs() throws IOException {
        start(
                "lookup",
                "SELECT p.id, c.version, c.note FROM probes p JOIN cards c ON p.id = c.id",
                "--input=probes=probes.jsonl",
                "--follow",
                "--table=cards=" + address(),
                "--output=lookup.csv");
        start(
                "log",
                "SELECT id, version, change_kind FROM cards",
                "--input=cards=" + address() + "?changes=log",
                "--rate=3000",
                "--output=log.csv");
        start(
                "mirror",
                "SELECT * FROM cards",
                Stream.concat(
                                Stream.of("--input=cards=" + address(), "--key=id"),
                                search == null
                                        ? Stream.of("--output=" + database.url(), "--output-table=mirror")
                                        : Stream.of("--output=" + search.address("mirror")))
                        .toArray(String[]::new));
    }

    private void start(String name, String query, String... more) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-jar",
                System.getProperty("millrace.jar"),
                "run",
                query,
                "--journal=" + name,
                "--checkpoint-every=" + (50 + random.nextInt(3000)) + "ms",
                "--jdbc-config=db.properties"));
        command.addAll(List.of(more));
        jobs.add(new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(
                        folder.resolve("messages").toFile()))
                .start());
    }

    private void killJobs() {
        jobs.forEach(job -> job.destroyForcibly().onExit().join());
        jobs.clear();
    }

    private void await(String what, Callable<Boolean> isSo) throws Exception {
        Servers.await(what, () -> {
            assertThat(jobs).as(this::logs).allMatch(Process::isAlive);
            return isSo.call();
        });
    }

    /** The whole lines after the header. */
    private List<String> lines(String file) throws IOException {
        String text = Files.exists(folder.resolve(file)) ? Files.readString(folder.resolve(file)) : "";
        return text.substring(0, text.lastIndexOf('\n') + 1).lines().skip(1).toList();
    }

    private String address() {
        return "postgres-cdc://127.0.0.1:" + database.port() + "/postgres/cards";
    }

    private String logs() {
        try {
            return Files.readString(folder.resolve("messages"));
        } catch (IOException e) {
            return e.toString();
        }
    }
}
