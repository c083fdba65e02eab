package io.millrace.cli.internal;

import io.millrace.connectors.files.FileFormat;
import io.millrace.connectors.files.FileSinks;
import io.millrace.connectors.files.WriteOptions;
import io.millrace.engine.FailurePolicy;
import io.millrace.engine.Sink;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say where results, late rows and bad rows go. Nothing is opened until the job starts. */
final class OutputOptions {
    private enum Format {
        TABLE,
        CSV,
        JSONL
    }

    private enum OnError {
        FAIL,
        DROP
    }

    @Option(names = "--output", paramLabel = "FILE", description = "Write the results here, not to standard output.")
    private @Nullable Path output;

    @Option(
            names = "--output-format",
            paramLabel = "table|csv|jsonl",
            description = "Default: by the file's extension; a table on a terminal; else jsonl.")
    private @Nullable String format;

    @Option(names = "--on-error", paramLabel = "fail|drop", description = "What a bad row does. Default: fail.")
    private @Nullable String onError;

    @Option(
            names = "--dead-letter",
            paramLabel = "FILE",
            description = "Write bad rows here, with the reason, and go on.")
    private @Nullable Path deadLetters;

    @Option(names = "--late", paramLabel = "FILE", description = "Write rows that came too late for their window here.")
    private @Nullable Path late;

    @Option(names = "--no-formula-guard", description = "In CSV, leave text that a spreadsheet would run as it is.")
    private boolean unguarded;

    Sink results(Terminal terminal) {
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
        return chosen == null ? file(output) : FileSinks.to(output, FileFormat.valueOf(chosen.name()), writeOptions());
    }

    Optional<Sink> lateRows() {
        return Optional.ofNullable(late).map(this::file);
    }

    FailurePolicy failurePolicy(Terminal terminal) {
        OnError chosen = onError == null ? null : Choices.oneOf("--on-error", onError, OnError.class);
        if (deadLetters == null) {
            return chosen == OnError.DROP ? dropping(terminal) : FailurePolicy.fail();
        }
        if (chosen == OnError.FAIL) {
            throw new UsageException(
                    "--dead-letter goes on after a bad row, and --on-error fail stops at it: give one of them");
        }
        return FailurePolicy.deadLetter(file(deadLetters));
    }

    /** Drops bad rows, and says why for the first. */
    private static FailurePolicy dropping(Terminal terminal) {
        AtomicBoolean told = new AtomicBoolean();
        return FailurePolicy.deadLetter(letter -> {
            if (!told.getAndSet(true)) {
                terminal.warn("dropping bad rows; --dead-letter FILE keeps them. The first: "
                        + letter.toMap().get("reason"));
            }
        });
    }

    boolean keepsLateRows() {
        return late != null;
    }

    /** Opening an output empties it, so it must be no input and no other output. */
    void checkApartFrom(List<Path> inputs) throws IOException {
        List<Path> seen = new ArrayList<>(inputs);
        for (Path target : Stream.of(output, deadLetters, late)
                .filter(path -> path != null && !isStandardOutput(path))
                .toList()) {
            for (Path other : seen) {
                if (isSameFile(target, other)) {
                    throw new UsageException("writing " + target + " would overwrite " + other
                            + ", which this run uses too: name another file");
                }
            }
            seen.add(target);
        }
    }

    private static boolean isSameFile(Path target, Path other) throws IOException {
        if (Files.exists(target) && Files.exists(other)) {
            return Files.isRegularFile(target) && Files.isSameFile(target, other);
        }
        return target.toAbsolutePath().normalize().equals(other.toAbsolutePath().normalize());
    }

    private static boolean isStandardOutput(Path path) {
        return path.toString().equals("-") || path.toString().equals("/dev/stdout");
    }

    private Sink file(Path path) {
        if (isStandardOutput(path)) {
            throw new UsageException(
                    "standard output is for the results: give late or bad rows a file, or /dev/stderr");
        }
        return FileSinks.to(path, FileFormat.of(path).orElse(FileFormat.JSONL), writeOptions());
    }

    private WriteOptions writeOptions() {
        return WriteOptions.defaults().guardFormulas(!unguarded);
    }
}
