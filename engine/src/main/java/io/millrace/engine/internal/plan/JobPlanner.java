package io.millrace.engine.internal.plan;

import io.millrace.engine.internal.graph.BadRowSpec;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.graph.Transactions;
import io.millrace.ringbuffer.WaitStrategy;
import io.millrace.ringbuffer.internal.Ring;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Checks a graph as a whole and gives it threads. A ring hop costs more than most operators, so it adds an exchange only where asked to, and before a sink that may block. */
public final class JobPlanner {
    /** A guess, to size slots by. A longer value only takes more slots. */
    private static final int USUAL_VARIABLE_BYTES = 16;

    private final String name;
    private final RingSettings rings;
    private final List<Node> nodes;
    private final boolean isJournaled;
    private final StageAssignment levels;
    private final List<Plan.ThreadSpec> threads = new ArrayList<>();

    private JobPlanner(String name, RingSettings rings, List<Node> nodes, boolean isJournaled, BadRowSpec badRows) {
        this.isJournaled = isJournaled;
        this.name = name;
        this.rings = rings;
        this.nodes = nodes;
        this.levels = new StageAssignment(nodes, new Transactions(nodes, badRows.canGoOn()).members());
    }

    public static Plan plan(Graph graph, JobSettings settings) {
        List<Node> nodes = graph.nodes();
        GraphChecks.check(graph.name(), nodes, settings);
        GraphChecks.checkRequests(graph);
        RingSettings rings = settings.rings();
        if (rings == null) {
            Plan plan =
                    Plan.inline(graph.name(), settings, graph.badRows(), graph.requestsKeptNs(), graph.code(), nodes);
            return plan.replies() ? withSinkThreads(plan) : plan;
        }
        JobPlanner planner = new JobPlanner(graph.name(), rings, nodes, settings.journal() != null, graph.badRows());
        return new Plan(
                graph.name(),
                settings,
                graph.badRows(),
                graph.requestsKeptNs(),
                graph.code(),
                nodes,
                IntStream.rangeClosed(0, planner.levels.last())
                        .mapToObj(planner::stage)
                        .toList(),
                nodes.stream()
                        .filter(JobPlanner::mayBlock)
                        .map(planner::sinkStage)
                        .toList(),
                planner.levels.byNode,
                planner.warnings(Runtime.getRuntime().availableProcessors()));
    }

    /** A caller that waits for an answer must not wait for a sink too. The threads nap, since waking one would cost that caller a system call. */
    private static Plan withSinkThreads(Plan inline) {
        List<Node> own = new ArrayList<>();
        List<Plan.Stage> sinkStages = new ArrayList<>();
        for (Node node : inline.nodes()) {
            if (mayBlock(node)) {
                Plan.ThreadSpec thread = new Plan.ThreadSpec(
                        "millrace-" + inline.name() + "-" + (sinkStages.size() + 2),
                        OptionalInt.empty(),
                        WaitStrategy.SLEEPING,
                        RingSettings.DEFAULTS.slots(),
                        Ring.slotBytesFor(usualRowBytes(node.schema())),
                        false);
                sinkStages.add(new Plan.Stage(List.of(), List.of(node), thread));
            } else {
                own.add(node);
            }
        }
        return new Plan(
                inline.name(),
                inline.settings(),
                inline.badRows(),
                inline.requestsKeptNs(),
                inline.code(),
                inline.nodes(),
                List.of(new Plan.Stage(List.of(), own, null)),
                sinkStages,
                inline.levels(),
                inline.warnings());
    }

    private static boolean mayBlock(Node node) {
        return node instanceof SinkNode sink && sink.mayBlock();
    }

    private Plan.Stage stage(int level) {
        List<Plan.WorkerGroup> workers = levels.runs.stream()
                .filter(run -> levels.of(run.get(0)) == level)
                .map(run -> new Plan.WorkerGroup(
                        List.copyOf(run),
                        Stream.generate(() -> laterThread(0))
                                .limit(run.get(0).workers())
                                .toList()))
                .toList();
        List<Node> own = nodes.stream()
                .filter(node -> levels.of(node) == level && !mayBlock(node))
                .filter(node -> workers.stream().noneMatch(run -> run.nodes().contains(node)))
                .toList();
        return new Plan.Stage(workers, own, level == 0 ? firstThread() : laterThread(0));
    }

    private Plan.Stage sinkStage(Node sink) {
        return new Plan.Stage(List.of(), List.of(sink), laterThread(usualRowBytes(sink.schema())));
    }

    private Plan.ThreadSpec firstThread() {
        List<InputNode> inputs = nodes.stream()
                .filter(InputNode.class::isInstance)
                .map(InputNode.class::cast)
                .toList();
        // An update may give a journaled job more producers.
        boolean mayHaveMore = isJournaled || inputs.stream().anyMatch(input -> input.source() == null);
        return addThread(
                inputs.stream()
                        .mapToInt(input -> usualRowBytes(input.schema()))
                        .max()
                        .orElseThrow(),
                rings.waitStrategy(),
                (mayHaveMore && !rings.singleProducer()) || GraphChecks.sourceThreads(nodes) > 1);
    }

    /** An unpinned thread never spins. Behind a stage that makes no system calls it naps, since waking it would be one. */
    private Plan.ThreadSpec laterThread(int rowBytes) {
        boolean pinned = threads.size() < rings.cpus().size();
        boolean asAsked = pinned || rings.waitStrategy() == WaitStrategy.BLOCKING;
        return addThread(rowBytes, asAsked ? rings.waitStrategy() : WaitStrategy.SLEEPING, false);
    }

    private Plan.ThreadSpec addThread(int rowBytes, WaitStrategy waitStrategy, boolean manyProducers) {
        int index = threads.size();
        threads.add(new Plan.ThreadSpec(
                "millrace-" + name + "-" + (index + 1),
                index < rings.cpus().size() ? OptionalInt.of(rings.cpus().get(index)) : OptionalInt.empty(),
                waitStrategy,
                rings.slots(),
                Ring.slotBytesFor(rowBytes),
                manyProducers));
        return threads.get(index);
    }

    private List<String> warnings(int cores) {
        List<String> warnings = new ArrayList<>(levels.warnings);
        List<Plan.ThreadSpec> spinners = threads.stream()
                .filter(thread -> thread.waitStrategy() == WaitStrategy.SPINNING
                        || thread.waitStrategy() == WaitStrategy.YIELDING)
                .toList();
        if (spinners.size() >= cores) {
            warnings.add(spinners.size() + " spinning stage threads and a producer outnumber the " + cores
                    + " cores, which costs milliseconds of latency: use the BLOCKING or SLEEPING wait strategy");
        }
        Set<Integer> spunOn = new HashSet<>();
        spinners.forEach(thread -> thread.cpu().ifPresent(cpu -> {
            if (!spunOn.add(cpu)) {
                warnings.add("two spinning stage threads share CPU " + cpu
                        + ", which costs milliseconds of latency: give each its own");
            }
        }));
        if (rings.cpus().size() > threads.size()) {
            warnings.add("CPUs "
                    + rings.cpus().subList(threads.size(), rings.cpus().size()) + " go unused, since the plan has "
                    + threads.size() + (threads.size() == 1 ? " thread" : " threads") + ": name one CPU for each");
        }
        return warnings;
    }

    private static int usualRowBytes(Schema schema) {
        return Column.fixedBytes(schema)
                + USUAL_VARIABLE_BYTES
                        * (int) Arrays.stream(Column.allOf(schema))
                                .filter(Column::isVariable)
                                .count();
    }
}
