package io.millrace.engine.internal.driver;

import io.millrace.engine.JobFailedException;
import io.millrace.engine.Sink;
import io.millrace.engine.StageMetrics;
import io.millrace.engine.internal.commit.CommittingSink;
import io.millrace.engine.internal.commit.RunMarks;
import io.millrace.engine.internal.commit.SinkContext;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.context.RowTarget;
import io.millrace.engine.internal.context.SinkWriter;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.lifecycle.JobLifecycle;
import io.millrace.engine.internal.mask.InputMask;
import io.millrace.engine.internal.metrics.JobCounters;
import io.millrace.engine.internal.plan.JournalSettings;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.stage.ReplyTarget;
import io.millrace.operators.internal.Counter;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A job's sinks and its reply. */
public final class SinkWriters {
    private final Map<SinkNode, SinkWriter> byNode = new LinkedHashMap<>();
    private final Map<Node, CommittingSink> queued = new HashMap<>();
    private final JobCounters counters;
    private final Predicate<SinkNode> isOpen;
    private @Nullable ReplyTarget reply;
    private Set<Node> repliedTo = Set.of();

    /** {@code sinkOf} gives each node's sink, and null for a reply. One that {@code isOpen} is the version's before, and is not opened again. */
    public SinkWriters(
            JobContext jobContext,
            Function<SinkNode, @Nullable Sink> sinkOf,
            Predicate<SinkNode> isOpen,
            Consumer<JobFailedException> failJob) {
        this.isOpen = isOpen;
        this.counters = jobContext.counters();
        for (Node node : jobContext.plan().nodes()) {
            if (node instanceof SinkNode end) {
                Sink sink = sinkOf.apply(end);
                if (sink == null) {
                    reply = new ReplyTarget(end, jobContext.counters());
                    repliedTo = end.roots();
                } else {
                    if (sink instanceof CommittingSink committing) {
                        if (!isOpen.test(end)) {
                            committing.attach(contextOf(end, jobContext, failJob));
                        }
                        queued.put(end, committing);
                    }
                    byNode.put(end, SinkWriter.of(end, sink, jobContext.counters()));
                }
            }
        }
    }

    private static SinkContext contextOf(SinkNode sink, JobContext jobContext, Consumer<JobFailedException> failJob) {
        JournalSettings journal = jobContext.plan().settings().journal();
        long[] skips = Stream.ofNullable(journal)
                .flatMap(settings -> settings.fixes().skippedOutputs().stream())
                .filter(output -> output.sink().equals(sink.name()))
                .mapToLong(JournalSettings.Output::id)
                .sorted()
                .toArray();
        return new SinkContext(
                jobContext.plan().name(),
                sink.name(),
                !sink.changeKey().isEmpty(),
                jobContext.journal(),
                marksOf(sink, jobContext.plan(), journal),
                jobContext.newBackoff(sink),
                id -> Arrays.binarySearch(skips, id) >= 0,
                jobContext.counters().step(sink).sink(),
                jobContext.lifecycle()::hasEnded,
                failJob);
    }

    public Map<SinkNode, SinkWriter> byNode() {
        return Collections.unmodifiableMap(byNode);
    }

    @Nullable
    ReplyTarget reply() {
        return reply;
    }

    /** Calls the node's sink, or fills the reply, on the calling thread. */
    RowTarget direct(SinkNode node) {
        SinkWriter sinkWriter = byNode.get(node);
        return sinkWriter == null ? Objects.requireNonNull(reply) : sinkWriter;
    }

    boolean takesTime(SinkNode node) {
        return Objects.requireNonNull(byNode.get(node)).takesTime();
    }

    /** For the stage that puts the node's rows into a ring. */
    Counter newQueuedCounter(SinkNode node) {
        return counters.step(node).sink().newQueued();
    }

    SinkWriter[] of(Plan.Stage stage) {
        return stage.nodes().stream().map(byNode::get).filter(Objects::nonNull).toArray(SinkWriter[]::new);
    }

    public Optional<StageMetrics> queueOf(Node node) {
        return Optional.ofNullable(queued.get(node)).flatMap(CommittingSink::queue);
    }

    boolean repliesTo(InputNode input) {
        return repliedTo.contains(input);
    }

    /** Opens the sinks, those of servers first: they are the likeliest to refuse, and opening a file empties it. */
    public void openAll() {
        byNode.entrySet().stream()
                .filter(each -> !isOpen.test(each.getKey()))
                .sorted(Comparator.comparing(each -> !queued.containsKey(each.getKey())))
                .forEach(each -> each.getValue().open());
    }

    void abandonAll() {
        byNode.values().forEach(SinkWriter::mute);
    }

    /** Closes each, even if an earlier one fails. */
    static void close(SinkWriter[] sinkWriters, JobLifecycle lifecycle) {
        for (SinkWriter sinkWriter : sinkWriters) {
            try {
                sinkWriter.close(lifecycle.failure().orElse(null));
            } catch (JobFailedException e) {
                lifecycle.fail(e);
            }
        }
    }

    /** Late and bad rows may come of any stream. */
    private static RunMarks marksOf(SinkNode sink, Plan plan, @Nullable JournalSettings journal) {
        return new RunMarks(
                Objects.requireNonNullElse(journal == null ? null : journal.jobId(), plan.name()),
                plan.nodes().stream()
                        .filter(node -> !sink.takesResults() || sink.roots().contains(node))
                        .flatMap(node -> node instanceof InputNode input && !input.loadsFirst()
                                ? Stream.ofNullable(input.source())
                                : Stream.empty())
                        .toList(),
                plan.inputs().stream()
                        .filter(input -> input.schema().hasMaskedFields())
                        .findFirst()
                        .map(InputMask::keyOf));
    }
}
