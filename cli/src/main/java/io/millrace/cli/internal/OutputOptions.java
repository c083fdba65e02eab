package io.millrace.cli.internal;

import io.millrace.engine.FailurePolicy;
import io.millrace.engine.Sink;
import io.millrace.row.Schema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that say where results, late rows and bad rows go. Nothing is opened until the job starts. */
final class OutputOptions {

    private enum OnError {
        FAIL,
        DROP
    }

    @Mixin
    private final ResultOptions results = new ResultOptions();

    @Option(names = "--on-error", paramLabel = "fail|drop", description = "What a bad row does. Default: fail.")
    private @Nullable String onError;

    @Option(
            names = "--dead-letter",
            paramLabel = "TARGET",
            description = "Write bad rows to this file or topic, with the reason, and go on.")
    private @Nullable String deadLetters;

    @Option(
            names = "--late",
            paramLabel = "TARGET",
            description = "Write rows that came too late for their window to this file or topic.")
    private @Nullable String late;

    Sink results(Terminal terminal, ServerFlags servers, Schema schema) {
        return results.address()
                .map(address -> servers.results(address, schema))
                .orElseGet(() -> results.sink(terminal));
    }

    Optional<Sink> lateRows(ServerFlags servers) {
        return Optional.ofNullable(late).map(target -> aside(target, servers));
    }

    FailurePolicy failurePolicy(Terminal terminal, ServerFlags servers) {
        OnError chosen = onError == null ? null : Choices.oneOf("--on-error", onError, OnError.class);
        if (deadLetters == null) {
            return chosen == OnError.DROP ? dropping(terminal) : FailurePolicy.fail();
        }
        if (chosen == OnError.FAIL) {
            throw new UsageException(
                    "--dead-letter goes on after a bad row, and --on-error fail stops at it: give one of them");
        }
        return FailurePolicy.deadLetter(aside(deadLetters, servers));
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

    void checkServers(ServerFlags servers, List<NamedInput> inputs) {
        servers.check(
                inputs,
                results.address(),
                Stream.of(results.address().orElse(null), deadLetters, late)
                        .filter(Objects::nonNull)
                        .toList());
    }

    /** Opening an output empties it, so it must be no input and no other output. */
    void checkApartFrom(List<Path> inputs) throws IOException {
        List<Path> seen = new ArrayList<>(inputs);
        for (Path target : Stream.of(results.file(), ResultOptions.fileOf(deadLetters), ResultOptions.fileOf(late))
                .flatMap(Optional::stream)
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

    private Sink aside(String target, ServerFlags servers) {
        return Addresses.isServer(target)
                ? servers.aside(target)
                : results.fileSink(ResultOptions.fileOf(target)
                        .orElseThrow(() -> new UsageException(
                                "standard output is for the results: give late or bad rows a file, or /dev/stderr")));
    }
}
