package io.millrace.server.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.millrace.server.internal.api.Connection;
import io.millrace.server.internal.api.StartJobRequest;
import io.millrace.testservers.Database;
import io.millrace.testservers.Servers;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a server's pipelines leave on the database whose table they capture. */
@Tag("slow")
class CapturedTablesTest extends ServerTest {

    private static final String PIPELINE = """
            {'name':'p','graph':{'nodes':[{'id':'cards','source':{'path':'/dev/postgres-cdc/books/tables/cards'}},
              {'id':'sql','sql':{'query':'SELECT id, city FROM cards'}},
              {'id':'out','sink':{'connection':'books','table':'mirror','key':['id']}}],
             'edges':[{'from':'cards','to':'sql'},{'from':'sql','to':'out'}]}}""";

    private static Database database;

    @BeforeAll
    static void startDatabase() throws Exception {
        assumeTrue(Database.isInstalled(), Database.MISSING);
        database = Database.start();
    }

    @AfterAll
    static void stopDatabase() throws Exception {
        if (database != null) {
            database.close();
        }
    }

    @BeforeEach
    void makeTables() throws Exception {
        database.execute(
                "DROP SCHEMA public CASCADE; CREATE SCHEMA public; CREATE TABLE cards (id int PRIMARY KEY, city text); INSERT INTO cards VALUES (1, 'Oslo');"
                        + " CREATE TABLE mirror (id int PRIMARY KEY, city text, most int)");
        served.api.saveConnection(Connection.newBuilder()
                .setName("books")
                .setKind(Connection.Kind.DATABASE)
                .setAddress(database.url())
                .putSettings("user", Database.USER)
                .putSettings("password", Database.PASSWORD)
                .build());
    }

    @Test
    void aNewColumnIsReadAndADeletionDropsTheSlotOfAStoppedJob() throws Exception {
        assertThat(served.errorsOf(PIPELINE)).isEmpty();
        assertThat(leftovers()).isEmpty();
        assertThat(served.apply(PIPELINE).getError()).isEmpty();
        awaitMirror("1|Oslo|null");
        database.execute("ALTER TABLE cards ADD most int DEFAULT 7; INSERT INTO cards VALUES (2, 'Rome', 8)");
        awaitMirror("1|Oslo|null", "2|Rome|null");
        Servers.await("the WAL shows", () -> served.detail("p").getNodes(0).getRetainedBytes() > 0);

        assertThat(served.apply(Served.request(PIPELINE.replace("id, city", "id, city, most"))
                                .setAllowLoss(true))
                        .getError())
                .isEmpty();
        awaitMirror("1|Oslo|7", "2|Rome|8");
        served.api.stopJob(Served.named("p"));
        assertThat(leftovers()).hasSize(2);
        assertThat(served.api.deleteJob(Served.named("p")).getLeftBehind()).isEmpty();
        assertThat(leftovers()).isEmpty();
    }

    @Test
    void aJournalThatIsStartedOverGivesUpItsSlotAndAnOutageIsNamed() throws Exception {
        served.apply(PIPELINE);
        awaitMirror("1|Oslo|null");
        served.api.stopJob(Served.named("p"));
        List<String> old = leftovers();
        Files.move(served.folder.resolve("data/pipelines/p/journal-1"), served.folder.resolve("lost"));
        database.execute("UPDATE cards SET city = 'Bern'");
        served.api.startJob(
                StartJobRequest.newBuilder().setName("p").setAllowLoss(true).build());
        awaitMirror("1|Bern|null");
        assertThat(leftovers()).hasSize(2).doesNotContainAnyElementsOf(old);

        served.api.stopJob(Served.named("p"));
        String slot = leftovers().get(0);
        database.kill();
        String left = served.api.deleteJob(Served.named("p")).getLeftBehind();
        database.restart();
        assertThat(left).contains(slot, "pg_drop_replication_slot");
        database.execute("SELECT pg_drop_replication_slot('" + slot + "'); DROP PUBLICATION " + slot);
    }

    private static void awaitMirror(String... rows) throws Exception {
        Servers.await(
                "the mirror has " + List.of(rows),
                () -> database.lines("SELECT * FROM mirror ORDER BY id").equals(List.of(rows)));
    }

    private static List<String> leftovers() throws Exception {
        return database.lines(
                "SELECT slot_name FROM pg_replication_slots UNION ALL SELECT pubname FROM pg_publication");
    }
}
