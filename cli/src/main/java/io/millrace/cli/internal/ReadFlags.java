package io.millrace.cli.internal;

import io.millrace.connectors.files.DateOrder;
import io.millrace.connectors.files.FileFormat;
import io.millrace.connectors.files.FileSources;
import io.millrace.connectors.files.ReadOptions;
import io.millrace.engine.Source;
import io.millrace.operators.internal.RowWidener;
import io.millrace.row.Schema;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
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

    private ReadOptions options(NamedInput input, boolean takesFormat, Terminal terminal) {
        Optional<List<String>> time = input.read().timePath().filter(path -> !input.isTable());
        List<List<String>> paths =
                Stream.concat(input.read().paths().stream(), time.stream()).toList();
        try {
            ReadOptions options = ReadOptions.defaults()
                    .alsoRead(paths.stream().map(path -> path.get(0)).toList())
                    .expectPaths(paths)
                    .timeZone(input.read().zone())
                    .maxRowBytes(maxRowBytes())
                    .onWarning(terminal::warn);
            options = time.map(path -> String.join(".", path))
                    .map(options::timeField)
                    .orElse(options);
            options = input.declared().map(options::schema).orElse(options);
            options = format == null || !takesFormat
                    ? options
                    : options.format(Choices.oneOf("--format", format, FileFormat.class));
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
}
