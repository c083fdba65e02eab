package io.millrace.cli.internal;

import io.millrace.connectors.files.DateOrder;
import io.millrace.connectors.files.FileFormat;
import io.millrace.connectors.files.FileSources;
import io.millrace.connectors.files.ReadOptions;
import io.millrace.engine.Source;
import io.millrace.operators.internal.RowWidener;
import io.millrace.query.Query;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import java.io.File;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options that say which query runs, on which input, read how. */
final class InputOptions {
    private static final Pattern NAMED_SCHEMA = Pattern.compile("([^\\s`=]+)=(.*)", Pattern.DOTALL);
    private static final long MAX_QUERY_FILE_BYTES = 16 << 20;

    @Parameters(
            paramLabel = "QUERY [INPUT]",
            arity = "0..2",
            hideParamSyntax = true,
            description =
                    "The SQL, unless -f gives it; then the file that FROM names. With no file, or -, it is standard input.")
    private List<String> arguments = new ArrayList<>();

    @Option(
            names = {"-f", "--file"},
            paramLabel = "FILE",
            description = "Read the query from a UTF-8 file.")
    private @Nullable Path queryFile;

    @Option(names = "--input", paramLabel = "NAME=SOURCE", description = "The file for a name in FROM.")
    private List<String> namedInputs = new ArrayList<>();

    @Option(
            names = "--schema",
            paramLabel = "[NAME=]COLUMNS",
            description = "Types for some or all columns: 'ts TIMESTAMP, price DECIMAL(18, 4)'. Others are inferred.")
    private List<String> schemas = new ArrayList<>();

    @Option(
            names = "--format",
            paramLabel = "csv|jsonl",
            description = "The input's format, if its extension doesn't say.")
    private @Nullable String format;

    @Option(names = "--delimiter", paramLabel = "CHAR", description = "The CSV separator, or 'tab'.")
    private @Nullable String delimiter;

    @Option(names = "--decimal", paramLabel = ".|,", description = "The decimal mark in CSV numbers.")
    private @Nullable String decimalMark;

    @Option(names = "--date-order", paramLabel = "dmy|mdy", description = "How to read a date such as 03/04/2024.")
    private @Nullable String dateOrder;

    @Option(names = "--encoding", paramLabel = "NAME", description = "The input's encoding. Default: UTF-8.")
    private @Nullable Charset encoding;

    @Option(names = "--max-row-size", paramLabel = "SIZE", description = "The largest row. Default: 1m.")
    private String maxRowSize = "1m";

    Query query() throws IOException {
        if (queryFile == null) {
            if (arguments.isEmpty()) {
                throw new UsageException("there is no query: give one in quotes, or -f FILE");
            }
            if (new File(arguments.get(0)).isFile()) {
                throw new UsageException(
                        arguments.get(0) + " is a file, where the query should be: give the SQL first, or -f "
                                + arguments.get(0) + " if the file holds it");
            }
            return Query.parse(arguments.get(0));
        }
        return Query.parse(readQuery(queryFile));
    }

    static String readQuery(Path queryFile) {
        try {
            if (Files.size(queryFile) > MAX_QUERY_FILE_BYTES) {
                throw new UsageException("the query file " + queryFile + " is over " + MAX_QUERY_FILE_BYTES
                        + " bytes: is it the input?");
            }
            return Files.readString(queryFile).replaceFirst("^\uFEFF", "");
        } catch (IOException e) {
            throw new UsageException("can't read the query file " + queryFile
                    + (e instanceof NoSuchFileException ? ": there is no such file" : " as UTF-8 text (" + e + ")"));
        }
    }

    /** The files that a run reads. Standard input may be one. */
    List<Path> files(Query query) {
        return Stream.concat(Stream.of(file(query).orElse(Path.of("/dev/stdin"))), Stream.ofNullable(queryFile))
                .toList();
    }

    /** The input's file; empty for standard input. */
    Optional<Path> file(Query query) {
        List<String> given = new ArrayList<>(arguments.subList(queryFile == null ? 1 : 0, arguments.size()));
        for (String named : namedInputs) {
            String[] parts = named.split("=", 2);
            if (parts.length < 2) {
                throw new UsageException(
                        "--input can't be '" + named + "': give NAME=SOURCE, like " + query.inputName() + "=" + named);
            }
            checkName("--input", parts[0], query);
            given.add(parts[1]);
        }
        if (given.size() > 1) {
            throw new UsageException("'" + query.inputName() + "' has " + given.size() + " inputs ("
                    + String.join(", ", given) + "): give one");
        }
        return given.stream()
                .filter(source -> !source.equals("-"))
                .map(Path::of)
                .findFirst();
    }

    Optional<Schema> schema(Query query) {
        List<String> columns = new ArrayList<>();
        for (String schema : schemas) {
            Matcher named = NAMED_SCHEMA.matcher(schema);
            if (named.matches()) {
                checkName("--schema", named.group(1), query);
            }
            columns.add(named.matches() ? named.group(2) : schema);
        }
        return columns.isEmpty() ? Optional.empty() : Optional.of(SchemaText.parse(String.join(", ", columns)));
    }

    int maxRowBytes() {
        return (int) Math.min(Choices.bytes("--max-row-size", maxRowSize), Integer.MAX_VALUE);
    }

    /** Whether the input can be read only once. */
    boolean isStream(Query query) {
        return file(query).filter(Files::isRegularFile).isEmpty();
    }

    /** Where a journal has the input's schema, its types hold, whatever the first rows look like now. */
    Source open(Query query, Terminal terminal, Optional<Schema> recorded) throws IOException {
        ReadOptions options = readOptions(query, terminal);
        if (recorded.isPresent() && !isStream(query)) {
            try (Source inferred = FileSources.open(file(query).orElseThrow(), options.onWarning(warning -> {}))) {
                if (RowWidener.clash(recorded.get(), inferred.schema(), false).isEmpty()) {
                    return open(query, terminal, options);
                }
            }
        }
        return open(
                query,
                terminal,
                recorded.map(schema -> options.schema(withDeclared(schema, query)))
                        .orElse(options));
    }

    private Schema withDeclared(Schema recorded, Query query) {
        Map<String, FieldType> types = new LinkedHashMap<>();
        recorded.fields().forEach(field -> types.put(field.name(), field.type()));
        schema(query)
                .ifPresent(declared -> declared.fields()
                        .forEach(field -> types.put(
                                recorded.find(field.name()).orElse(field).name(), field.type())));
        Schema.Builder merged = Schema.builder();
        types.forEach(merged::field);
        return merged.build();
    }

    private Source open(Query query, Terminal terminal, ReadOptions options) throws IOException {
        Optional<Path> file = file(query);
        if (file.isPresent()) {
            return FileSources.open(file.get(), options);
        }
        if (terminal.inIsTerminal()) {
            terminal.say("millrace: reading rows from the keyboard; Ctrl-D ends them");
        }
        return FileSources.open(terminal.in(), "standard input", options);
    }

    private ReadOptions readOptions(Query query, Terminal terminal) {
        try {
            ReadOptions options = ReadOptions.defaults()
                    .alsoRead(query.fieldNames())
                    .maxRowBytes(maxRowBytes())
                    .onWarning(terminal::warn);
            options = schema(query).map(options::schema).orElse(options);
            options = format == null ? options : options.format(Choices.oneOf("--format", format, FileFormat.class));
            options = delimiter == null ? options : options.delimiter(separator(delimiter));
            options = decimalMark == null
                    ? options
                    : options.decimalMark(Choices.oneOf("--decimal", decimalMark, Map.of(".", '.', ",", ',')));
            options = dateOrder == null
                    ? options
                    : options.dateOrder(Choices.oneOf(
                            "--date-order",
                            dateOrder,
                            Map.of("dmy", DateOrder.DAY_FIRST, "mdy", DateOrder.MONTH_FIRST)));
            return encoding == null ? options : options.encoding(encoding);
        } catch (IllegalArgumentException e) {
            throw new UsageException(String.valueOf(e.getMessage()));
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

    private static void checkName(String option, String name, Query query) {
        if (!name.equalsIgnoreCase(query.inputName())) {
            throw new UsageException(option + " names '" + name + "', but the query reads FROM " + query.inputName()
                    + ": use that name");
        }
    }
}
