package io.millrace.server.internal.jobs;

import io.millrace.endpoints.internal.Places;
import io.millrace.engine.internal.durable.Fit;
import io.millrace.query.internal.flow.CompiledFlow;
import io.millrace.query.internal.flow.FlowNode;
import io.millrace.query.internal.flow.Settings;
import io.millrace.query.internal.syntax.Span;
import io.millrace.server.internal.api.Change;
import io.millrace.server.internal.api.Job;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What an update does with a pipeline's state.
 *
 * @param dropped the steps that start empty, since their state neither fits nor can be computed again
 */
record Fate(Change.State state, String reason, List<String> dropped) {
    /** The settings that say which rows a source has, and how their values are read. */
    private static final List<String> OF_ROWS =
            List.of("connection", "query", "format", "delimiter", "decimal", "dateOrder", "encoding");

    /** Whether two versions of a source read the same rows, so that a place in the one is a place in the other. */
    static boolean readsTheSame(Optional<FlowNode> old, Places oldPlaces, FlowNode now, Places places) {
        try {
            return old.isPresent()
                    && old.get().kind() == FlowNode.Kind.SOURCE
                    && oldPlaces.identity(old.get().settings()).equals(places.identity(now.settings()))
                    && OF_ROWS.stream()
                            .allMatch(name -> old.get()
                                    .settings()
                                    .strings(name)
                                    .equals(now.settings().strings(name)))
                    && readingOf(old.get()).equals(readingOf(now));
        } catch (IOException | IllegalArgumentException gone) {
            return false;
        }
    }

    /** The sources are those of the new version that read the same as before. */
    static Fate of(Supervised pipeline, CompiledFlow next, Set<String> sameSources) {
        if (pipeline.state() == Job.State.FINISHED) {
            return discarded("it had read all its input, which the new version reads again");
        }
        for (FlowNode source : pipeline.flow().nodesOf(FlowNode.Kind.SOURCE)) {
            if (!sameSources.contains(source.name())) {
                return discarded("the source " + Span.quote(source.name())
                        + (next.flow().node(source.name()).isEmpty() ? " is gone" : " reads something else"));
            }
        }
        Fit fit = Fit.of(pipeline.journal(), next.graph().orElseThrow());
        if (fit.unreadable().isPresent()) {
            return discarded(fit.unreadable().get().replaceFirst("(?s): (keep|start) .*", ""));
        }
        for (String sink : fit.reshapedSinks()) {
            Optional<Settings> now = next.flow()
                    .node(sink)
                    .map(FlowNode::settings)
                    .filter(settings -> settings.has("path") && !settings.isTopic());
            if (now.isPresent()
                    && pipeline.flow()
                            .node(sink)
                            .filter(old -> old.settings()
                                    .strings("path")
                                    .equals(now.get().strings("path")))
                            .isPresent()) {
                return discarded(now.get().strings("path").get(0)
                        + " gets other columns, and so is written anew; a new name for it would keep the state");
            }
        }
        String changed = String.join("; ", fit.misfits().values());
        if (!changed.isEmpty()) {
            return fit.isWhole()
                    ? new Fate(Change.State.REBUILT, changed, List.of())
                    : new Fate(
                            Change.State.PARTLY_KEPT,
                            changed + "; the journal no longer has the rows to compute that again",
                            List.copyOf(fit.misfits().keySet()));
        }
        return new Fate(
                Change.State.KEPT,
                fit.emptySteps().stream()
                        .map(step -> Span.quote(step) + " is new, and starts empty")
                        .collect(Collectors.joining("; ")),
                List.of());
    }

    /** Of a topic's parameters, those that say how a message becomes a row. */
    private static List<String> readingOf(FlowNode source) {
        return Stream.of(source.settings().value("path").orElse("").split("[?&]", -1))
                .skip(1)
                .filter(parameter -> parameter.matches("(?i)(format|unwrap)=.*"))
                .sorted()
                .toList();
    }

    private static Fate discarded(String reason) {
        return new Fate(Change.State.DISCARDED, reason, List.of());
    }
}
