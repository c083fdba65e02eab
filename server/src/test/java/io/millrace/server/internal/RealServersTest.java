package io.millrace.server.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.millrace.server.internal.access.ServerSettings;
import io.millrace.server.internal.api.ApplyResponse;
import io.millrace.server.internal.api.Change;
import io.millrace.server.internal.api.Connection;
import io.millrace.server.internal.api.Job;
import io.millrace.server.internal.api.Obstacle;
import io.millrace.testservers.Broker;
import io.millrace.testservers.Database;
import io.millrace.testservers.Servers;
import io.millrace.testservers.Topics;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Plans, updates and outages of jobs that read a topic, and write a topic and a table. */
@Tag("slow")
class RealServersTest extends ServerTest {
    private static Broker broker;
    private static Database database;
    private static Topics topics;
    private static int tests;

    private final String name = "t" + ++tests;
    private final String pipeline = """
            {'name':'p','graph':{'nodes':[{'id':'in','source':{'path':'/dev/kafka/local/topics/%1$s-in'}},
            {'id':'some','filter':{'expression':'.amount > 0'}},
            {'id':'sum','aggregate':{'by':['card'],'aggregates':['sum(amount) AS n']}},
            {'id':'table','sink':{'connection':'books','table':'%1$s'}},{'id':'topic','sink':{'path':'/dev/kafka/local/topics/%1$s-out'}}],
            'edges':[{'from':'in','to':'some'},{'from':'some','to':'sum'},{'from':'sum','to':'table'},{'from':'sum','to':'topic'}]}}""".formatted(name);

    @BeforeAll
    static void startServers() throws Exception {
        assumeTrue(Database.isInstalled(), Database.MISSING);
        broker = Broker.start();
        database = Database.start();
        topics = broker.topics();
    }

    @AfterAll
    static void stopServers() throws Exception {
        try (Broker first = broker;
                Database second = database;
                Topics third = topics) {
            // Each is closed, whichever has started.
        }
    }

    @BeforeEach
    void deploy() throws Exception {
        topics.create(name + "-in", 1);
        topics.create(name + "-out", 1);
        database.execute("CREATE TABLE " + name + " (id serial, card text, n bigint)");
        served.api.saveConnection(Connection.newBuilder()
                .setName("local")
                .setKind(Connection.Kind.KAFKA)
                .setAddress(broker.address())
                .build());
        served.api.saveConnection(Connection.newBuilder()
                .setName("books")
                .setKind(Connection.Kind.DATABASE)
                .setAddress(database.url())
                .putSettings("user", Database.USER)
                .putSettings("password", Database.PASSWORD)
                .build());
        pay(1, 2);
        assertThat(served.apply(pipeline).getError()).isEmpty();
        assertOutputs(1, 3);
    }

    @Test
    void renamedSourcesAndSinksGoOnWhereTheyWere() throws Exception {
        String renamed = pipeline.replace("'in'", "'payments'")
                .replace("'id':'table'", "'id':'rows'")
                .replace("'to':'table'", "'to':'rows'")
                .replace("'topic'", "'events'");

        assertThat(served.apply(renamed))
                .extracting(Change::getState, Change::getError)
                .containsExactly(Change.State.KEPT, "");

        pay(4);
        assertOutputs(1, 3, 7);
        served.restart();
        pay(8);
        assertOutputs(1, 3, 7, 15);
    }

    @Test
    void aChangedFilterAndThenAChangedAggregateRepeatNothing() throws Exception {
        assertThat(served.apply(pipeline.replace("> 0", "> 4")))
                .extracting(Change::getState, Change::getLive)
                .containsExactly(Change.State.KEPT, true);
        pay(4, 8);
        assertOutputs(1, 3, 11);

        assertThat(served.apply(pipeline.replace("sum(amount)", "sum(amount * 10)")))
                .extracting(Change::getState, Change::getLive)
                .containsExactly(Change.State.REBUILT, true);

        pay(16);
        assertOutputs(1, 3, 11, 310);
    }

    @Test
    void readingATopicAgainNamesTheTableAndTheTopicThatGetRowsTwice() throws Exception {
        topics.create(name + "-copy", 1);
        topics.send(name + "-copy", 0, "{\"card\":\"a\",\"amount\":1}");

        Change change = served.applyWithLoss(pipeline.replace(name + "-in", name + "-copy"));

        assertThat(change.getLossesList())
                .satisfiesExactly(
                        loss -> assertThat(loss).contains("'sum'"),
                        loss -> assertThat(loss).contains(name + "-out gets its rows again"),
                        loss -> assertThat(loss)
                                .contains("the table " + name + " of the connection books gets its rows again"));
        assertOutputs(1, 3, 1);
    }

    @Test
    void aPipelineThatTakesAnothersPlaceUnderANewNameRepeatsItsRows() {
        ApplyResponse refused = served.api.apply(Served.request(pipeline.replace("'name':'p'", "'name':'q'"))
                .setPrune(true)
                .build());

        assertThat(refused.getRefusal()).isEqualTo(ApplyResponse.Refusal.LOSS);
        assertThat(refused.getChanges(1).getLossesList()).hasSize(2);
        assertThat(served.job("p").getState()).isEqualTo(Job.State.RUNNING);
    }

    @Test
    void soDoesOneThatIsAppliedAfterADelete() throws Exception {
        database.execute("CREATE TABLE " + name + "_next (card text, n bigint)");
        served.apply(pipeline.replace("'table':'" + name, "'table':'" + name + "_next"));
        served.api.deleteJob(Served.named("p"));
        served.restart();

        assertThat(served.applyWithLoss(pipeline).getLossesList())
                .satisfiesExactly(
                        loss -> assertThat(loss).contains(name + "-out gets its rows again"),
                        loss -> assertThat(loss).contains(name + " of the connection books gets its rows again"));

        assertOutputs(1, 3, 1, 3);
        served.api.deleteJob(Served.named("p"));
        topics.create(name + "-other", 1);
        topics.send(name + "-other", 0, "{\"card\":\"a\",\"amount\":9}");
        assertThat(served.apply(pipeline.replace(name + "-in", name + "-other")).getLossesList())
                .isEmpty();
    }

    @Test
    void aVersionThatItsTableRefusesLeavesTheOldOneGoingOn() throws Exception {
        assertThat(served.apply(pipeline.replace("AS n", "AS total").replace("'in'", "'payments'"))
                        .getError())
                .contains("total")
                .doesNotContain("either");

        pay(4);
        assertOutputs(1, 3, 7);
    }

    @Test
    void duringAnOutageRowsWaitAndTheConnectionIsNamed() throws Exception {
        Servers.await("all is out", () -> served.job("p").getRowsOut() == 4);
        database.kill();
        try {
            pay(4, 8);
            Servers.await(
                    "only the table's rows wait",
                    () -> served.job("p").getObstaclesCount() > 0
                            && served.job("p").getRowsOut() == 6);

            assertThat(served.job("p").getRowsWaiting()).isEqualTo(2);
            assertThat(served.job("p").getObstaclesList()).singleElement().satisfies(obstacle -> {
                assertThat(List.of(obstacle.getReason(), obstacle.getNode(), obstacle.getConnection()))
                        .containsExactly(Obstacle.Reason.UNAVAILABLE, "table", "books");
                assertThat(obstacle.getCause()).contains("127.0.0.1").doesNotContain(Database.PASSWORD);
            });
            assertThat(served.get("/ready", Served.TOKEN).contentUtf8()).contains("\"ready\":false", "books");
            assertThat(served.get("/metrics", Served.TOKEN).contentUtf8())
                    .contains("millrace_rows_waiting{pipeline=\"p\"} 2.0", "connection=\"books\"");
        } finally {
            database.restart();
        }
        assertOutputs(1, 3, 7, 15);
        Servers.await(
                "it is well",
                () -> served.job("p").getObstaclesCount() == 0
                        && served.job("p").getRowsOut() == 8);
    }

    @Test
    void aJobThatIsStoppedInAnOutageSaysWhatIsUnwrittenAndWaitsAtItsNextStart() throws Exception {
        served.close();
        ServerSettings local = ServerSettings.local(served.folder.resolve("data"), served.folder, Served.TOKEN);
        served = new Served(
                served.folder,
                new ServerSettings(
                        local.data(),
                        local.address(),
                        local.tls(),
                        local.token(),
                        local.workingFolder(),
                        local.allowedFolders(),
                        local.servers(),
                        local.geoIp(),
                        local.jobs().closeTimeout(Duration.ofSeconds(2)),
                        local.directMemoryBytes(),
                        local.journal(),
                        local.log()));
        served.await("p", Job.State.RUNNING);
        database.kill();
        try {
            pay(4, 8);
            Servers.await(
                    "only the table's rows wait",
                    () -> served.job("p").getObstaclesCount() > 0
                            && served.job("p").getRowsOut() == 6);

            assertAnotherFilterIsRefused();
            assertThat(served.api.stopJob(Served.named("p")))
                    .extracting(Job::getState, Job::getRowsOut, Job::getRowsWaiting, Job::getObstaclesCount)
                    .containsExactly(Job.State.STOPPED, 6L, 2L, 0);
            assertAnotherFilterIsRefused();

            served.restart();
            Job waiting = served.start("p");
            assertThat(waiting).extracting(Job::getState, Job::getRowsWaiting).containsExactly(Job.State.STARTING, 2L);
            assertThat(waiting.getObstaclesList())
                    .extracting(Obstacle::getReason, Obstacle::getConnection)
                    .containsExactly(tuple(Obstacle.Reason.UNAVAILABLE, "books"));
            assertAnotherFilterIsRefused();
        } finally {
            database.restart();
        }
        assertOutputs(1, 3, 7, 15);
        Servers.await("all is out", () -> served.job("p").getRowsOut() == 8);
        assertThat(served.job("p"))
                .extracting(Job::getError, Job::getRowsWaiting, Job::getObstaclesCount)
                .containsExactly("", 0L, 0);
    }

    @Test
    void aPartitionWithNoRowsShowsAsAQuietInput() throws Exception {
        topics.create(name + "-two", 2, Map.of("retention.ms", "-1"));
        topics.send(name + "-two", 0, "{\"ts\":\"2025-01-01T00:00:01Z\"}", "{\"ts\":\"2025-01-01T00:01:01Z\"}");
        served.apply(chain(
                "w",
                "in 'source':{'path':'/dev/kafka/local/topics/" + name + "-two','time':'ts'}",
                "n 'window':{'size':'1m','aggregates':['count(*) AS n']}"));
        served.awaitRowsIn("w", 2);

        Servers.await("a wait shows", () -> {
            served.pass(Duration.ofSeconds(10));
            return served.job("w").getObstaclesCount() > 0;
        });

        assertThat(served.job("w").getObstaclesList())
                .extracting(Obstacle::getReason, Obstacle::getConnection)
                .containsExactly(tuple(Obstacle.Reason.QUIET_INPUT, "local"));
    }

    @Test
    void aWriteThatHangsShowsThoughNothingHasFailed() throws Exception {
        try (java.sql.Connection holder = database.connect();
                Statement lock = holder.createStatement()) {
            holder.setAutoCommit(false);
            lock.execute("LOCK TABLE " + name);
            pay(4);
            Servers.await(
                    "only the table's row waits",
                    () -> served.job("p").getRowsOut() == 5 && served.job("p").getRowsWaiting() == 1);
            served.pass(Duration.ZERO);

            served.pass(Duration.ofSeconds(10));

            assertThat(served.job("p").getObstaclesList())
                    .extracting(Obstacle::getReason, Obstacle::getNode)
                    .containsExactly(tuple(Obstacle.Reason.STALLED, "table"));
        }
        assertOutputs(1, 3, 7);
    }

    private void assertAnotherFilterIsRefused() {
        ApplyResponse refused =
                served.api.apply(Served.request(pipeline.replace("> 0", "> 4")).build());
        assertThat(refused.getRefusal()).isEqualTo(ApplyResponse.Refusal.LOSS);
        assertThat(refused.getChanges(0).getLossesList())
                .singleElement()
                .asString()
                .contains("'table'", "unwritten");
    }

    private void pay(int... amounts) throws Exception {
        topics.send(
                name + "-in",
                0,
                IntStream.of(amounts)
                        .mapToObj(amount -> "{\"card\":\"a\",\"amount\":" + amount + "}")
                        .toArray(String[]::new));
    }

    private void assertOutputs(int... totals) throws Exception {
        List<String> expected = IntStream.of(totals).mapToObj(String::valueOf).toList();
        String query = "SELECT n FROM " + name + " ORDER BY id";
        Servers.await(
                "the rows are there",
                () -> database.lines(query).size() >= totals.length
                        && topics.lines(name + "-out").size() >= totals.length);
        assertThat(database.lines(query)).isEqualTo(expected);
        assertThat(topics.lines(name + "-out"))
                .map(line -> line.replaceFirst(".*\"n\":(\\d+).*", "$1"))
                .isEqualTo(expected);
    }
}
