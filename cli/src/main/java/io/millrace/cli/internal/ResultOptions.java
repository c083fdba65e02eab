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

    @Option(
            names = "--output",
            paramLabel = "TARGET",
            description = "Write the results to a file or, in a run, to kafka://HOST:PORT/TOPIC or jdbc:...")
    private @Nullable String target;

    @Option(
            names = "--output-format",
            paramLabel = "table|csv|jsonl",
            description = "Default: by the file's extension; a table on a terminal; else jsonl.")
    private @Nullable String format;

    @Option(names = "--no-formula-guard", description = "In CSV, leave text that a spreadsheet would run as it is.")
    private boolean unguarded;

    private static boolean isStandardOutput(Path path) {
        return path.toString().equals("-") || path.toString().equals("/dev/stdout");
    }

    /** Empty for standard output, and for a server. */
    Optional<Path> file() {
        return fileOf(target);
    }

    static Optional<Path> fileOf(@Nullable String target) {
        return Optional.ofNullable(target)
                .filter(text -> !Addresses.isServer(text))
                .map(Path::of)
                .filter(path -> !isStandardOutput(path));
    }

    Optional<String> address() {
        Optional<String> address = Optional.ofNullable(target).filter(Addresses::isServer);
        if (address.isPresent() && format != null && !format.equalsIgnoreCase("jsonl")) {
            throw new UsageException("--output-format is for files and standard output: leave it out");
        }
        return address;
    }

    Sink sink(Terminal terminal) {
        if (address().isPresent()) {
            throw new UsageException("only 'millrace run' writes to a server: give --output a file");
        }
        Path output = file().orElse(null);
        Format chosen = format == null ? null : Choices.oneOf("--output-format", format, Format.class);
        if (output == null) {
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
