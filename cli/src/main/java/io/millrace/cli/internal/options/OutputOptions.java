package io.millrace.cli.internal.options;

import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.engine.FailurePolicy;
import io.millrace.engine.Sink;
import io.millrace.pipelines.internal.OptionValues;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.endpoint.ConnectorEndpoints;
import io.millrace.pipelines.internal.endpoint.SinkFactory;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.row.Schema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that say where results, late rows and bad rows go. Nothing is opened until the job starts. */
public final class OutputOptions {

    private enum OnError {
        FAIL,
        DROP
    }

    @Mixin
    public final ResultOptions results = new ResultOptions();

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

    /** The settings of the results' sink. */
    public NodeSettings target(ServerFlags servers) {
        return results.target().over(servers.ofResults(results.address()));
    }

    /** What becomes of bad and late rows, as the settings of a flow. */
    public NodeSettings policy() {
        OnError chosen = onError == null ? null : OptionValues.oneOf("--on-error", onError, OnError.class);
        if (chosen == OnError.FAIL && deadLetters != null) {
            throw new UsageException(
                    "--dead-letter goes on after a bad row, and --on-error fail stops at it: give one of them");
        }
        return NodeSettings.NONE
                .with("onError", chosen == null ? null : chosen.name().toLowerCase(Locale.ROOT))
                .with("deadLetter", deadLetters)
                .with("late", late);
    }

    public Sink results(Terminal terminal, ServerFlags servers, Schema schema) {
        return results.address().isPresent() ? sinks(servers).make(target(servers), schema) : results.sink(terminal);
    }

    public Optional<Sink> lateRows(ServerFlags servers) {
        return Optional.ofNullable(late).map(sinks(servers)::aside);
    }

    public FailurePolicy failurePolicy(Terminal terminal, ServerFlags servers) {
        NodeSettings policy = policy();
        return policy.value("deadLetter")
                .map(target -> FailurePolicy.deadLetter(sinks(servers).aside(target)))
                .orElseGet(() -> policy.is("onError", "drop") ? dropping(terminal) : FailurePolicy.fail());
    }

    /** Drops bad rows, and says why for the first. */
    public static FailurePolicy dropping(Terminal terminal) {
        return ConnectorEndpoints.droppingAfter(
                reason -> terminal.warn("dropping bad rows; --dead-letter FILE keeps them. The first: " + reason));
    }

    public boolean keepsLateRows() {
        return late != null;
    }

    public void checkServers(ServerFlags servers, List<NamedInput> inputs) throws IOException {
        servers.ofResults(results.address());
        servers.check(
                inputs,
                Stream.of(results.address().orElse(null), deadLetters, late)
                        .filter(Objects::nonNull)
                        .toList());
    }

    /** Opening an output empties it, so it must be no input and no other output. */
    public void checkApartFrom(List<Path> inputs) throws IOException {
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

    private SinkFactory sinks(ServerFlags servers) {
        return new SinkFactory(servers.places(), results.writeOptions());
    }
}
