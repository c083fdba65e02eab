package io.millrace.engine.internal.update;

import io.millrace.engine.DurableSink;
import io.millrace.engine.InvalidPipelineException;
import io.millrace.engine.RestartRequiredException;
import io.millrace.engine.Sink;
import io.millrace.engine.internal.context.SinkWriter;
import io.millrace.engine.internal.driver.RunningVersion;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.input.JobInput;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.plan.TimeRequirements;
import io.millrace.engine.internal.sequence.ProducerPorts;
import io.millrace.operators.internal.spec.ReorderSpec;
import io.millrace.row.KeptDigits;
import io.millrace.row.internal.Suggestions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which inputs and sinks of a running version go on in the next. It refuses, naming each, the changes that only a start can make. */
@SuppressWarnings("ReferenceEquality") // A source or a sink is known by its identity.
final class EndpointMatch {
    /** The running version's node for each input, sink and reply of the next that has one. */
    final Map<Node, Node> before = new LinkedHashMap<>();

    /** The running writer for each of the next version's sinks that is open already. */
    final Map<SinkNode, SinkWriter> open = new HashMap<>();

    /** For each running input, its index in the next version. */
    final int[] newIndexes;

    private final Plan old;
    private final Plan next;
    private final Function<String, Optional<String>> newNameOf;
    private final Set<String> kept;
    private final boolean readsStoredSource;
    private final List<String> obstacles = new ArrayList<>();

    EndpointMatch(RunningVersion running, Plan next, Function<String, Optional<String>> newNameOf, Set<String> kept) {
        this.old = running.jobContext().plan();
        this.next = next;
        this.newNameOf = newNameOf;
        this.kept = kept;
        this.readsStoredSource = running.runner().inputs().stream()
                .anyMatch(
                        input -> input.node().source() != null && !input.node().isLive() && !input.hasEnded());
        this.newIndexes =
                running.runner().inputs().stream().mapToInt(this::match).toArray();
        next.inputs().stream().filter(input -> !before.containsKey(input)).forEach(this::checkNew);
        running.sinkWriters().byNode().forEach(this::match);
        running.sinkWriters().byNode().forEach(this::checkMoved);
        replyOf(old).ifPresent(this::matchReply);
        checkCalls();
        checkTies();
        if (!obstacles.isEmpty()) {
            throw new RestartRequiredException(obstacles);
        }
        checkKept();
    }

    Optional<String> newNameOf(String name) {
        return newNameOf.apply(name);
    }

    /** The sink that a node of the next version writes to; null for a reply. */
    @Nullable
    Sink sinkOf(SinkNode node) {
        SinkWriter writer = open.get(node);
        return writer == null ? node.sink() : writer.sink();
    }

    private int match(JobInput input) {
        InputNode was = input.node();
        InputNode now = successorOf(input.name(), InputNode.class).orElse(null);
        if (now == null) {
            if (was.source() == null || !input.hasEnded()) {
                obstacles.add("input '" + input.name() + "' is gone, and rows may still come for it");
            }
            return ProducerPorts.GONE;
        }
        before.put(now, was);
        String name = "input '" + now.name() + "'";
        if ((was.source() == null) != (now.source() == null)
                || was.loadsFirst() != now.loadsFirst()
                || was.isLive() != now.isLive()) {
            obstacles.add(name + " gets its rows in another way");
        } else if (was.source() != now.source() && !kept.contains(now.name())) {
            obstacles.add(name + " has another source, which is not said to stand for the running one");
        } else if (was.source() != null && !was.schema().equals(now.schema())) {
            obstacles.add("the source of " + name + " has other fields");
        } else if (!keptDigitsOf(was).containsAll(keptDigitsOf(now))) {
            obstacles.add(name + " keeps digits of a masked field that its publishers don't");
        }
        // Under another watermark, a window could close in both versions or in neither.
        if (!Objects.equals(was.time(), now.time())) {
            obstacles.add(name + " has other settings for its event time");
        } else if (!input.hasEnded()
                && (input.samplesDisorder() != JobInput.samplesDisorder(next, now)
                        || isStated(old, was) != isStated(next, now))) {
            obstacles.add("the disorder of " + name + " is judged in another way");
        }
        if (!paceOf(old, was).equals(paceOf(next, now))) {
            obstacles.add(name + " has another rate limit");
        }
        return next.inputs().indexOf(now);
    }

    /** A row that one version has written and the other still holds would be repeated or lost. */
    private void checkTies() {
        Map<String, Boolean> awaited = waitsForTies(old);
        waitsForTies(next).forEach((buffer, awaits) -> {
            if (!awaited.getOrDefault(buffer, awaits).equals(awaits)) {
                obstacles.add("'" + buffer + "' " + (awaits ? "now" : "no longer")
                        + " waits for later rows of the same time");
            }
        });
    }

    /** By the name of each reorder buffer. */
    private static Map<String, Boolean> waitsForTies(Plan plan) {
        Map<String, Boolean> waits = new LinkedHashMap<>();
        for (Node node : plan.nodes()) {
            if (StepWork.specOf(node) instanceof ReorderSpec buffer) {
                waits.put(node.name(), buffer.awaitsTies());
            }
        }
        return waits;
    }

    private void checkNew(InputNode input) {
        String name = "input '" + input.name() + "'";
        boolean addsProducer =
                input.source() != null || old.inputs().stream().allMatch(other -> other.source() != null);
        if (addsProducer
                && old.settings().rings() != null
                && !old.threads().get(0).manyProducers()) {
            obstacles.add(name + " is new, and the job takes rows from a single producer");
        } else if (input.loadsFirst()) {
            obstacles.add(name + " is a new table, which has to be loaded before any other row");
        } else if (input.source() != null && !input.isLive() && readsStoredSource) {
            obstacles.add(name
                    + " has a new source, whose rows have to be merged by time with those of one that is being read");
        } else if (input.source() != null
                && old.inputs().stream().anyMatch(other -> other.source() == input.source())) {
            obstacles.add("the source of " + name + " is being read under another name");
        }
    }

    private void match(SinkNode was, SinkWriter writer) {
        SinkNode now = successorOf(writer.name(), SinkNode.class)
                .filter(node -> node.sink() != null)
                .orElse(null);
        if (now == null) {
            return;
        }
        before.put(now, was);
        if (now.sink() == writer.sink() || kept.contains(now.name())) {
            open.put(now, writer);
            if (!now.schema().equals(was.schema()) && needsOpening(writer.sink())) {
                obstacles.add("'" + now.name() + "' is open, and gets other fields");
            }
        } else if (writer.sink() instanceof DurableSink && now.sink() instanceof DurableSink) {
            obstacles.add("'" + now.name() + "' has another output, which is not said to stand for the running one");
        }
    }

    /** It would be opened a second time, and then closed with the old version. */
    private void checkMoved(SinkNode was, SinkWriter writer) {
        for (Node node : next.nodes()) {
            if (node instanceof SinkNode now
                    && now.sink() == writer.sink()
                    && !open.containsKey(now)
                    && needsOpening(writer.sink())) {
                obstacles.add("the sink of '" + writer.name() + "' is open, and is now that of '" + now.name() + "'");
            }
        }
    }

    private void matchReply(SinkNode was) {
        SinkNode now = replyOf(next).orElse(null);
        if (now == null || !now.schema().equals(was.schema())) {
            obstacles.add(
                    "the reply " + (now == null ? "is gone" : "has other fields") + ", and callers hold rows for it");
            return;
        }
        before.put(now, was);
        if (old.requestsKeptNs() > 0 && next.requestsKeptNs() == 0) {
            obstacles.add("requests are no longer remembered, and callers may still give their ids");
        }
        for (InputNode input : next.inputs()) {
            Node earlier = before.get(input);
            if (earlier != null && was.roots().contains(earlier) && !now.roots().contains(input)) {
                obstacles.add("the rows of '" + input.name() + "' no longer reach the reply");
            }
        }
    }

    private void checkCalls() {
        Set<String> calling =
                callersOf(old).map(newNameOf).flatMap(Optional::stream).collect(Collectors.toSet());
        callersOf(next)
                .filter(name -> !calling.contains(name))
                .forEach(name -> obstacles.add("'" + name + "' calls out, and the journal has no replies for it"));
    }

    private void checkKept() {
        List<String> names = before.keySet().stream().map(Node::name).toList();
        for (String name : kept) {
            if (!names.contains(name)) {
                throw new InvalidPipelineException(
                        "there is no '" + name + "' to keep, among the inputs and sinks that both versions have. "
                                + Suggestions.hint(name, names, "names"));
            }
        }
    }

    private <N extends Node> Optional<N> successorOf(String name, Class<N> type) {
        String newName = newNameOf.apply(name).orElse(null);
        return next.nodes().stream()
                .filter(node -> node.name().equals(newName) && type.isInstance(node) && !before.containsKey(node))
                .map(type::cast)
                .findFirst();
    }

    private static Optional<SinkNode> replyOf(Plan plan) {
        return plan.nodes().stream()
                .filter(node -> node instanceof SinkNode end && end.sink() == null)
                .map(SinkNode.class::cast)
                .findFirst();
    }

    private static boolean needsOpening(Sink sink) {
        return sink instanceof DurableSink || SinkNode.opens(sink);
    }

    private static boolean isStated(Plan plan, InputNode input) {
        return TimeRequirements.of(plan, input).newBound().isStated();
    }

    private static Optional<StepWork> paceOf(Plan plan, InputNode input) {
        return plan.readersOf(input).stream()
                .filter(plan::pacesAnInput)
                .map(node -> ((OperatorNode) node).work())
                .findFirst();
    }

    private static Stream<String> callersOf(Plan plan) {
        return plan.nodes().stream()
                .filter(node -> node instanceof OperatorNode step && step.work() instanceof StepWork.Async)
                .map(Node::name);
    }

    private static List<KeptDigits> keptDigitsOf(InputNode input) {
        return input.schema().fields().stream()
                .flatMap(field -> field.type().keptDigits().stream())
                .toList();
    }
}
