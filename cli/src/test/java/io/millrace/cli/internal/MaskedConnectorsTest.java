package io.millrace.cli.internal;

import static io.millrace.testservers.Topics.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.millrace.row.MaskKey;
import io.millrace.testservers.Broker;
import io.millrace.testservers.ClearValues;
import io.millrace.testservers.Database;
import io.millrace.testservers.RegistryStandIn;
import io.millrace.testservers.Topics;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Masked fields of topics and of PostgreSQL's tables. Whatever a run prints or writes is searched for the cards. */
@Tag("slow")
class MaskedConnectorsTest {
    private static final String ANN = "4111111111111111";
    private static final String BOB = "5555555555554444";
    private static final List<String> CARDS = List.of(ANN, BOB);
    private static final MaskKey KEY = MaskKey.fromEnvironment().orElseThrow();
    private static final String MASKED = "card STRING MASKED";

    private static Broker broker;
    private static Database database;
    private static Topics topics;

    @TempDir
    Path folder;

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

    @AfterEach
    void noFileHasACard() throws IOException {
        assertThat(ClearValues.filesWith(CARDS, folder)).isEmpty();
    }

    @Test
    void aJsonTopicsValuesKeysAndHeaders() throws Exception {
        send(
                "pay",
                ANN,
                "{\"pay\":{\"card\":ANN},\"n\":1}",
                "{\"pay\":{\"card\":\"ANN\"",
                "{\"pay\":null,\"n\":\"ANN x\"}");
        send("pay", BOB, "{\"pay\":{\"card\":\"BOB\"},\"n\":2}", null);
        topics.create("paid", 1);
        topics.create("bad", 1);
        Object[] command = {
            "cat " + topic("pay") + " | grep [.pay.card != \"" + BOB + "\"] > kafka://" + broker.address() + "/paid",
            "--schema",
            "pay.card STRING MASKED, kafka_headers.pan STRING MASKED",
            "--dead-letter",
            "kafka://" + broker.address() + "/bad"
        };
        assertThat(journaled(command).err()).contains("5 rows in, 1 out, 0 late, 2 bad");
        assertThat(journaled(command).exit()).isZero();

        assertThat(topics.lines("paid"))
                .singleElement()
                .asString()
                .startsWith(KEY.token(ANN) + " ")
                .contains("\"pay.card\":\"" + KEY.token(ANN), "\"kafka_headers.pan\":\"" + KEY.token(ANN))
                .doesNotContain(CARDS);
        assertThat(topics.lines("bad").toString())
                .contains("offset 1: the JSON is not valid")
                .doesNotContain(CARDS);
        assertThat(run("SELECT n FROM t", topic("pay"), "--schema", "pay.crad STRING MASKED")
                        .err())
                .contains("no key 'pay.crad'");
        assertThat(run("SELECT n FROM t", topic("pay"), "--schema", "kafka_headers.pam STRING MASKED")
                        .err())
                .contains("has no 'kafka_headers.pam'");
        assertThat(run("SELECT kafka_headers FROM t", topic("pay"), "--schema", "pay.card STRING MASKED")
                        .err())
                .contains("'kafka_headers' holds the value of the masked");
        assertThat(run(
                                "SELECT count(*) AS n FROM t WHERE kafka_key = '" + BOB + "'",
                                topic("pay"),
                                "--schema",
                                "kafka_key STRING MASKED, pay.card STRING MASKED",
                                "--on-error",
                                "drop")
                        .out())
                .endsWith("{\"n\":2}\n");
    }

    @Test
    void anAvroTopicsNumbersAndNestedFields() throws Exception {
        try (RegistryStandIn registry = RegistryStandIn.start()) {
            int id = registry.register("avro-value", """
                    {"type":"record","name":"P","fields":[{"name":"card","type":"long"},
                    {"name":"to","type":{"type":"record","name":"T","fields":[{"name":"pan","type":"string"}]}}]}""");
            ByteBuffer value = ByteBuffer.allocate(30).put((byte) 0).putInt(id);
            for (long rest = 2 * Long.parseLong(ANN); rest > 0; rest >>>= 7) {
                value.put((byte) ((rest & 0x7F) | (rest > 0x7F ? 0x80 : 0)));
            }
            value.put((byte) (2 * BOB.length())).put(bytes(BOB));
            topics.create("avro", 1);
            topics.create("tokens", 1);
            topics.send(List.of(
                    new ProducerRecord<>("avro", value.array()),
                    new ProducerRecord<>("avro", Arrays.copyOf(value.array(), 29))));
            String schema = MASKED + ", to.pan STRING MASKED";

            Ran ran = journaled(
                    "SELECT card, `to`.pan AS pan FROM t",
                    topic("avro"),
                    "--schema",
                    schema,
                    "--schema-registry",
                    registry.url(),
                    "--dead-letter",
                    folder.resolve("bad.jsonl"),
                    "--output",
                    "kafka://" + broker.address() + "/tokens");

            assertThat(ran.err()).contains("1 out, 0 late, 1 bad");
            assertThat(run("SELECT * FROM t", topic("tokens"), "--schema-registry", registry.url())
                            .out())
                    .isEqualTo("{\"card\":\"" + KEY.token(ANN) + "\",\"pan\":\"" + KEY.token(BOB) + "\"}\n");
            for (String misspelt : List.of("crad", "to.pam")) {
                assertThat(run(
                                        "SELECT * FROM t",
                                        topic("avro"),
                                        "--schema",
                                        misspelt + " STRING MASKED",
                                        "--schema-registry",
                                        registry.url())
                                .err())
                        .contains("has no field '" + misspelt + "'");
            }
        }
    }

    @Test
    void debeziumsEventsAreKeyedByTheCard() throws Exception {
        send("events", "{\"card\":" + ANN + "}", "{\"op\":\"c\",\"after\":{\"card\":ANN,\"n\":1}}");
        send(
                "events",
                "{\"card\":" + BOB + "}",
                "{\"op\":\"c\",\"after\":{\"card\":BOB,\"n\":2}}",
                "{\"op\":\"u\",\"after\":{\"card\":BOB,\"n\":\"BOB x\"}}",
                "{\"op\":\"d\",\"before\":{\"card\":BOB}}",
                null);
        String address = topic("events") + "&unwrap=debezium";

        Ran ran = journaled(
                "SELECT sum(n) AS n, count(DISTINCT card) AS cards FROM t",
                address,
                "--schema",
                MASKED,
                "--dead-letter",
                folder.resolve("bad.jsonl"));

        assertThat(ran.out().lines().map(line -> line.replaceAll("\\D", "")))
                .as(ran.err())
                .containsExactly("11", "32", "11");
        assertThat(run("SELECT * FROM t", address, "--schema", "crad STRING MASKED")
                        .err())
                .contains("no key 'crad'");
    }

    @Test
    void aCapturedTableMeetsAQuerysBlacklistAndFillsAnother() throws Exception {
        database.execute(
                "CREATE TABLE cards (card bigint PRIMARY KEY, at timestamp); CREATE TABLE black (card char(19), at timestamp);"
                        + "CREATE TABLE hits (card text PRIMARY KEY, last4 text);"
                        + "INSERT INTO cards VALUES (" + ANN + ", 'infinity'), (" + BOB + ", '2026-01-01');"
                        + "INSERT INTO black VALUES ('" + ANN + "', 'infinity'), ('" + BOB + "', '2026-01-01')");
        Path login = Files.writeString(
                folder.resolve("db.properties"), "user=" + Database.USER + "\npassword=" + Database.PASSWORD + "\n");
        String address = database.url().replace("jdbc:postgresql:", "postgres-cdc:") + "/cards?stop=end";

        Ran ran = journaled(
                "SELECT c.card, last4 FROM c JOIN b ON c.card = b.card WHERE c.at = b.at",
                address,
                "--schema",
                MASKED + " KEEP LAST 4 AS last4",
                "--table",
                "b=" + database.url(),
                "--table-query",
                "b=SELECT * FROM black",
                "--schema",
                "b=" + MASKED,
                "--jdbc-config",
                login,
                "--dead-letter",
                folder.resolve("bad.jsonl"),
                "--output",
                database.url(),
                "--output-table",
                "hits",
                "--key",
                "card");

        assertThat(ran.err()).contains("2 bad");
        assertThat(database.lines("SELECT * FROM hits")).containsExactly(KEY.token(BOB) + "|4444");
        assertThat(Files.readAllLines(folder.resolve("bad.jsonl")))
                .hasSize(2)
                .allMatch(line -> line.contains("field 'at' is TIMESTAMP"));
        assertThat(run("SELECT * FROM c", address, "--schema", "crad STRING MASKED", "--jdbc-config", login)
                        .err())
                .contains("no column 'crad'");
    }

    /** Each message has its key in a header too. */
    private static void send(String topic, String key, String... values) throws Exception {
        if (!topics.admin().listTopics().names().get().contains(topic)) {
            topics.create(topic, 1);
        }
        for (String value : values) {
            ProducerRecord<byte[], byte[]> message = new ProducerRecord<>(
                    topic,
                    bytes(key),
                    value == null ? null : bytes(value.replace("ANN", ANN).replace("BOB", BOB)));
            message.headers().add("pan", bytes(key));
            topics.send(List.of(message));
        }
    }

    private static String topic(String name) {
        return "kafka://" + broker.address() + "/" + name + "?stop=end";
    }

    private Ran journaled(Object... arguments) {
        return run(Stream.concat(Stream.of(arguments), Stream.of("--journal", folder.resolve("journal")))
                .toArray());
    }

    private static Ran run(Object... arguments) {
        Ran ran = Ran.command(
                Stream.concat(Stream.of("run"), Stream.of(arguments)).toArray());
        assertThat(ran.out() + ran.err()).doesNotContain(CARDS);
        return ran;
    }
}
