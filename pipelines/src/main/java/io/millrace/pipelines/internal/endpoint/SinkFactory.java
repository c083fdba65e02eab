package io.millrace.pipelines.internal.endpoint;

import io.millrace.connectors.files.FileFormat;
import io.millrace.connectors.files.FileSinks;
import io.millrace.connectors.files.WriteOptions;
import io.millrace.connectors.files.internal.PlainSinks;
import io.millrace.connectors.jdbc.internal.JdbcDatabase;
import io.millrace.connectors.jdbc.internal.TableDestination;
import io.millrace.connectors.jdbc.internal.TableName;
import io.millrace.engine.Sink;
import io.millrace.pipelines.internal.Addresses;
import io.millrace.pipelines.internal.OptionValues;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.row.Schema;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Makes the sink of a file, a topic or a table from its settings. It opens nothing. */
public record SinkFactory(PathResolver places, WriteOptions options) {
    /** Whether the settings name none of those, but at most standard output. */
    public static boolean hasNoTarget(NodeSettings settings) {
        return !settings.has("connection")
                && Set.of("-", "/dev/stdout").contains(settings.value("path").orElse("-"));
    }

    public Sink make(NodeSettings settings, Schema schema) {
        String path = places.resolve(settings.value("path").orElse("-"));
        List<String> key = settings.strings("key").stream().map(String::strip).toList();
        for (String field : key) {
            try {
                schema.field(field);
            } catch (IllegalArgumentException e) {
                throw new UsageException("--key names a field of the results, and " + e.getMessage());
            }
        }
        if (settings.has("connection") || Addresses.isDatabase(path)) {
            return table(settings, key);
        }
        if (settings.has("table") || settings.has("mode") || (!key.isEmpty() && !Addresses.isKafka(path))) {
            throw new UsageException(
                    "'table' and 'mode' are for a database's connection, and 'key' for that or a topic: leave them out for "
                            + path);
        }
        return Addresses.isKafka(path)
                ? topic(places.servers().topic(path), settings, key)
                : file(Path.of(path), settings, options);
    }

    /** For late rows and dead letters, which go to any file as JSON Lines unless its extension says otherwise. */
    public Sink aside(String target) {
        String path = places.resolve(target);
        if (Addresses.isDatabase(path)) {
            throw new UsageException("a database is for the results: give late or bad rows a file or a topic");
        }
        if (hasNoTarget(NodeSettings.NONE.with("path", path))) {
            throw new UsageException(
                    "standard output is for the results: give late or bad rows a file, or /dev/stderr");
        }
        return Addresses.isKafka(path)
                ? topic(places.servers().topic(path), NodeSettings.NONE, List.of())
                : FileSinks.to(Path.of(path), FileFormat.of(Path.of(path)).orElse(FileFormat.JSONL), options);
    }

    /** Lines of text are the default for what echo gives. */
    public static Sink file(Path path, NodeSettings settings, WriteOptions options) {
        String name = String.valueOf(path.getFileName());
        Optional<String> given = settings.value("format");
        boolean isText = given.map("text"::equals).orElse(FileFormat.of(path).isEmpty() && settings.flag("plain"));
        if (!isText && given.isEmpty() && FileFormat.of(path).isEmpty() && name.contains(".")) {
            throw new UsageException("the extension of " + path
                    + " names no format: end it in .csv, .tsv or .jsonl, or give --output-format");
        }
        FileFormat format = isText
                ? null
                : given.map(OptionValues::fileFormat)
                        .or(() -> FileFormat.of(path))
                        .orElse(FileFormat.JSONL);
        if (settings.flag("append")) {
            return PlainSinks.appending(path, format, options);
        }
        return format == null ? PlainSinks.text(path) : FileSinks.to(path, format, options);
    }

    private static Sink topic(NamedServers.Server server, NodeSettings settings, List<String> key) {
        KafkaAddress address = KafkaAddress.ofOutput(server.address());
        return address.output(settings.value("format")
                        .orElse(settings.flag("plain") ? "raw" : "json")
                        .replace("jsonl", "json"))
                .settings(server.settings())
                .key(key.toArray(String[]::new))
                .sink();
    }

    private Sink table(NodeSettings settings, List<String> key) {
        NamedServers.Server server = places.servers().database(settings);
        String table = settings.value("table")
                .orElseThrow(
                        () -> new UsageException("the results need a table in the database: give its name in 'table'"));
        String mode = settings.value("mode").orElse(key.isEmpty() ? "insert" : "upsert");
        if (key.isEmpty() != mode.equals("insert")) {
            throw new UsageException(
                    key.isEmpty()
                            ? "an " + mode + " finds rows by a key: name its fields"
                            : "an insert has no key: leave it out, or upsert");
        }
        return UsageException.wording(() -> Sink.committingTo(new TableDestination(
                JdbcDatabase.at(server.address()).with(server.settings()),
                TableName.parse(table),
                key,
                mode.equals("update"))));
    }
}
