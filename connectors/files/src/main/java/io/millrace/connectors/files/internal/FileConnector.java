package io.millrace.connectors.files.internal;

import io.millrace.connectors.api.ConnectorFactory;
import io.millrace.connectors.api.ConnectorFactory.Ability;
import io.millrace.connectors.api.ConnectorOption;
import io.millrace.connectors.api.Endpoint;
import io.millrace.connectors.api.SourceRequest;
import io.millrace.connectors.files.DateOrder;
import io.millrace.connectors.files.FileFormat;
import io.millrace.connectors.files.FileSinks;
import io.millrace.connectors.files.FileSources;
import io.millrace.connectors.files.ReadOptions;
import io.millrace.connectors.files.TotalsPolicy;
import io.millrace.connectors.files.WriteOptions;
import io.millrace.connectors.files.internal.text.FileNames;
import io.millrace.connectors.files.internal.text.FileRemedies;
import io.millrace.engine.InvalidPipelineException;
import io.millrace.engine.Sink;
import io.millrace.engine.Source;
import io.millrace.row.BadRowException;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import io.millrace.row.diagnostic.DiagnosedIOException;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.Remedy;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Files, which any path with no scheme names. */
public final class FileConnector implements ConnectorFactory {
    public static final ConnectorOption<FileFormat> FORMAT = ConnectorOption.choice(
                    "format",
                    "The format, where an extension or a registry doesn't say.",
                    "csv",
                    "jsonl",
                    "json",
                    "prefixed-jsonl",
                    "lines")
            .flag(
                    "--format",
                    "FORMAT",
                    "The input's format, if its extension doesn't say: csv, jsonl, prefixed-jsonl or lines.")
            .parsedBy(FileConnector::format);

    public static final ConnectorOption<Character> DECIMAL_MARK = ConnectorOption.choice(
                    "decimal", "The decimal mark in CSV numbers.", ".", ",")
            .flag("--decimal", ".|,", "The decimal mark in CSV numbers.")
            .parsedBy((option, mark) -> ConnectorOption.oneOf(option, mark, Map.of(".", '.', ",", ',')));

    public static final ConnectorOption<DateOrder> DATE_ORDER = ConnectorOption.choice(
                    "dateOrder", "How to read a date such as 03/04/2024.", "dmy", "mdy", "ymd")
            .flag("--date-order", "dmy|mdy|ymd", "How to read a date such as 03/04/2024.")
            .parsedBy((option, order) -> ConnectorOption.oneOf(option, order, FileRemedies.DATE_ORDERS));

    /** Not declared, since only the command sets it. */
    public static final ConnectorOption<Boolean> UNGUARDED =
            ConnectorOption.bool("unguarded", "In CSV, leave text that a spreadsheet would run as it is.");

    /** Not declared, since it comes from the query: see {@link ReadOptions#unnested}. */
    public static final ConnectorOption<List<String>> UNNESTED =
            ConnectorOption.list("unnested", "The keys that lead to an array which is only unnested.");

    /** Not declared, since it comes from the query: see {@link ReadOptions#mayRead}. */
    public static final ConnectorOption<List<String>> MAY_READ =
            ConnectorOption.list("mayRead", "Names that may be those of its columns.");

    /** Not declared, since only a pipe's {@code >>} sets it. */
    private static final ConnectorOption<Boolean> APPEND = ConnectorOption.bool("append", "Add to the file.");

    /** Not declared, since every source has it. */
    private static final ConnectorOption<Boolean> FOLLOW = ConnectorOption.bool("follow", "Read the file as it grows.");

    private static final ConnectorOption<Character> DELIMITER = ConnectorOption.text(
                    "delimiter", "The CSV separator, tab or space.")
            .example(";")
            .flag("--delimiter", "CHAR", "The CSV separator, 'tab' or 'space'.")
            .parsedBy(FileConnector::separator);
    private static final ConnectorOption<Boolean> HEADER = ConnectorOption.choice(
                    "header", "Whether the CSV has a header.", "yes", "no")
            .flag("--header", "yes|no", "Whether the CSV has a header.")
            .parsedBy((option, has) -> ConnectorOption.oneOf(option, has, Map.of("yes", true, "no", false)));
    private static final ConnectorOption<TotalsPolicy> TOTALS = ConnectorOption.choice(
                    "totals", "What to do with CSV rows that look like totals.", "keep", "drop")
            .flag("--totals", "keep|drop", "What to do with CSV rows that look like totals.")
            .parsedBy((option, what) ->
                    ConnectorOption.oneOf(option, what, Map.of("keep", TotalsPolicy.KEEP, "drop", TotalsPolicy.DROP)));
    private static final ConnectorOption<String> ROWS_IN = ConnectorOption.text(
                    "rowsIn", "The key of the JSON array whose elements are the rows.")
            .example("features")
            .flag("--rows-in", "KEY", "The key of the JSON array whose elements are the rows.");

    private static final ConnectorOption<Charset> ENCODING = ConnectorOption.text(
                    "encoding", "The file's encoding, if it is not UTF-8.")
            .example("windows-1252")
            .flag("--encoding", "NAME", "The input's encoding. Default: UTF-8.")
            .parsedBy(FileConnector::charset);

    private static final ConnectorOption<String> OUTPUT_FORMAT = ConnectorOption.choice(
                    "format", "The format, where the extension doesn't say.", "csv", "jsonl", "text", "json")
            .parsedBy((option, name) -> name);

    @Override
    public String scheme() {
        return "file";
    }

    @Override
    public String noun() {
        return "file";
    }

    @Override
    public String addressForm() {
        return "a file";
    }

    @Override
    public Set<Ability> abilities() {
        return Set.of(Ability.STREAM, Ability.TABLE, Ability.SINK, Ability.SIDE_OUTPUT);
    }

    @Override
    public List<ConnectorOption<?>> sourceOptions() {
        return List.of(FORMAT, HEADER, TOTALS, ROWS_IN, DELIMITER, DECIMAL_MARK, DATE_ORDER, ENCODING);
    }

    @Override
    public List<ConnectorOption<?>> sinkOptions() {
        return List.of(OUTPUT_FORMAT);
    }

    /** The path's text can't tell, because of links. So the caller asks the file system. */
    @Override
    public Optional<String> identity(String address) {
        return Optional.empty();
    }

    @Override
    public Source source(Endpoint endpoint, SourceRequest request) throws IOException {
        return source(endpoint, request, options(endpoint, request));
    }

    /** The same for a file that is stored in another form. */
    public Source decodedSource(Endpoint endpoint, SourceRequest request, ReadOptions.Decoder decoder)
            throws IOException {
        return source(endpoint, request, options(endpoint, request).decodedBy(decoder));
    }

    private static Source source(Endpoint endpoint, SourceRequest request, ReadOptions options) throws IOException {
        Path file = Path.of(endpoint.address());
        Schema recorded = request.recorded().orElse(null);
        if (recorded == null) {
            return FileSources.open(file, following(endpoint, request, options));
        }
        if (endpoint.is(FOLLOW) && !FileNames.isGzip(file) && (Files.isRegularFile(file) || !Files.exists(file))) {
            ReadOptions alike = endpoint.get(FORMAT)
                    .or(() -> FileFormat.of(file))
                    .map(options::format)
                    .orElse(options);
            Path sampled = Stream.concat(Stream.of(file), RotatedFiles.beside(file).rotated().stream())
                    .filter(candidate -> showsColumns(candidate, alike, recorded))
                    .findFirst()
                    .orElse(null);
            if (sampled != null && !sampled.equals(file)) {
                Source earlier = FileSources.open(
                        sampled, typed(sampled, true, request, alike).onWarning(warning -> {}));
                return stopsAtEnd(request)
                        ? earlier
                        : FollowedSource.after(file, (StoredFile) earlier, request.warnings());
            }
        }
        return FileSources.open(file, following(endpoint, request, typed(file, endpoint.is(FOLLOW), request, options)));
    }

    /** The same for rows that come from a stream, which messages call by the endpoint's address. */
    public Source source(Endpoint endpoint, SourceRequest request, InputStream stream) throws IOException {
        ReadOptions options = asRecorded(request, options(endpoint, request));
        return FileSources.openPipe(stream, endpoint.address(), following(endpoint, request, options));
    }

    @Override
    public boolean isEndless(Endpoint endpoint) {
        return endpoint.is(FOLLOW);
    }

    @Override
    public Sink sink(Endpoint endpoint) {
        Path path = Path.of(endpoint.address());
        Optional<String> given = endpoint.get(OUTPUT_FORMAT);
        Optional<FileFormat> byExtension = FileFormat.of(path);
        boolean isText =
                given.map("text"::equals).orElse(byExtension.isEmpty() && endpoint.is(ConnectorOption.PLAIN_TEXT));
        if (!isText
                && given.isEmpty()
                && byExtension.isEmpty()
                && String.valueOf(path.getFileName()).contains(".")) {
            throw new InvalidPipelineException(Diagnostic.of(
                    Diagnostic.Code.INVALID,
                    "the extension of " + path + " names no format",
                    Remedy.of("end it in .csv, .tsv or .jsonl"),
                    FileRemedies.OUTPUT_FORMAT.advise("give")));
        }
        FileFormat format = isText
                ? null
                : given.map(FileConnector::format).or(() -> byExtension).orElse(FileFormat.JSONL);
        WriteOptions options = WriteOptions.defaults().guardFormulas(!endpoint.is(UNGUARDED));
        if (endpoint.is(APPEND)) {
            return PlainSinks.appending(path, format, options);
        }
        return format == null ? PlainSinks.text(path) : FileSinks.to(path, format, options);
    }

    public static FileFormat format(String name) {
        return format("'format'", name);
    }

    private static FileFormat format(String option, String name) {
        return ConnectorOption.oneOf(
                option,
                name.equalsIgnoreCase("json") ? "jsonl" : name,
                Map.of(
                        "csv",
                        FileFormat.CSV,
                        "jsonl",
                        FileFormat.JSONL,
                        "prefixed-jsonl",
                        FileFormat.PREFIXED_JSONL,
                        "lines",
                        FileFormat.LINES));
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

    private static ReadOptions options(Endpoint endpoint, SourceRequest request) {
        ReadOptions options = ReadOptions.defaults()
                .alsoRead(request.fields())
                .expectPaths(request.paths())
                .timeZone(request.zone())
                .maxRowBytes(request.maxRowBytes())
                .onDiagnostic(request.warnings());
        options = endpoint.is(FOLLOW) && !request.isTable() ? options.wholeRowsOnly() : options;
        options = request.timeField().map(options::timeField).orElse(options);
        options = request.timeHasUnit() ? options : options.timeHasNoUnit();
        options = request.earlier().map(options::typesLike).orElse(options);
        options = request.declared().map(options::schema).orElse(options);
        options = endpoint.get(FORMAT).map(options::format).orElse(options);
        options = endpoint.get(HEADER).map(options::header).orElse(options);
        options = endpoint.get(TOTALS).map(options::totals).orElse(options);
        options = endpoint.get(ROWS_IN).map(options::rowsIn).orElse(options);
        options = endpoint.get(MAY_READ).map(options::mayRead).orElse(options);
        options = endpoint.get(UNNESTED).map(options::unnested).orElse(options);
        options = endpoint.get(DELIMITER).map(options::delimiter).orElse(options);
        options = endpoint.get(DECIMAL_MARK).map(options::decimalMark).orElse(options);
        options = endpoint.get(DATE_ORDER).map(options::dateOrder).orElse(options);
        return endpoint.get(ENCODING).map(options::encoding).orElse(options);
    }

    /** The options with the recorded types, unless the file's own agree with those. A followed one may be a new file that has yet to show some keys. */
    private static ReadOptions typed(Path file, boolean isFollowed, SourceRequest request, ReadOptions options)
            throws IOException {
        if (Files.isRegularFile(file)) {
            try (Source inferred = FileSources.open(file, options.onWarning(warning -> {}))) {
                Schema recorded = request.recorded().orElseThrow();
                boolean lacksKeys = isFollowed
                        && recorded.fields().stream()
                                .anyMatch(field ->
                                        inferred.schema().find(field.name()).isEmpty());
                if (agree(recorded, inferred.schema()) && !lacksKeys && !hadHeader(inferred, recorded)) {
                    return options;
                }
            } catch (DiagnosedIOException leftToReading) {
                // The recorded types may settle what the file alone can't.
            }
        }
        return asRecorded(request, options);
    }

    /** Just after a rotation a file may be missing, or lack a header or rows, and an earlier one has to show them. */
    private static boolean showsColumns(Path file, ReadOptions options, Schema recorded) {
        try (Source rows = FileSources.open(
                file,
                options.alsoRead(List.of())
                        .expectPaths(List.of())
                        .mayRead(recorded.fields().stream().map(Field::name).toList())
                        .onWarning(warning -> {}))) {
            Set<String> names = rows.schema().fields().stream().map(Field::name).collect(Collectors.toSet());
            return recorded.fields().stream().anyMatch(field -> names.contains(field.name()))
                    && rows.next(rows.schema().newRow());
        } catch (BadRowException stillARow) {
            return true;
        } catch (IOException unreadable) {
            return false;
        }
    }

    /** Whether the recorded names are those of a first line which, but for them, would be a row. */
    private static boolean hadHeader(Source inferred, Schema recorded) {
        return inferred instanceof StoredFile file
                && file.text()
                        .unprovedNames()
                        .equals(recorded.fields().stream().map(Field::name).toList());
    }

    /** Whether each field that both have is of one type. */
    private static boolean agree(Schema one, Schema other) {
        Map<String, FieldType> types = other.fields().stream().collect(Collectors.toMap(Field::name, Field::type));
        return one.fields().stream()
                .allMatch(
                        field -> types.getOrDefault(field.name(), field.type()).equals(field.type()));
    }

    private static ReadOptions asRecorded(SourceRequest request, ReadOptions options) {
        return request.recorded()
                .map(schema -> options.schema(
                        request.declared().map(own -> overlaid(schema, own)).orElse(schema)))
                .orElse(options);
    }

    private static ReadOptions following(Endpoint endpoint, SourceRequest request, ReadOptions options) {
        return endpoint.is(FOLLOW) && !stopsAtEnd(request) ? options.follow() : options;
    }

    private static Charset charset(String option, String name) {
        try {
            return Charset.forName(name);
        } catch (IllegalArgumentException unknown) {
            throw new IllegalArgumentException(
                    option + " can't be '" + name + "': give one such as UTF-8, UTF-16 or windows-1252");
        }
    }

    private static char separator(String option, String value) {
        if (value.equalsIgnoreCase("tab") || value.equals("\\t")) {
            return '\t';
        }
        if (value.equalsIgnoreCase("space")) {
            return ' ';
        }
        if (value.length() != 1) {
            throw new IllegalArgumentException(option + " can't be '" + value + "': give one character, tab or space");
        }
        return value.charAt(0);
    }

    private static boolean stopsAtEnd(SourceRequest request) {
        return request.isTable() || request.stopsAtEnd();
    }
}
