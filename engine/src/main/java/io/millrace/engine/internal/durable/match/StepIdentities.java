package io.millrace.engine.internal.durable.match;

import io.millrace.engine.internal.durable.format.PipelineCodec;
import io.millrace.engine.internal.durable.format.StepIdentity;
import io.millrace.engine.internal.graph.CodeVersion;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.Provenance;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.engine.tooling.PipelineDescription.Step;
import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.aggregate.SavedGrouping;
import io.millrace.operators.internal.descriptor.ChangeFields;
import io.millrace.operators.internal.descriptor.GridWindow;
import io.millrace.operators.internal.spec.AnalyticSpec;
import io.millrace.operators.internal.spec.AsOfJoinSpec;
import io.millrace.operators.internal.spec.CommitSpec;
import io.millrace.operators.internal.spec.FilterSpec;
import io.millrace.operators.internal.spec.GroupingSpec;
import io.millrace.operators.internal.spec.IntervalJoinSpec;
import io.millrace.operators.internal.spec.KeyedSpec;
import io.millrace.operators.internal.spec.LagSpec;
import io.millrace.operators.internal.spec.LookBackSpec;
import io.millrace.operators.internal.spec.MapSpec;
import io.millrace.operators.internal.spec.OperatorSpec;
import io.millrace.operators.internal.spec.PeersSpec;
import io.millrace.operators.internal.spec.ReorderSpec;
import io.millrace.operators.internal.spec.ReplacingSpec;
import io.millrace.operators.internal.spec.RulesSpec;
import io.millrace.operators.internal.spec.RunningSpec;
import io.millrace.operators.internal.spec.SessionSpec;
import io.millrace.operators.internal.spec.SlidingSpec;
import io.millrace.operators.internal.spec.StatefulSpec;
import io.millrace.operators.internal.spec.TriggeredSpec;
import io.millrace.operators.internal.spec.TumblingSpec;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Makes the {@link StepIdentity} of each step of a pipeline, by its name. */
final class StepIdentities {
    /** How a window's stored definition begins in format version 1. */
    private static final Pattern VERSION_1_WINDOW = Pattern.compile(
            "session with a gap of (?<gap>[\\w.]+)|(?:tumbling|sliding) (?<size>[\\w.]+)(?: every (?<slide>[\\w.]+))?"
                    + "(?: offset by (?<offset>[\\w.-]+))?(?: in (?<zone>[^ ,]+))?");

    private StepIdentities() {}

    static Map<String, StepIdentity> of(List<Node> nodes) {
        Map<String, StepIdentity> all = new HashMap<>();
        Map<Node, String> rowsHashes = new HashMap<>();
        FieldLineage lineage = new FieldLineage();
        for (Node node : nodes) {
            OperatorSpec spec = StepWork.specOf(node);
            List<String> upstream =
                    node.upstream().stream().map(rowsHashes::get).toList();
            boolean passesRows = node instanceof OperatorNode step
                    && (spec instanceof FilterSpec
                            || spec instanceof CommitSpec
                            || spec instanceof ReorderSpec
                            || spec instanceof PeersSpec
                            || step.work() instanceof StepWork.Pace
                            || step.work() instanceof StepWork.Exchange);
            // The steps that prepare a table only say what it holds, which may change under any state.
            rowsHashes.put(
                    node,
                    isOfTable(node)
                            ? ""
                            : passesRows
                                    ? upstream.get(0)
                                    : PipelineCodec.hash(upstream + (spec == null ? "" : spec.definition())));
            if (node instanceof OperatorNode) {
                all.put(node.name(), of(node, nodes, upstream, lineage));
            }
        }
        return all;
    }

    /** Format version 1 recorded none, so they come from its query or, where that can't be planned again, from its definitions. */
    static Map<String, StepIdentity> ofVersion1(PipelineDescription recorded, CodeVersion.Replanner replanner) {
        List<Node> nodes = replanner.nodesOf(recorded);
        Map<String, StepIdentity> replanned = of(nodes);
        Map<String, String> definitions = new HashMap<>();
        nodes.forEach(node -> Optional.ofNullable(StepWork.specOf(node))
                .ifPresent(spec -> definitions.put(node.name(), spec.definition())));
        Map<String, StepIdentity> all = new HashMap<>();
        for (Step step : recorded.steps()) {
            all.put(
                    step.name(),
                    step.definition().equals(definitions.get(step.name()))
                            ? replanned.get(step.name())
                            : ofDefinition(step));
        }
        return all;
    }

    static boolean isOfTable(Node node) {
        return !node.roots().isEmpty()
                && node.roots().stream()
                        .allMatch(root -> root instanceof InputNode input
                                && input.loadsFirst()
                                && ChangeFields.of(input.schema()).isEmpty());
    }

    /** @param rowsHashes of all that shapes the rows that it reads, filters aside */
    private static StepIdentity of(Node node, List<Node> nodes, List<String> rowsHashes, FieldLineage lineage) {
        Provenance known = node.provenance();
        OperatorSpec spec = StepWork.specOf(node);
        SavedGrouping grouping = spec instanceof GroupingSpec own
                        && own.regrouped(own.grouping().withoutAggregates()).isPresent()
                ? SavedGrouping.of(own.grouping()).orElse(null)
                : null;
        OperatorSpec bare = grouping != null && spec instanceof GroupingSpec own
                ? own.regrouped(own.grouping().withoutAggregates()).orElseThrow()
                : spec;
        String meaning = known.meaning();
        if (spec instanceof ReorderSpec) {
            meaning = readerOf(node, nodes);
        } else if (known.scope() == null && !(spec instanceof StatefulSpec)) {
            meaning = node.name(); // Nothing else tells one of the user's functions from another.
        }
        return new StepIdentity(
                Objects.requireNonNullElse(known.scope(), node.name()),
                meaning.isEmpty() ? "" : PipelineCodec.hash(meaning),
                bare == null ? node.detail() : outlineOf(bare),
                bare instanceof StatefulSpec own
                        ? shapeOf(own) + (known.keepsRows() ? " of rows " + rowsHashes : "")
                        : "",
                grouping,
                spec instanceof TumblingSpec tumbling
                        ? tumbling.window()
                        : spec instanceof SlidingSpec sliding ? sliding.window().withSameEnds() : null,
                waitOf(spec),
                waitNs(spec),
                lineage.readBy(node),
                spec instanceof LagSpec lag ? LagChange.lagsOf(lag, known) : List.of(),
                spec instanceof MapSpec
                        || spec instanceof RulesSpec
                        || spec instanceof AnalyticSpec
                        || spec instanceof RunningSpec
                        || spec instanceof LookBackSpec,
                spec instanceof IntervalJoinSpec join ? join.filters().texts() : List.of());
    }

    private static String shapeOf(StatefulSpec bare) {
        return bare instanceof LagSpec lag
                ? lag.layout().id() + " by " + lag.keying().columns() + " for " + lag.ttlNs()
                : bare.signature();
    }

    private static StepIdentity.Wait waitOf(@Nullable OperatorSpec spec) {
        if (spec instanceof TumblingSpec || spec instanceof SlidingSpec) {
            return StepIdentity.Wait.GRID;
        }
        if (spec instanceof AsOfJoinSpec
                || (spec instanceof IntervalJoinSpec join && join.pairing().keepsUnmatched())) {
            return StepIdentity.Wait.PARTNER;
        }
        return spec instanceof SessionSpec
                ? StepIdentity.Wait.SESSION
                : spec instanceof TriggeredSpec ? StepIdentity.Wait.TRIGGER : StepIdentity.Wait.NOTHING;
    }

    private static long waitNs(@Nullable OperatorSpec spec) {
        if (spec instanceof SessionSpec session) {
            return session.gapNs() + session.latenessNs();
        }
        return spec instanceof IntervalJoinSpec join
                ? join.toNs() + join.latenessNs()
                : spec instanceof AsOfJoinSpec join
                        ? Durations.plus(Math.max(join.reachNs(), 0), join.latenessNs())
                        : 0;
    }

    /** An aggregate is written the same way whether or not its rows are running results. */
    private static String outlineOf(OperatorSpec bare) {
        return (bare instanceof ReplacingSpec own ? new RunningSpec(own.grouping(), null, own.ttlNs()) : bare)
                .definition();
    }

    /** All reorder buffers look alike, so each is known by the keys of the step that it is for. */
    private static String readerOf(Node buffer, List<Node> nodes) {
        return nodes.stream()
                .filter(node -> node.upstream().contains(buffer))
                .findFirst()
                .map(node -> StepWork.specOf(node) instanceof KeyedSpec keyed
                        ? keyed.layout().id() + keyed.keyings().get(0).keys()
                        : readerOf(node, nodes))
                .orElse("");
    }

    private static StepIdentity ofDefinition(Step step) {
        Matcher window = VERSION_1_WINDOW.matcher(step.definition());
        GridWindow grid = null;
        long sessionNs = 0;
        if (!step.signature().isEmpty() && window.lookingAt()) {
            if (window.group("gap") != null) {
                sessionNs = length(window.group("gap")).toNanos();
            } else {
                grid = new GridWindow(
                        length(window.group("size")),
                        length(Objects.requireNonNullElse(window.group("slide"), window.group("size"))),
                        length(Objects.requireNonNullElse(window.group("offset"), "0s")),
                        window.group("zone") == null ? ZoneOffset.UTC : ZoneId.of(window.group("zone")));
            }
        }
        return new StepIdentity(
                step.name(),
                DescribedPipeline.UNKNOWN_MEANING,
                step.definition(),
                "",
                null,
                grid,
                grid != null
                        ? StepIdentity.Wait.GRID
                        : sessionNs > 0 ? StepIdentity.Wait.SESSION : StepIdentity.Wait.NOTHING,
                sessionNs,
                Map.of(),
                List.of(),
                false,
                List.of());
    }

    private static Duration length(String spelled) {
        return Duration.parse("PT" + spelled);
    }
}
