package io.millrace.engine.internal.update;

import io.millrace.engine.internal.context.CheckpointBarrier;
import io.millrace.engine.internal.context.SinkDigest;
import io.millrace.engine.internal.context.SinkWriter;
import io.millrace.engine.internal.driver.RunningVersion;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.input.JobInput;
import io.millrace.engine.internal.metrics.JobCounters;
import io.millrace.engine.internal.metrics.StepCounters;
import io.millrace.engine.internal.sequence.Handover;
import io.millrace.engine.internal.sequence.ProducerPorts;
import io.millrace.operators.internal.Counter;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What passes from the running version to the next at the switch: open sinks, producers, and the account of what has really come out. While the next one
 * caught up it counted rows that went nowhere. Callers wait meanwhile, so all is looked up before, and no lambda is linked.
 */
final class Carryover {
    private final RunningVersion running;
    private final RunningVersion next;
    private final EndpointMatch match;
    private final List<Output> outputs = new ArrayList<>();
    private final List<Count> counts = new ArrayList<>();
    private final List<Ending> endings = new ArrayList<>();

    /** The name in the next version of each running sink; its own, if it has none there. */
    private final Map<String, String> newNames = new HashMap<>();

    private final Map<String, SinkDigest> oldDigests = new HashMap<>();

    /** @param earlier the digest that it goes on from: the running version's, or what the checkpoint had */
    private record Output(
            SinkWriter writer, @Nullable SinkWriter holder, String key, SinkDigest digest, Persistent earlier) {}

    private record Count(String key, Counter from, Counter to) {}

    private record Ending(StepCounters counters, @Nullable StepCounters earlier) {}

    /** The next version has its state, and has played nothing. After a rebuild its counts of bad and late rows stand, as at a start. */
    Carryover(RunningVersion running, RunningVersion next, EndpointMatch match, boolean isRebuilt) {
        this.running = running;
        this.next = next;
        this.match = match;
        JobCounters from = running.jobContext().counters();
        JobCounters to = next.jobContext().counters();
        running.jobContext().digests().forEach((name, digest) -> oldDigests.put(SinkDigest.keyOf(name), digest));
        running.sinkWriters().byNode().values().forEach(writer -> newNames.put(writer.name(), writer.name()));
        for (Node node : next.jobContext().plan().nodes()) {
            Node was = match.before.get(node);
            if (node instanceof SinkNode sink) {
                endings.add(new Ending(to.step(sink), was == null ? null : from.step(was)));
                addOutput(
                        sink,
                        was == null ? null : running.sinkWriters().byNode().get(was));
            }
        }
        if (!isRebuilt) {
            addCount(from.badResults(), to.badResults());
            addCount(from.lateResults(), to.lateResults());
            for (int input = 0; input < match.newIndexes.length; input++) {
                if (match.newIndexes[input] != ProducerPorts.GONE) {
                    addCount(
                            from.input(input).bad(),
                            to.input(match.newIndexes[input]).bad());
                    addCount(
                            from.input(input).late(),
                            to.input(match.newIndexes[input]).late());
                }
            }
        }
    }

    /** Where the running version's durable sinks stand. It is at rest. */
    List<CheckpointBarrier.Position> positions() {
        List<CheckpointBarrier.Position> positions = new ArrayList<>();
        for (SinkWriter writer : running.sinkWriters().byNode().values()) {
            CheckpointBarrier.Position reached = writer.reached();
            if (reached != null && reached.bytes().length > 0) {
                positions.add(reached);
            }
        }
        return positions;
    }

    /** Gives the next version, which is at rest, the running one's account, and drafts the switch with it. It may be done again. */
    void draft(Handover handover, List<CheckpointBarrier.Position> reached) {
        // The digests of sinks that are gone are witnesses for a replay of the old version.
        Map<String, long[]> fields = new HashMap<>();
        for (Map.Entry<String, SinkDigest> old : oldDigests.entrySet()) {
            fields.put(old.getKey(), SavedFields.save(old.getValue()));
        }
        for (Output output : outputs) {
            long[] values = SavedFields.save(output.earlier);
            SavedFields.load(output.digest, values);
            fields.put(output.key, values);
        }
        Map<String, Long> totals = new HashMap<>();
        for (Count count : counts) {
            count.to.restore(count.from.get());
            totals.put(count.key, count.to.get());
        }
        Map<String, byte[]> positions = new HashMap<>();
        for (CheckpointBarrier.Position position : reached) {
            positions.put(Objects.requireNonNull(newNames.get(position.name())), position.bytes());
        }
        handover.draft(fields, totals, positions);
    }

    /** Once the switch is in the journal. Both versions are at rest. */
    void handOver() {
        for (SinkWriter writer : running.sinkWriters().byNode().values()) {
            writer.retire();
        }
        for (Ending ending : endings) {
            ending.counters.goOnFrom(ending.earlier);
        }
        for (Output output : outputs) {
            if (output.holder != null) {
                output.writer.takeSinkFrom(output.holder);
            }
            output.writer.unmute(output.digest.count());
        }
        List<JobInput> inputs = next.runner().inputs();
        for (JobInput input : running.runner().inputs()) {
            if (match.newIndexes[input.index()] != ProducerPorts.GONE) {
                inputs.get(match.newIndexes[input.index()]).takeOverFrom(input);
            }
        }
    }

    private void addOutput(SinkNode sink, @Nullable SinkWriter was) {
        SinkWriter writer = next.sinkWriters().byNode().get(sink);
        if (writer == null) {
            return;
        }
        SinkDigest digest = Objects.requireNonNull(next.jobContext().digests().get(sink.name()));
        SinkDigest.Copy restored = new SinkDigest.Copy();
        digest.copyTo(restored);
        Persistent earlier = restored;
        if (was != null) {
            newNames.put(was.name(), sink.name());
            earlier = Objects.requireNonNull(running.jobContext().digests().get(was.name()));
        }
        outputs.add(new Output(writer, match.open.get(sink), SinkDigest.keyOf(sink.name()), digest, earlier));
    }

    @SuppressWarnings("ReferenceEquality") // Counters have no other equality.
    private void addCount(Counter from, Counter to) {
        next.jobContext().stageStates().stream()
                .flatMap(stage -> stage.counts.entrySet().stream())
                .filter(saved -> saved.getValue() == to)
                .forEach(saved -> counts.add(new Count(saved.getKey(), from, to)));
    }
}
