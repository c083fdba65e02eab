package io.millrace.bench.postgres;

import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.RecordChangeEvent;
import io.debezium.engine.format.ChangeEventFormat;
import io.millrace.connectors.postgres.PostgresInput;
import io.millrace.engine.ClientSettings;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.RowStream;
import io.millrace.row.DecimalField;
import io.millrace.row.Field;
import io.millrace.row.LongField;
import io.millrace.row.StringField;
import io.millrace.testservers.Database;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/** One contender's run, which leaves its two rates in a file. Its arguments are the contender, the server's port, the rows and a folder. */
public final class CaptureTrial {

    private CaptureTrial() {}

    public static void main(String[] args) {
        OrderTally tally =
                new OrderTally("jdbc:postgresql://127.0.0.1:" + args[1] + "/postgres", Long.parseLong(args[2]));
        try {
            if (args[0].equals(CaptureBenchmark.MILLRACE)) {
                startMillrace(args[1], Path.of(args[3]), tally);
            } else {
                startDebezium(args[1], Path.of(args[3]), tally);
            }
            Files.writeString(
                    Path.of(args[3], "rates"),
                    tally.rates.orTimeout(10, TimeUnit.MINUTES).join());
            Runtime.getRuntime().halt(0);
        } catch (IOException | RuntimeException e) {
            System.getLogger("io.millrace.bench").log(System.Logger.Level.ERROR, args[0] + " failed", e);
            Runtime.getRuntime().halt(1);
        }
    }

    private static void startMillrace(String port, Path folder, OrderTally tally) throws IOException {
        Pipeline pipeline = Pipeline.named("capture");
        RowStream orders = pipeline.input(
                "orders",
                PostgresInput.of("postgres-cdc://127.0.0.1:" + port + "/postgres/orders")
                        .settings(ClientSettings.of(Map.of("user", Database.USER, "password", Database.PASSWORD)))
                        .open());
        orders.to("tally", row -> {
            List<Field> fields = row.schema().fields();
            boolean isDelete = row.contentEquals((StringField) fields.get(fields.size() - 1), "delete");
            tally.add(row.get((LongField) fields.get(0)), isDelete ? null : row.get((DecimalField) fields.get(2)));
        });
        pipeline.start(JobOptions.staged().journal(folder.resolve("journal")));
    }

    private static void startDebezium(String port, Path folder, OrderTally tally) {
        Properties settings = new Properties();
        settings.putAll(Map.of(
                "name",
                "capture",
                "connector.class",
                "io.debezium.connector.postgresql.PostgresConnector",
                "plugin.name",
                "pgoutput",
                "topic.prefix",
                "bench",
                "table.include.list",
                "public.orders",
                "offset.storage.file.filename",
                folder.resolve("offsets").toString()));
        settings.putAll(Map.of(
                "database.hostname",
                "127.0.0.1",
                "database.port",
                port,
                "database.dbname",
                "postgres",
                "database.user",
                Database.USER,
                "database.password",
                Database.PASSWORD));
        settings.putAll(Map.of(
                "tombstones.on.delete",
                "false",
                "max.batch.size",
                "8192",
                "max.queue.size",
                "32768",
                "poll.interval.ms",
                "10"));
        DebeziumEngine<RecordChangeEvent<SourceRecord>> engine = DebeziumEngine.create(
                        ChangeEventFormat.of(Connect.class))
                .using(settings)
                .using((succeeded, message, cause) ->
                        tally.rates.completeExceptionally(new IllegalStateException(message, cause)))
                .notifying((events, committer) -> {
                    for (RecordChangeEvent<SourceRecord> event : events) {
                        Struct after = ((Struct) event.record().value()).getStruct("after");
                        tally.add(
                                ((Struct) event.record().key()).getInt64("id"),
                                after == null ? null : (BigDecimal) after.get("amount"));
                    }
                    if (!events.isEmpty()) {
                        committer.markProcessed(events.get(events.size() - 1));
                    }
                    committer.markBatchFinished();
                })
                .build();
        new Thread(engine, "debezium").start();
    }
}
