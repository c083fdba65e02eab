package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.millrace.testservers.Broker;
import io.millrace.testservers.Database;
import io.millrace.testservers.RegistryStandIn;
import io.millrace.testservers.Servers;
import io.millrace.testservers.Topics;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The command's options for topics and databases. */
class ServersIT {
    private static Broker broker;
    private static Topics topics;

    @TempDir
    Path folder;

    @BeforeAll
    static void startBroker() throws Exception {
        broker = Broker.start();
        topics = broker.topics();
        topics.create("payments", 1);
        topics.send(
                "payments",
                0,
                "{\"ts\":1000,\"card\":\"a\",\"amount\":5}",
                "{\"ts\":2000,\"card\":\"b\",\"amount\":7.5}",
                "{\"ts\":12000,\"card\":\"a\",\"amount\":1}",
                "{\"ts\":3000,\"card\":\"a\",\"amount\":9}",
                "oops");
    }

    @AfterAll
    static void stopBroker() throws Exception {
        topics.close();
        broker.close();
    }

    @Test
    void aNewJournalRepeatsNoRowsInATopicWithoutConsent() throws Exception {
        topics.create("repeats", 2);
        topics.send("repeats", 1, "of another writer");
        Path in = Files.writeString(folder.resolve("in.csv"), "k\na\n");
        String out = address("repeats");
        assertThat(Ran.command("run", "SELECT k FROM t", in, "--output", out, "--journal", folder.resolve("1"))
                        .exit())
                .isZero();

        Ran refused = Ran.command("run", "SELECT k FROM t", in, "--output", out, "--journal", folder.resolve("2"));

        assertThat(refused.exit()).isEqualTo(2);
        assertThat(refused.err()).contains("repeats", "an earlier run", "--allow-loss");
        assertThat(topics.lines("repeats")).hasSize(2);
        Ran edited = Ran.command(
                "run", "SELECT upper(k) AS k FROM t", in, "--output", out, "--journal", folder.resolve("3"));
        assertThat(edited.exit()).as("an edited query").isEqualTo(2);
        Path other = Files.writeString(folder.resolve("other.csv"), "k\nb\n");
        assertThat(Ran.command("run", "SELECT k FROM t", other, "--output", out, "--journal", folder.resolve("3"))
                        .exit())
                .as("another input")
                .isZero();
        assertThat(Ran.command(
                                "run",
                                "SELECT k FROM t",
                                in,
                                "--output",
                                out,
                                "--journal",
                                folder.resolve("2"),
                                "--allow-loss")
                        .exit())
                .isZero();
        assertThat(topics.lines("repeats")).hasSize(4);
    }

    @Test
    void aTombstoneDeletesWhereverATopicIsOnlyLookedUpIn() throws Exception {
        topics.create("banned", 1);
        topics.send(List.of(
                new ProducerRecord<>("banned", Topics.bytes("1"), Topics.bytes("{\"card\":\"a\"}")),
                new ProducerRecord<>("banned", Topics.bytes("2"), Topics.bytes("{\"card\":\"b\"}")),
                new ProducerRecord<byte[], byte[]>("banned", Topics.bytes("1"), null)));
        String paid = "p=" + Files.writeString(folder.resolve("p.csv"), "card\na\nb\n");
        String banned = "b=" + address("banned");
        String join = "SELECT p.card FROM p JOIN b ON p.card = b.card";

        assertThat(Ran.command("run", join, "--input", paid, "--table", banned)
                        .out()
                        .lines())
                .containsExactly("{\"card\":\"b\"}");
        assertThat(Ran.command("run", "CREATE TABLE b (card STRING); " + join, "--input", paid, "--input", banned)
                        .out()
                        .lines())
                .containsExactly("{\"card\":\"b\"}");
        assertThat(Ran.command("explain", join.replace("JOIN", "LOOKUP JOIN"), "--input", paid, "--input", banned)
                        .out())
                .contains("b/rows");
        assertThat(Ran.command("explain", "SELECT card FROM b", "--input", banned)
                        .out())
                .doesNotContain("b/rows");
        assertThat(Ran.command(
                                "run",
                                "SELECT card FROM b WHERE change_kind = 'delete'",
                                "--input",
                                banned + "?changes=log&stop=end")
                        .out()
                        .lines())
                .containsExactly("{\"card\":\"a\"}");
    }

    @Test
    void aTopicIsReadAgainUnlessTheRunStartsAtItsEnd() {
        String from = "payments=" + address("payments?stop=end");
        List<String> starts = List.of("", "&start=latest", "");

        assertThat(IntStream.range(0, 3)
                        .map(run -> Ran.command(
                                        "run",
                                        "SELECT card FROM payments",
                                        "--input",
                                        from + starts.get(run),
                                        "--output",
                                        address("cards"),
                                        "--dead-letter",
                                        address("no-cards"),
                                        "--journal",
                                        folder.resolve("j" + run))
                                .exit()))
                .containsExactly(0, 0, 2);
        assertThat(topics.lines("cards")).hasSize(4);
    }

    @Test
    void aNewJournalRepeatsNoRowsInATableWithoutConsent() throws Exception {
        assumeTrue(Database.isInstalled(), Database.MISSING);
        Path in = Files.writeString(folder.resolve("in.csv"), "k\na\n");
        Path query = Files.writeString(folder.resolve("q.sql"), "SELECT k FROM t");
        Path login = Files.writeString(
                folder.resolve("db.properties"), "user=" + Database.USER + "\npassword=" + Database.PASSWORD);
        try (Database database = Database.start()) {
            AtomicInteger runs = new AtomicInteger();
            Function<String, Ran> run = more -> Ran.command(Stream.concat(
                            Stream.of(
                                    "run",
                                    "-f",
                                    query,
                                    in,
                                    "--output",
                                    database.url(),
                                    "--jdbc-config",
                                    login,
                                    "--journal",
                                    folder.resolve("j" + runs.incrementAndGet()),
                                    "--output-table"),
                            Stream.of(more.split(" ", -1)))
                    .toArray());
            database.execute("CREATE TABLE ks (k text); INSERT INTO ks VALUES ('other')");
            assertThat(run.apply("ks").exit()).isZero();

            assertThat(run.apply("ks").err()).contains("the table ks", "an earlier run of this job", "--allow-loss");
            Files.writeString(query, "SELECT k FROM t WHERE k <> 'z'");
            Files.writeString(in, "k\na\nb\n");
            assertThat(run.apply("ks").exit())
                    .as("an edited query over a grown file")
                    .isEqualTo(2);
            Files.writeString(in, "k\nc\n");
            assertThat(run.apply("ks").exit()).as("the next day's file").isZero();
            assertThat(run.apply("ks --allow-loss").exit()).isZero();
            assertThat(database.lines("SELECT k FROM ks ORDER BY k")).containsExactly("a", "c", "c", "other");

            database.execute("TRUNCATE ks");
            assertThat(run.apply("ks").exit()).as("an emptied table").isZero();
            assertThat(run.apply("keyed --key k").exit()).isZero();
            assertThat(run.apply("keyed --key k").exit()).as("an upsert").isZero();
        }
    }

    @Test
    void resultsLateRowsAndBadRowsEachGoToATopic() throws Exception {
        Ran ran = Ran.command(
                "run",
                "SELECT card, sum(amount) AS total, max(kafka_offset) AS last FROM payments GROUP BY card, TumblingWindow('10s') WITH (TIMESTAMP='ts', TIMEUNIT='ms')",
                "--input",
                "payments=" + address("payments?stop=end&group=totals"),
                "--output",
                address("totals"),
                "--key",
                "card",
                "--late",
                address("late"),
                "--dead-letter",
                address("bad"));
        assertThat(ran.err()).isEqualTo("5 rows in, 3 out, 1 late, 1 bad\n");
        assertThat(topics.lines("totals"))
                .containsExactly(
                        "a {\"card\":\"a\",\"total\":5,\"last\":0}",
                        "b {\"card\":\"b\",\"total\":7.5,\"last\":1}",
                        "a {\"card\":\"a\",\"total\":1,\"last\":2}");
        assertThat(topics.lines("late"))
                .containsExactly("{\"ts\":3000,\"card\":\"a\",\"amount\":9,\"kafka_offset\":3}");
        assertThat(topics.lines("bad"))
                .singleElement()
                .asString()
                .contains("\"place\":\"topic payments partition 0 offset 4\"", "\"row\":\"oops\"");
        Servers.await("the group has no lag", () -> topics.offsetsOf("totals").equals(Map.of(0, 5L)));
    }

    @Test
    void aPipeFromTopicToTopicKeepsItsMessagesKeys() throws Exception {
        keyed(
                "web_visits",
                0,
                "ann {\"status_code\":200,\"page\":\"/\"}",
                "bob {\"status_code\":404,\"page\":\"/x\"}",
                "ann {\"status_code\":200,\"page\":\"/y\"}");
        String visits = "/dev/kafka/local/topics/web_visits?stop=end";
        assertThat(pipe("grep " + visits + " [.status_code == 200] > /dev/kafka/local/topics/ok_visits")
                        .err())
                .isEqualTo("3 rows in, 2 out, 0 late, 0 bad\n");
        assertThat(topics.lines("ok_visits"))
                .containsExactly(
                        "ann {\"status_code\":200,\"page\":\"/\"}", "ann {\"status_code\":200,\"page\":\"/y\"}");
        assertThat(pipe("cat " + visits + " | cut .page | wc").out())
                .isEqualTo(
                        "{\"key\":\"ann\",\"count\":1}\n{\"key\":\"bob\",\"count\":1}\n{\"key\":\"ann\",\"count\":2}\n");
        assertThat(pipe("grep -k BO " + visits).out()).isEqualTo("{\"status_code\":404,\"page\":\"/x\"}\n");
        assertThat(pipe("grep -k BO " + visits + " | cut .kafka_key").out()).isEqualTo("{\"kafka_key\":\"bob\"}\n");
        assertThat(pipe("cat " + visits + " > /dev/kafka/local/topics/web_visits")
                        .err())
                .contains("would read what the job writes");
        pipe("echo '{\"a\":1}' > /dev/kafka/local/topics/echoed");
        assertThat(topics.lines("echoed")).containsExactly("{\"a\":1}");
    }

    @Test
    void topicsAreJoinedByKeyWithinFiveMinutes() throws Exception {
        keyed("orders", 0, "a {\"qty\":1}", "b {\"qty\":2}");
        keyed("fills", 300_000, "a {\"px\":10}", "b {\"px\":20}");
        assertThat(pipe("cat /dev/kafka/local/topics/orders?stop=end | join /dev/kafka/local/topics/fills?stop=end")
                        .out())
                .as("the second pair is a millisecond too far apart")
                .isEqualTo("{\"orders\":{\"qty\":1},\"fills\":{\"px\":10}}\n");
    }

    private static Ran pipe(String text) {
        return Ran.command("run", text, "--kafka", "local=" + broker.address());
    }

    /** Each is a key, a space and a value. Their times start this long after a fixed one, and spread out from there. */
    private static void keyed(String topic, long afterMs, String... messages) throws Exception {
        topics.create(topic, 1, Map.of("retention.ms", "-1"));
        topics.send(IntStream.range(0, messages.length)
                .mapToObj(i -> new ProducerRecord<>(
                        topic,
                        0,
                        1_700_000_000_000L + afterMs + (afterMs > 0 ? 2L * i : i),
                        Topics.bytes(messages[i].split(" ", 2)[0]),
                        Topics.bytes(messages[i].split(" ", 2)[1])))
                .toList());
    }

    @Test
    void anUnreadableMessageFailsTheJobAndCanBeSkipped() {
        Object[] command = {"run", "SELECT card FROM p", address("payments?stop=end"), "--journal", folder};
        Ran failed = Ran.command(command);
        assertThat(failed.exit()).isEqualTo(1);
        assertThat(failed.out().lines()).hasSize(4);
        assertThat(failed.err()).contains("topic payments partition 0 offset 4: the JSON is not valid", "--skip 8");
        assertThat(Ran.command(command[0], command[1], command[2], "--journal", folder, "--skip", 8)
                        .exit())
                .isZero();
        assertThat(Ran.command("journal", "dump", folder).out())
                .contains("partition open", "checksum", "skipped unreadable", "partition end");
    }

    @Test
    void aWrongAvroFieldIsAQueryError() throws Exception {
        try (RegistryStandIn registry = RegistryStandIn.start()) {
            registry.register(
                    "avro-value",
                    "{\"type\":\"record\",\"name\":\"P\",\"fields\":[{\"name\":\"amount\",\"type\":\"long\"}]}");
            topics.create("avro", 1);
            topics.send(List.of(new ProducerRecord<>("avro", new byte[] {0, 0, 0, 0, 1, 84})));
            String input = address("avro?stop=end");
            assertThat(Ran.command("run", "SELECT * FROM p", input, "--schema-registry", registry.url())
                            .out())
                    .isEqualTo("{\"amount\":42}\n");
            Ran wrong = Ran.command("run", "SELECT amont FROM p", input, "--schema-registry", registry.url());
            assertThat(wrong.exit()).isEqualTo(2);
            assertThat(wrong.err()).contains("'amont'", "'amount'");
            registry.register(
                    "avro-value",
                    "{'type':'record','name':'P','fields':[{'name':'shop','type':['null',{'type':'record','name':'S','fields':[{'name':'country','type':'string'}]}]}]}"
                            .replace('\'', '"'));
            assertThat(Ran.command("run", "SELECT shop.contry FROM p", input, "--schema-registry", registry.url())
                            .err())
                    .contains("has no field 'shop.contry'", "'country'");
        }
    }

    @Test
    void tablesComeFromADatabaseOrATopicAndResultsAreUpserted() throws Exception {
        assumeTrue(Database.isInstalled(), Database.MISSING);
        try (Database database = Database.start()) {
            database.execute("CREATE TABLE cards AS SELECT 'a' AS card, 'Lisbon' AS city");
            topics.create("limits", 1);
            topics.send("limits", 0, "{\"card\":\"a\",\"most\":1}", "{\"card\":\"a\",\"most\":2}");
            Path login = Files.writeString(
                    folder.resolve("db.properties"), "user=" + Database.USER + "\npassword=" + Database.PASSWORD);
            Ran ran = Ran.command(
                    "run",
                    "SELECT city, most, rate, sum(amount) AS total FROM p JOIN Cards c ON p.card = c.card JOIN limits l ON p.card = l.card "
                            + "JOIN rates r ON p.card = r.card GROUP BY city",
                    address("payments?stop=end"),
                    "--table=cards=" + database.url(),
                    "--table=limits=" + address("limits"),
                    "--table=rates=" + database.url(),
                    "--table-query=rates=SELECT card, 1.5::numeric(2, 1) AS rate FROM cards WHERE card = 'a'",
                    "--jdbc-config=" + login,
                    "--on-error=drop",
                    "--output=" + database.url(),
                    "--output-table=spend",
                    "--key=city");
            assertThat(ran.exit()).as(ran.err()).isZero();
            assertThat(database.lines("SELECT * FROM spend")).containsExactly("Lisbon|2|1.5|15");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "KAFKA/payments?strat=latest | has no parameter 'strat'",
                "KAFKA/payments?start=yesterday | start can't be 'yesterday'",
                "KAFKA | write kafka://HOST:PORT/TOPIC",
                "KAFKA/pay*ments | is no Kafka topic",
                "kafka://ann:hunter2@127.0.0.1/t | takes no user or password",
                "KAFKA/payments --format csv | --format is for files",
                "KAFKA/payments --output KAFKA/payments | would read what the job writes",
                "KAFKA/payments --output KAFKA/out --key crd | there is no field 'crd'",
                "KAFKA/payments --output KAFKA/out?format=avro | give one of json, raw",
                "KAFKA/payments --key card | --key is for an --output",
                "KAFKA/payments --output jdbc:postgresql://127.0.0.1/db | add --output-table NAME",
                "KAFKA/payments --output-table t | --output-table is for a database",
                "KAFKA/payments --output postgres://ann:hunter2@127.0.0.1/db | give a file, kafka://",
                "KAFKA/payments --late jdbc:postgresql://127.0.0.1/db | a database is for the results",
                "KAFKA/payments --table-query x=y | --table-query can't be",
                "KAFKA/payments --kafka-config none.properties | there is no such file",
                "jdbc:postgresql://127.0.0.1/db?password=hunter2 | give it with --table",
                "--input jdbc:postgresql://127.0.0.1/db?password=hunter2 | give NAME=SOURCE",
                "KAFKA/payments --outptu=jdbc:postgresql://127.0.0.1/db?password=hunter2 | Unknown option"
            })
    void aMisuseIsNamedWithoutItsSecrets(String arguments, String reason) {
        Ran ran = Ran.command((Object[]) ("run|SELECT card FROM p|"
                        + arguments
                                .replace("KAFKA", "kafka://" + broker.address())
                                .replace(' ', '|'))
                .split("\\|"));
        assertThat(ran.err()).contains(reason).doesNotContain("hunter2");
        assertThat(ran.exit()).isEqualTo(2);
    }

    @Test
    void aJournalKeepsItsSchemaWhateverTheTopicsFirstMessageIsNow() throws Exception {
        topics.create("changing", 2);
        topics.send("changing", 1, "{\"n\":1}");
        Path journal = folder.resolve("journal");
        Path out = folder.resolve("out.jsonl");
        assertThat(Ran.command(
                                "run",
                                "SELECT * FROM p LIMIT 1",
                                address("changing"),
                                "--journal",
                                journal,
                                "--output",
                                out)
                        .exit())
                .isZero();
        topics.send("changing", 0, "{\"other\":true,\"n\":\"text\"}");
        Ran again = Ran.command(
                "run", "SELECT * FROM p LIMIT 1", address("changing"), "--journal", journal, "--output", out);
        assertThat(again.exit()).as(again.err()).isZero();
        assertThat(out).hasContent("{\"n\":1}");
    }

    private static String address(String topic) {
        return "kafka://" + broker.address() + "/" + topic;
    }
}
