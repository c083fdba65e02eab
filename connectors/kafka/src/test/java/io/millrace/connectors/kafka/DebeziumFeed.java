package io.millrace.connectors.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.debezium.embedded.Connect;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.millrace.testservers.Database;
import io.millrace.testservers.RegistryStandIn;
import io.millrace.testservers.Servers;
import io.millrace.testservers.Topics;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.storage.MemoryOffsetBackingStore;
import org.apache.kafka.connect.storage.SimpleHeaderConverter;

/** Runs Debezium's embedded engine on a database, and writes each event to a topic for each format, as a Connect worker would. */
final class DebeziumFeed implements AutoCloseable {
    enum Format {
        WRAPPED,
        BARE,
        AVRO;

        String topicOf(String table) {
            return "debezium." + table + "." + name();
        }
    }

    private final KafkaProducer<byte[], byte[]> producer;
    private final ConnectAvro avro;
    private final JsonConverter wrapped = converter(true);
    private final JsonConverter bare = converter(false);
    private final DebeziumEngine<ChangeEvent<SourceRecord, SourceRecord>> engine;
    private final Database database;
    private final Thread thread;
    private volatile Throwable failure;
    private volatile int lastMark;
    private int marks;

    DebeziumFeed(Database database, Topics topics, RegistryStandIn registry) throws Exception {
        this(database, topics, registry, Map.of());
    }

    /** It has no offsets, so it starts as after their loss. */
    DebeziumFeed(Database database, Topics topics, RegistryStandIn registry, Map<String, String> more)
            throws Exception {
        this.database = database;
        this.producer = topics.producer(Map.of(
                "linger.ms", 1000, "batch.size", 4 << 20, "max.request.size", 8 << 20, "compression.type", "lz4"));
        this.avro = new ConnectAvro(registry);
        database.execute("CREATE TABLE IF NOT EXISTS marks (id int PRIMARY KEY)");
        this.marks =
                Integer.parseInt(database.lines("SELECT count(*) FROM marks").get(0));
        Properties settings = new Properties();
        settings.putAll(Map.of(
                "name", "test",
                "connector.class", "io.debezium.connector.postgresql.PostgresConnector",
                "offset.storage", MemoryOffsetBackingStore.class.getName(),
                "topic.prefix", "bank",
                "plugin.name", "pgoutput",
                "skipped.operations", "none",
                "poll.interval.ms", "20"));
        settings.putAll(Map.of(
                "database.hostname",
                "127.0.0.1",
                "database.port",
                String.valueOf(database.port()),
                "database.user",
                Database.USER,
                "database.password",
                Database.PASSWORD,
                "database.dbname",
                "postgres"));
        settings.putAll(more);
        this.engine = DebeziumEngine.create(Connect.class)
                .using(settings)
                .using((DebeziumEngine.CompletionCallback)
                        (isWell, words, cause) -> failure = new IllegalStateException(words, cause))
                .notifying((events, committer) -> {
                    forward(events);
                    committer.markBatchFinished();
                })
                .build();
        this.thread = new Thread(engine, "debezium");
        thread.start();
        // A mark that is in the snapshot says nothing of the tables that come after it there.
        catchUp();
        catchUp();
    }

    /** Returns once all that the database has committed is in the topics. */
    void catchUp() throws Exception {
        database.execute("INSERT INTO marks VALUES (" + ++marks + ")");
        Servers.await("Debezium has caught up", () -> lastMark == marks || failure != null);
        assertThat(failure).isNull();
    }

    @Override
    public void close() throws Exception {
        try (producer) {
            engine.close();
            thread.join();
        }
    }

    private void forward(List<ChangeEvent<SourceRecord, SourceRecord>> events) {
        int mark = lastMark;
        for (ChangeEvent<SourceRecord, SourceRecord> event : events) {
            SourceRecord record = event.value();
            String table = record.topic().substring(record.topic().lastIndexOf('.') + 1);
            if (table.equals("marks")) {
                mark = ((Struct) record.key()).getInt32("id");
            } else {
                Stream.of(Format.values()).forEach(format -> send(format, format.topicOf(table), record));
            }
        }
        producer.flush();
        lastMark = mark;
    }

    private void send(Format format, String topic, SourceRecord record) {
        JsonConverter json = format == Format.BARE ? bare : wrapped;
        try (SimpleHeaderConverter headers = new SimpleHeaderConverter()) {
            ProducerRecord<byte[], byte[]> message = format == Format.AVRO
                    ? new ProducerRecord<>(
                            topic,
                            avro.write(topic + "-key", record.keySchema(), record.key()),
                            avro.write(topic + "-value", record.valueSchema(), record.value()))
                    : new ProducerRecord<>(
                            topic,
                            json.fromConnectData(topic, record.keySchema(), record.key()),
                            json.fromConnectData(topic, record.valueSchema(), record.value()));
            record.headers()
                    .forEach(header -> message.headers()
                            .add(
                                    header.key(),
                                    headers.fromConnectHeader(topic, header.key(), header.schema(), header.value())));
            producer.send(message, (sent, cause) -> failure = cause == null ? failure : cause);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static JsonConverter converter(boolean hasSchemas) {
        JsonConverter converter = new JsonConverter();
        converter.configure(Map.of("schemas.enable", hasSchemas), false);
        return converter;
    }
}
