package io.millrace.pipelines.internal.endpoint;

import io.millrace.connectors.files.DateOrder;
import io.millrace.connectors.files.FileSources;
import io.millrace.connectors.files.ReadOptions;
import io.millrace.connectors.files.internal.ReadSettings;
import io.millrace.connectors.jdbc.JdbcLookup;
import io.millrace.connectors.kafka.KafkaFormat;
import io.millrace.connectors.kafka.internal.DeclaredColumns;
import io.millrace.connectors.kafka.internal.TopicSource;
import io.millrace.connectors.kafka.internal.client.ReadPlan;
import io.millrace.engine.Source;
import io.millrace.operators.internal.RowWidener;
import io.millrace.pipelines.internal.Addresses;
import io.millrace.pipelines.internal.OptionValues;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.FlowEndpoints.Opening;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Opens a file, standard input, a topic or a database's rows by a source's settings. */
public record SourceFactory(PathResolver places, int maxRowBytes) {
    /** Where a journal has recorded the source's schema, its types hold, whatever the first rows look like now. */
    public Source open(Opening opening, Optional<Schema> recorded) throws IOException {
        NodeSettings settings = opening.settings();
        if (!settings.has("path") && !settings.has("connection")) {
            throw new UsageException(
                    "a source has either a 'path', to a file or a topic, or a database's 'connection'");
        }
        String path = places.resolve(settings.value("path").orElse("-"));
        if (settings.has("connection") || Addresses.isDatabase(path)) {
            return lookup(opening);
        }
        if (settings.has("query")) {
            throw new UsageException("a 'query' is for a database's connection: leave it out");
        }
        if (Addresses.isKafka(path)) {
            return topic(opening, places.servers().topic(path), recorded);
        }
        ReadOptions options = options(opening);
        Path file = Path.of(path);
        boolean fits = false;
        if (recorded.isPresent() && Files.isRegularFile(file)) {
            try (Source inferred = FileSources.open(file, options.onWarning(warning -> {}))) {
                fits = RowWidener.clash(recorded.get(), inferred.schema(), false)
                        .isEmpty();
            }
        }
        return FileSources.open(file, following(opening, fits ? options : typedAs(recorded, opening, options)));
    }

    /** The same for rows that come from a stream, whatever the settings' path. */
    public Source open(Opening opening, Optional<Schema> recorded, InputStream stream, String name) throws IOException {
        return FileSources.open(stream, name, following(opening, typedAs(recorded, opening, options(opening))));
    }

    /** The fields of one schema, with the types and the further fields of another. */
    public static Schema overlaid(Schema base, Schema over) {
        Map<String, FieldType> types = new LinkedHashMap<>();
        base.fields().forEach(field -> types.put(field.name(), field.type()));
        over.fields()
                .forEach(
                        field -> types.put(base.find(field.name()).orElse(field).name(), field.type()));
        Schema.Builder merged = Schema.builder();
        types.forEach(merged::field);
        return merged.build();
    }

    private Source topic(Opening opening, NamedServers.Server server, Optional<Schema> recorded) throws IOException {
        NodeSettings settings = opening.settings();
        KafkaAddress address = KafkaAddress.ofInput(server.address());
        ReadPlan reading = address.reading(opening.isTable() || settings.flag(Flow.STOPS_AT_END));
        ReadSettings read = new ReadSettings(
                "topic " + address.topic(),
                true,
                false,
                declared(opening).map(Schema::fields).orElse(List.of()),
                roots(opening),
                opening.paths(),
                opening.timePath().map(path -> String.join(".", path)).orElse(null),
                opening.zone(),
                null,
                decimalMark(settings).orElse(null),
                dateOrder(settings).orElse(null),
                StandardCharsets.UTF_8,
                maxRowBytes,
                opening.warnings());
        return TopicSource.of(
                address.topic(server.settings()),
                settings.value("format")
                        .map(name -> reading.withFormat(OptionValues.oneOf(
                                "a topic's format", name.replace("jsonl", "json"), KafkaFormat.class)))
                        .orElse(reading),
                new DeclaredColumns(recorded.orElse(null), read));
    }

    private Source lookup(Opening opening) throws IOException {
        if (!opening.isTable()) {
            throw new UsageException("a database gives a table to look rows up in, and '" + opening.id()
                    + "' is a stream: JOIN to it, and give it with --table");
        }
        NamedServers.Server database = places.servers().database(opening.settings());
        String query = opening.settings()
                .value("query")
                .orElse("SELECT * FROM \""
                        + opening.id().toLowerCase(Locale.ROOT).replace("\"", "\"\"") + '"');
        JdbcLookup lookup = UsageException.wording(() -> JdbcLookup.of(database.address(), query))
                .settings(database.settings());
        return declared(opening).map(lookup::schema).orElse(lookup).open();
    }

    private ReadOptions options(Opening opening) {
        NodeSettings settings = opening.settings();
        return UsageException.wording(() -> {
            ReadOptions options = ReadOptions.defaults()
                    .alsoRead(roots(opening))
                    .expectPaths(opening.paths())
                    .timeZone(opening.zone())
                    .maxRowBytes(maxRowBytes)
                    .onWarning(opening.warnings());
            options = opening.timePath()
                    .map(path -> String.join(".", path))
                    .map(options::timeField)
                    .orElse(options);
            options = declared(opening).map(options::schema).orElse(options);
            options = settings.value("format")
                    .map(OptionValues::fileFormat)
                    .map(options::format)
                    .orElse(options);
            options = settings.value("delimiter")
                    .map(SourceFactory::separator)
                    .map(options::delimiter)
                    .orElse(options);
            options = decimalMark(settings).map(options::decimalMark).orElse(options);
            options = dateOrder(settings).map(options::dateOrder).orElse(options);
            return settings.value("encoding")
                    .map(SourceFactory::charset)
                    .map(options::encoding)
                    .orElse(options);
        });
    }

    private static ReadOptions typedAs(Optional<Schema> recorded, Opening opening, ReadOptions options) {
        return recorded.map(schema -> options.schema(
                        declared(opening).map(own -> overlaid(schema, own)).orElse(schema)))
                .orElse(options);
    }

    private static ReadOptions following(Opening opening, ReadOptions options) {
        return opening.settings().flag("follow")
                        && !opening.isTable()
                        && !opening.settings().flag(Flow.STOPS_AT_END)
                ? options.follow()
                : options;
    }

    private static Optional<Schema> declared(Opening opening) {
        Optional<Schema> own = opening.settings().has("schema")
                ? Optional.of(
                        SchemaText.parse(String.join(", ", opening.settings().strings("schema"))))
                : Optional.empty();
        return own.map(given ->
                        opening.declared().map(base -> overlaid(base, given)).orElse(given))
                .or(opening::declared);
    }

    private static List<String> roots(Opening opening) {
        return opening.paths().stream().map(path -> path.get(0)).distinct().toList();
    }

    private static Optional<Character> decimalMark(NodeSettings settings) {
        return settings.value("decimal").map(mark -> OptionValues.oneOf("--decimal", mark, Map.of(".", '.', ",", ',')));
    }

    private static Optional<DateOrder> dateOrder(NodeSettings settings) {
        return settings.value("dateOrder")
                .map(order -> OptionValues.oneOf(
                        "--date-order", order, Map.of("dmy", DateOrder.DAY_FIRST, "mdy", DateOrder.MONTH_FIRST)));
    }

    private static Charset charset(String name) {
        try {
            return Charset.forName(name);
        } catch (IllegalArgumentException unknown) {
            throw new UsageException(
                    "--encoding can't be '" + name + "': give one such as UTF-8, UTF-16 or windows-1252");
        }
    }

    private static char separator(String value) {
        if (value.equalsIgnoreCase("tab") || value.equals("\\t")) {
            return '\t';
        }
        if (value.length() != 1) {
            throw new UsageException("--delimiter can't be '" + value + "': give one character, or tab");
        }
        return value.charAt(0);
    }
}
