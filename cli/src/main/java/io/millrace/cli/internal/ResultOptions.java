package io.millrace.cli.internal;

import io.millrace.connectors.files.FileFormat;
import io.millrace.connectors.files.FileSinks;
import io.millrace.connectors.files.WriteOptions;
import io.millrace.engine.Sink;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say where results go, and in which format. Nothing is opened here. */
final class ResultOptions {
    private enum Format {
        TABLE,
        CSV,
        JSONL
    }

    @Option(names = "--output", paramLabel = "FILE", description = "Write the results here, not to standard output.")
    private @Nullable Path output;

    @Option(
            names = "--output-format",
            paramLabel = "table|csv|jsonl",
            description = "Default: by the file's extension; a table on a terminal; else jsonl.")
    private @Nullable String format;

    @Option(names = "--no-formula-guard", description = "In CSV, leave text that a spreadsheet would run as it is.")
    private boolean unguarded;

    static boolean isStandardOutput(Path path) {
        return path.toString().equals("-") || path.toString().equals("/dev/stdout");
    }

    /** Empty for standard output. */
    Optional<Path> file() {
        return Optional.ofNullable(output).filter(path -> !isStandardOutput(path));
    }

    Sink sink(Terminal terminal) {
        Format chosen = format == null ? null : Choices.oneOf("--output-format", format, Format.class);
        if (output == null || isStandardOutput(output)) {
            boolean table = chosen == null ? terminal.outIsTerminal() : chosen == Format.TABLE;
            return table
                    ? new TableSink(terminal.out())
                    : FileSinks.to(
                            terminal.out(), chosen == Format.CSV ? FileFormat.CSV : FileFormat.JSONL, writeOptions());
        }
        if (chosen == Format.TABLE) {
            throw new UsageException(
                    "a table goes to standard output only: leave --output out, and redirect with > " + output);
        }
        if (chosen == null
                && FileFormat.of(output).isEmpty()
                && String.valueOf(output.getFileName()).contains(".")) {
            throw new UsageException("the extension of " + output
                    + " names no format: end it in .csv, .tsv or .jsonl, or give --output-format");
        }
        return chosen == null
                ? fileSink(output)
                : FileSinks.to(output, FileFormat.valueOf(chosen.name()), writeOptions());
    }

    /** In the format of its extension. */
    Sink fileSink(Path path) {
        return FileSinks.to(path, FileFormat.of(path).orElse(FileFormat.JSONL), writeOptions());
    }

    private WriteOptions writeOptions() {
        return WriteOptions.defaults().guardFormulas(!unguarded);
    }
}
