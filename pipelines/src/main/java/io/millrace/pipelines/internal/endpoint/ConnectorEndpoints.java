package io.millrace.pipelines.internal.endpoint;

import io.millrace.engine.FailurePolicy;
import io.millrace.engine.Sink;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.document.Fault;
import io.millrace.pipelines.internal.document.SourcedText;
import io.millrace.pipelines.internal.flow.CompiledFlow;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.FlowCompiler;
import io.millrace.pipelines.internal.flow.FlowEndpoints;
import io.millrace.pipelines.internal.flow.FlowNode;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.pipelines.internal.flow.ProblemCollector;
import io.millrace.query.internal.script.QueryTuning;
import io.millrace.query.internal.syntax.Span;
import io.millrace.row.Schema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Compiles one flow against real files, topics and tables. A subclass says what differs from one host to another. One thread owns it. */
public abstract class ConnectorEndpoints implements FlowEndpoints {
    protected final Flow flow;
    protected final SourceFactory sources;

    private final SinkFactory sinks;
    private final Map<String, String> written = new HashMap<>();

    protected ConnectorEndpoints(Flow flow, SourceFactory sources, SinkFactory sinks) {
        this.flow = flow;
        this.sources = sources;
        this.sinks = sinks;
    }

    /** The sink for rows that have no target. */
    protected abstract Sink shown(NodeSettings settings);

    /** Refuses a target that this host doesn't allow. */
    protected abstract void checkTarget(NodeSettings settings) throws IOException;

    /** The policy of a flow that drops its bad rows. */
    protected abstract FailurePolicy dropping();

    /** Drops bad rows, and tells why for the first. */
    public static FailurePolicy droppingAfter(Consumer<String> first) {
        AtomicBoolean told = new AtomicBoolean();
        return FailurePolicy.deadLetter(letter -> {
            if (!told.getAndSet(true)) {
                first.accept(String.valueOf(letter.toMap().get("reason")));
            }
        });
    }

    public final CompiledFlow compile(QueryTuning tuning, ProblemCollector problems) {
        NodeSettings settings = flow.settings();
        Optional<Sink> late = aside("late", problems);
        Optional<Sink> deadLetters = aside("deadLetter", problems);
        CompiledFlow compiled =
                FlowCompiler.compile(flow, this, late.map(tuning::withLateRows).orElse(tuning), problems);
        compiled.pipeline()
                .onBadRow(deadLetters
                        .map(FailurePolicy::deadLetter)
                        .orElseGet(() -> settings.is("onError", "drop") ? dropping() : FailurePolicy.fail()));
        return compiled;
    }

    /** Each file and topic that it writes, by its {@linkplain PathResolver#identity identity}, with the id of the node that does. */
    public final Map<String, String> written() {
        return written;
    }

    @Override
    public Sink sink(String id, NodeSettings settings, Schema schema) throws IOException {
        return SinkFactory.hasNoTarget(settings) ? shown(settings) : sinks.make(settings, schema);
    }

    private Sink aside(String name, NodeSettings target) throws IOException {
        claim(name, target);
        return sinks.aside(target.value("path").orElseThrow());
    }

    private Optional<Sink> aside(String setting, ProblemCollector problems) {
        Optional<SourcedText> path = flow.settings().text(setting);
        try {
            return path.isEmpty()
                    ? Optional.empty()
                    : Optional.of(aside(setting, NodeSettings.NONE.with("path", path.get())));
        } catch (IllegalArgumentException | IOException e) {
            problems.add("", setting, new Fault(path.orElseThrow(), String.valueOf(e.getMessage())));
            return Optional.empty();
        }
    }

    /** Opening a file empties it, and a job that read its own topic would never end. */
    @Override
    public final void claim(String id, NodeSettings settings) throws IOException {
        if (SinkFactory.hasNoTarget(settings)) {
            return;
        }
        checkTarget(settings);
        String path = settings.value("path").orElse("");
        Optional<String> identity = sources.places().identity(settings);
        if (identity.isEmpty()) {
            return;
        }
        if (!settings.isTopic() && !Files.isDirectory(Path.of(identity.get()).resolveSibling("."))) {
            throw new UsageException("can't write " + path + ", since its folder is not there: make it first");
        }
        for (FlowNode source : flow.nodesOf(FlowNode.Kind.SOURCE)) {
            if (isSame(identity.get(), source.settings())) {
                throw new UsageException(
                        settings.isTopic()
                                ? Span.quote(source.name()) + " would read what the job writes to " + path
                                        + ": name another topic"
                                : "writing " + path + " would overwrite what " + Span.quote(source.name())
                                        + " reads: name another file");
            }
        }
        String other = written.put(identity.get(), id);
        if (other != null && !settings.isTopic()) {
            throw new UsageException(
                    Span.quote(other) + " writes " + path + " too: name another file, or lead both to one sink");
        }
    }

    /** A source whose path is wrong has an error of its own. */
    private boolean isSame(String identity, NodeSettings source) {
        try {
            Optional<String> own = sources.places().identity(source);
            return own.isPresent()
                    && (own.get().equals(identity)
                            || (!source.isTopic() && Files.isSameFile(Path.of(own.get()), Path.of(identity))));
        } catch (IllegalArgumentException | IOException wrong) {
            return false;
        }
    }
}
