package io.millrace.connectors.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.millrace.connectors.kafka.DebeziumFeed.Format;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.RowStream;
import io.millrace.engine.Sink;
import io.millrace.operators.Aggregates;
import io.millrace.row.Schema;
import io.millrace.testservers.Broker;
import io.millrace.testservers.Database;
import io.millrace.testservers.RegistryStandIn;
import io.millrace.testservers.Servers;
import io.millrace.testservers.Topics;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Holds what is read from Debezium's topics to the database that they come from. */
@Tag("slow")
@ExtendWith(SharedBroker.class)
class DebeziumEngineTest {
    private static final int IDS = 40;
    private static final Schema CARD = Schema.builder()
            .int64("id")
            .string("card")
            .string("bank")
            .decimal("most", 12, 2)
            .build();

    /** Too large for a row's page, and so left out of updates that don't change it. */
    private static final String LARGE = "(SELECT string_agg(md5(n::text), '') FROM generate_series(1, 100) n)";

    /** By its type, a value that PostgreSQL keeps apart from its row. */
    private static final Map<String, String> LARGE_VALUES = Map.of(
            "numeric(5,1)[]",
            "array_fill(1.5, '{900}')",
            "timestamptz[]",
            "array_fill(now(), '{900}')",
            "date[]",
            "array_fill(current_date, '{900}')",
            "varbit",
            "repeat('10', 12000)::varbit");

    private static Broker broker;
    private static Database database;
    private static RegistryStandIn registry;
    private static DebeziumFeed feed;

    @BeforeAll
    static void start(Broker shared, Topics topics) throws Exception {
        assumeTrue(Database.isInstalled(), Database.MISSING);
        broker = shared;
        database = Database.start();
        registry = RegistryStandIn.start();
        database.execute("""
                CREATE TABLE cards (id int PRIMARY KEY, card text, bank text, most numeric(12, 2));
                INSERT INTO cards SELECT n, 'card' || n || '/0', 'bank' || mod(n, 3), n * 100.25 FROM generate_series(0, 9) n;
                CREATE TABLE kinds (id bigint PRIMARY KEY, price numeric(10, 2), wide numeric(50, 4), free numeric, day date, ms timestamp(3), us timestamp,
                  zoned timestamptz, clock time, short_clock time(3), doc jsonb, ref uuid, raw bytea, flag boolean, real_number float8, prices numeric(5, 1)[], days date[]);
                CREATE TABLE notes (id int PRIMARY KEY, n int, body text, raw bytea, doc jsonb, words text[], numbers int[], refs uuid[]);
                """);
        for (String column : List.of("body", "raw", "doc", "words", "numbers", "refs")) {
            database.execute("ALTER TABLE notes ALTER " + column + " SET STORAGE EXTERNAL");
        }

        for (String type : LARGE_VALUES.keySet()) {
            database.execute(
                    "CREATE TABLE %1$s (id int PRIMARY KEY, n int, v %2$s); ALTER TABLE %1$s ALTER v SET STORAGE EXTERNAL"
                            .formatted(tableOf(type), type));
        }
        for (Format format : Format.values()) {
            for (String type : LARGE_VALUES.keySet()) {
                topics.create(format.topicOf(tableOf(type)), 1);
            }
            topics.create(format.topicOf("cards"), 3);
            topics.create(format.topicOf("kinds"), 1);
            topics.create(format.topicOf("notes"), 1);
        }
        feed = new DebeziumFeed(database, topics, registry);
    }

    @AfterAll
    static void stop() throws Exception {
        try (Database own = database;
                RegistryStandIn schemas = registry;
                DebeziumFeed events = feed) {
            feed = null;
        }
    }

    /** A blacklist that is looked up by another field than its key, a running aggregate, and a sink with a key. */
    private static final class Followers implements AutoCloseable {
        final Mirror rows;
        final Mirror totals;
        final Prober blacklist;
        final Job job;

        Followers(Format format, Path journals, Followers earlier) throws IOException {
            rows = earlier == null ? new Mirror("id") : earlier.rows;
            totals = earlier == null ? new Mirror("bank") : earlier.totals;
            Pipeline pipeline = Pipeline.named("followers");
            // With no schema in the messages, only a declared type has the decimal's scale.
            RowStream cards = pipeline.table(
                    "cards",
                    (format == Format.BARE ? input(format, "cards").schema(CARD) : input(format, "cards")).open());
            blacklist = new Prober(pipeline, "payments", cards, "card");
            cards.to("rows", Sink.committingTo(rows));
            cards.keyBy("bank")
                    .aggregate(Aggregates.count(), Aggregates.sum("most"))
                    .to("totals", Sink.committingTo(totals));
            job = pipeline.start(JobOptions.inline().journal(journals.resolve(format.name())));
        }

        @Override
        public void close() {
            job.close();
        }
    }

    @Test
    void aLookupAnAggregateAndASinkEndEqualToTheTable(@TempDir Path journals) throws Exception {
        Random random = new Random(20);
        Map<Format, Followers> all = new HashMap<>();
        for (int start = 0; start < 2; start++) {
            try {
                for (Format format : Format.values()) {
                    all.put(format, new Followers(format, journals, all.get(format)));
                    assertThat(all.get(format).blacklist.find(all.get(format).job, everyCard()))
                            .as("as %s starts", format)
                            .isEqualTo(lines("SELECT * FROM cards"));
                }
                change(random, 300);
                for (Followers each : all.values()) {
                    assertFollow(each);
                }
            } finally {
                all.values().forEach(Followers::close);
            }
            change(random, 100);
        }
    }

    @Test
    void eachTypeIsDecodedByItsSchema() throws Exception {
        database.execute("""
                INSERT INTO kinds VALUES (9007199254740993, -101.25, 12345678901234567890.1234, 0.000000000123, '1969-07-20', '2024-02-29 23:59:59.123',
                  '1901-01-01 00:00:00.000001', '2024-06-01 12:00:00.5+05:45', '24:00:00', '09:30:00.25', '{"a": [1, 2.50]}',
                  'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '\\x00ff', true, 0.1, '{1.5,NULL}', '{2024-01-31}');
                INSERT INTO kinds (id) VALUES (2);
                ALTER TABLE kinds ALTER price TYPE numeric(12, 3), ADD added int;
                INSERT INTO kinds (id, price, added) VALUES (3, 0.125, 7);
                INSERT INTO kinds (id, us) VALUES (4, 'infinity');
                """);
        feed.catchUp();

        for (Format format : List.of(Format.WRAPPED, Format.AVRO)) {
            Reader reader = Reader.toEnd(input(format, "kinds"));
            assertThat(reader.rows)
                    .as(format.name())
                    .containsExactly(
                            "9007199254740993|-101.250|12345678901234567890.1234|1.23E-10|1969-07-20T00:00:00Z|2024-02-29T23:59:59.123Z"
                                    + "|1901-01-01T00:00:00.000001Z|2024-06-01T06:15:00.500Z|24:00:00|09:30:00.25|{\"a\":[1,2.50]}"
                                    + "|a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11|00ff|true|0.1|[1.5,null]|[\"2024-01-31\"]|null|insert",
                            "2" + "|null".repeat(17) + "|insert",
                            "3|0.125" + "|null".repeat(15) + "|7|insert");
            assertThat(reader.bad).singleElement().asString().contains("'us'", "us STRING");
        }
    }

    @Test
    void largeValuesOutlastUpdatesAndAChangeOfKeyUntilATruncation() throws Exception {
        database.execute(
                "INSERT INTO notes SELECT 1, 0, t, t::bytea, to_jsonb(t), ARRAY[t], array_fill(7, '{900}'), array_fill(md5(t)::uuid, '{200}')FROM "
                        + LARGE + " large(t)");
        database.execute("UPDATE notes SET n = 1");
        database.execute("UPDATE notes SET id = 2");
        String body = database.lines("SELECT body FROM notes").get(0);
        database.execute("TRUNCATE notes");
        feed.catchUp();

        for (Format format : Format.values()) {
            Reader reader = Reader.toEnd(input(format, "notes").changes(KafkaChanges.LOG));
            assertThat(reader.bad).as(format.name()).isEmpty();
            String large = reader.rows
                    .get(0)
                    .substring(
                            reader.rows.get(0).indexOf(body), reader.rows.get(0).lastIndexOf('|'));
            assertThat(reader.rows.stream()
                            .map(row -> row.replace(large, "large").replace(".0|", "|")))
                    .as(format.name())
                    .containsExactly(
                            "1|0|large|insert",
                            "1|1|large|update",
                            "1|1|large|delete",
                            "2|1|large|update",
                            "2|1|large|delete");
            assertThat(Reader.toEnd(input(format, "notes").changes(KafkaChanges.NONE)).bad)
                    .as("the updates left values out")
                    .hasSize(2);
        }
    }

    @Test
    void aLargeValueOfAnyTypeIsKeptOrItsUpdateRefused() throws Exception {
        for (String type : LARGE_VALUES.keySet()) {
            for (String statement : List.of(
                    "INSERT INTO %s VALUES (1, 0, " + LARGE_VALUES.get(type) + ")",
                    "UPDATE %s SET n = 1",
                    "ALTER TABLE %s REPLICA IDENTITY FULL",
                    "UPDATE %s SET n = 2",
                    "UPDATE %s SET n = 3, v = NULL")) {
                database.execute(statement.formatted(tableOf(type)));
            }
        }
        feed.catchUp();
        SoftAssertions each = new SoftAssertions();
        for (String type : LARGE_VALUES.keySet()) {
            for (Format format : Format.values()) {
                Reader reader = Reader.toEnd(input(format, tableOf(type)));
                String large =
                        reader.rows.isEmpty() ? "none" : reader.rows.get(0).split("\\|")[2];
                List<String> expected = new ArrayList<>(
                        List.of("1|0|large|insert", "1|1|large|update", "1|2|large|update", "1|3|null|update"));
                if (reader.bad.size() == 1 && reader.bad.get(0).contains("NULL for 'v'")) {
                    expected.remove(1);
                }
                each.assertThat(reader.rows.stream()
                                .map(row -> row.replace(large, "large").replace(".0|", "|"))
                                .map(row -> row.substring(0, Math.min(60, row.length()))))
                        .as(type + " as " + format)
                        .containsExactlyElementsOf(expected);
            }
        }
        each.assertAll();
    }

    private static String tableOf(String type) {
        return "large_" + type.replaceAll("\\W", "_");
    }

    private static void assertFollow(Followers followers) throws Exception {
        List<String> rows = lines("SELECT * FROM cards");
        List<String> totals = lines("SELECT bank, count(*), sum(most) FROM cards GROUP BY bank");
        Servers.await(
                "all three are as the table",
                () -> followers.job.failure().isPresent()
                        || (followers.rows.lines().equals(rows)
                                && followers.totals.lines().equals(totals)
                                && followers
                                        .blacklist
                                        .find(followers.job, everyCard())
                                        .equals(rows)));
        assertThat(followers.job.failure()).isEmpty();
    }

    private static void change(Random random, int times) throws Exception {
        StringBuilder sql = new StringBuilder();
        for (int i = 0; i < times; i++) {
            int id = random.nextInt(IDS);
            int other = random.nextInt(IDS);
            String most = BigDecimal.valueOf(random.nextInt(20_000_000) - 10_000_000, 2)
                    .toPlainString();
            sql.append(
                            switch (random.nextInt(5)) {
                                case 0 -> "DELETE FROM cards WHERE id = " + id;
                                case 1 ->
                                    "UPDATE cards SET id = " + other + ", card = 'card" + other + "/0' WHERE id = " + id
                                            + " AND NOT EXISTS (SELECT FROM cards WHERE id = " + other + ")";
                                default ->
                                    "INSERT INTO cards VALUES (" + id + ", 'card" + id + "/" + random.nextInt(2)
                                            + "', 'bank" + random.nextInt(5) + "', " + most
                                            + ") ON CONFLICT (id) DO UPDATE SET card = excluded.card, bank = excluded.bank, most = excluded.most";
                            })
                    .append(';');
        }
        database.execute(sql.toString());
        feed.catchUp();
    }

    private static List<String> everyCard() {
        return IntStream.range(0, 2 * IDS)
                .mapToObj(n -> "card" + n / 2 + "/" + n % 2)
                .toList();
    }

    private static List<String> lines(String query) throws Exception {
        return database.lines(query).stream().sorted().toList();
    }

    private static KafkaInput input(Format format, String table) {
        KafkaInput input =
                KafkaInput.of(broker.address(), format.topicOf(table)).unwrapDebezium();
        return format == Format.AVRO ? input.schemaRegistry(registry.url()) : input;
    }
}
