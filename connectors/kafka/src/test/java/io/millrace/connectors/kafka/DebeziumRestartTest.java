package io.millrace.connectors.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.millrace.connectors.kafka.DebeziumFeed.Format;
import io.millrace.row.Schema;
import io.millrace.testservers.Broker;
import io.millrace.testservers.Database;
import io.millrace.testservers.RegistryStandIn;
import io.millrace.testservers.Topics;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Debezium's own engine starts again with no offsets: first on an older slot, so that it repeats its events, and then with a new snapshot. */
@Tag("slow")
@ExtendWith(SharedBroker.class)
class DebeziumRestartTest {
    @Test
    void tablesWithAndWithoutAKeyEndAsTheDatabaseHasThem(Broker broker, Topics topics) throws Exception {
        assumeTrue(Database.isInstalled(), Database.MISSING);
        try (Database database = Database.start();
                RegistryStandIn registry = RegistryStandIn.start()) {
            for (Format format : Format.values()) {
                topics.create(format.topicOf("banned"), 1);
                topics.create(format.topicOf("visits"), 1);
            }
            database.execute("CREATE TABLE banned (id int PRIMARY KEY); INSERT INTO banned VALUES (1), (2), (3), (4);"
                    + "CREATE TABLE visits (id int); INSERT INTO visits VALUES (1), (1)");
            try (DebeziumFeed feed = new DebeziumFeed(database, topics, registry)) {
                database.execute("SELECT pg_copy_logical_replication_slot('debezium', 'older')");
                database.execute("INSERT INTO visits VALUES (1); COPY visits FROM PROGRAM 'yes 2 | head -20'");
                feed.catchUp();
            }
            // A worker takes longer to come back than this engine does.
            database.execute("SELECT pg_sleep(1)");
            new DebeziumFeed(database, topics, registry, Map.of("slot.name", "older", "snapshot.mode", "no_data"))
                    .close();

            assertThat(topics.lines(Format.BARE.topicOf("visits"))).hasSize(2 + 2 * 21);
            for (Format format : Format.values()) {
                assertThat(idsOf(input(broker, registry, format, "visits")))
                        .as(format.name())
                        .isEqualTo(database.lines("SELECT id FROM visits ORDER BY id"));
            }

            database.execute(
                    "DELETE FROM banned WHERE id = 2; INSERT INTO banned VALUES (5); TRUNCATE visits; INSERT INTO visits VALUES (1), (3), (3)");
            new DebeziumFeed(database, topics, registry, Map.of("slot.name", "newer")).close();

            for (Format format : Format.values()) {
                for (String table : List.of("banned", "visits")) {
                    KafkaInput input = input(broker, registry, format, table);
                    assertThatThrownBy(() -> Reader.toEnd(input)).hasMessageContaining("snapshots=whole");
                    assertThat(idsOf(input.snapshots(KafkaSnapshots.WHOLE)))
                            .as(table + " as " + format)
                            .isEqualTo(database.lines("SELECT id FROM " + table + " ORDER BY id"));
                }
            }
        }
    }

    /** Those that its inserts and deletes leave. */
    private static List<String> idsOf(KafkaInput input) throws Exception {
        List<String> ids = new ArrayList<>();
        for (String row : Reader.toEnd(input).rows) {
            String id = row.substring(0, row.indexOf('|'));
            assertThat(row.endsWith("delete") ? ids.remove(id) : ids.add(id)).isTrue();
        }
        return ids.stream().sorted().toList();
    }

    private static KafkaInput input(Broker broker, RegistryStandIn registry, Format format, String table) {
        KafkaInput input = KafkaInput.of(broker.address(), format.topicOf(table))
                .unwrapDebezium()
                .schema(Schema.builder().int64("id").build());
        return format == Format.AVRO ? input.schemaRegistry(registry.url()) : input;
    }
}
