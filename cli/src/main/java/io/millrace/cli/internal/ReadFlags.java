package io.millrace.cli.internal;

import io.millrace.connectors.files.DateOrder;
import io.millrace.connectors.files.FileFormat;
import io.millrace.connectors.files.FileSources;
import io.millrace.connectors.files.ReadOptions;
import io.millrace.connectors.files.internal.ReadSettings;
import io.millrace.engine.Source;
import io.millrace.operators.internal.RowWidener;
import io.millrace.row.Schema;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say how a query's files are read. */
final class ReadFlags {
    @Option(
            names = "--format",
            paramLabel = "csv|jsonl",
            description = "The input's format, if its extension doesn't say.")
    private @Nullable String format;

    @Option(names = "--follow", description = "Go on reading the input files as they grow, until Ctrl-C.")
    private boolean follows;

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

    boolean follows() {
        return follows;
    }

    int maxRowBytes() {
        return (int) Math.min(Choices.bytes("--max-row-size", maxRowSize), Integer.MAX_VALUE);
    }

    /**
     * Where a journal has the input's schema, its types hold, whatever the first rows look like now. Among several inputs,
     * {@code --format} is for those whose extension names none.
     */
    Source open(NamedInput input, boolean alone, Terminal terminal, Optional<Schema> recorded) throws IOException {
        if (input.address().isPresent()) {
            throw new UsageException(
                    "this verb reads files: save '" + input.name() + "' to one with 'millrace run' first");
        }
        ReadOptions options =
                options(input, alone || input.file().flatMap(FileFormat::of).isEmpty(), terminal);
        ReadOptions reading = follows && !input.isTable() ? options.follow() : options;
        if (recorded.isPresent() && !input.isStream()) {
            try (Source inferred = FileSources.open(input.file().orElseThrow(), options.onWarning(warning -> {}))) {
                if (RowWidener.clash(recorded.get(), inferred.schema(), false).isEmpty()) {
                    return open(input, terminal, reading);
                }
            }
        }
        return open(
                input,
                terminal,
                recorded.map(schema -> reading.schema(input.declared()
                                .map(own -> NamedInput.overlaid(schema, own))
                                .orElse(schema)))
                        .orElse(reading));
    }

    private static Source open(NamedInput input, Terminal terminal, ReadOptions options) throws IOException {
        if (input.file().isPresent()) {
            return FileSources.open(input.file().get(), options);
        }
        if (terminal.inIsTerminal()) {
            terminal.say("millrace: reading rows from the keyboard; Ctrl-D ends them");
        }
        return FileSources.open(terminal.in(), "standard input", options);
    }

    /** How the JSON of a topic's messages is read. */
    ReadSettings ofMessages(NamedInput input, String name, Terminal terminal) {
        return new ReadSettings(
                name,
                true,
                false,
                input.declared().map(Schema::fields).orElse(List.of()),
                input.paths().stream().map(path -> path.get(0)).distinct().toList(),
                input.paths(),
                input.timePath().map(path -> String.join(".", path)).orElse(null),
                input.read().zone(),
                null,
                decimalMark(),
                dateOrder(),
                StandardCharsets.UTF_8,
                maxRowBytes(),
                terminal::warn);
    }

    /** A topic's address has its format, so with no other input a format can only be a mistake. */
    void checkForTopic() {
        if (format != null && !format.matches("(?i)jsonl?")) {
            throw new UsageException("--format is for files: end the topic's address in ?format=json, avro or raw");
        }
    }

    private @Nullable Character decimalMark() {
        return decimalMark == null ? null : Choices.oneOf("--decimal", decimalMark, Map.of(".", '.', ",", ','));
    }

    private @Nullable DateOrder dateOrder() {
        return dateOrder == null
                ? null
                : Choices.oneOf(
                        "--date-order", dateOrder, Map.of("dmy", DateOrder.DAY_FIRST, "mdy", DateOrder.MONTH_FIRST));
    }

    private ReadOptions options(NamedInput input, boolean takesFormat, Terminal terminal) {
        List<List<String>> paths = input.paths();
        return UsageException.wording(() -> {
            ReadOptions options = ReadOptions.defaults()
                    .alsoRead(paths.stream().map(path -> path.get(0)).toList())
                    .expectPaths(paths)
                    .timeZone(input.read().zone())
                    .maxRowBytes(maxRowBytes())
                    .onWarning(terminal::warn);
            options = input.timePath()
                    .map(path -> String.join(".", path))
                    .map(options::timeField)
                    .orElse(options);
            options = input.declared().map(options::schema).orElse(options);
            options = format == null || !takesFormat
                    ? options
                    : options.format(Choices.oneOf("--format", format, FileFormat.class));
            options = delimiter == null ? options : options.delimiter(separator(delimiter));
            options =
                    Optional.ofNullable(decimalMark()).map(options::decimalMark).orElse(options);
            options = Optional.ofNullable(dateOrder()).map(options::dateOrder).orElse(options);
            return encoding == null ? options : options.encoding(encoding);
        });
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
