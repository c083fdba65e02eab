package io.millrace.engine.internal.update;

import io.millrace.engine.DurableSink;
import io.millrace.engine.internal.context.CheckpointBarrier;
import io.millrace.engine.internal.context.SinkDigest;
import io.millrace.engine.internal.context.SinkWriter;
import io.millrace.engine.internal.context.UnforcedRows;
import io.millrace.engine.internal.driver.RunningVersion;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.input.JobInput;
import io.millrace.engine.internal.metrics.JobCounters;
import io.millrace.engine.internal.metrics.StepCounters;
import io.millrace.engine.internal.sequence.Handover;
import io.millrace.engine.internal.sequence.ProducerPorts;
import io.millrace.operators.internal.Counter;
import io.millrace.state.internal.SavedFields;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What passes from the running version to the next at the switch: open sinks, producers, and the account of what has really come out. While the next one
 * caught up it counted rows that went nowhere. Callers wait meanwhile, so all is looked up before, and no lambda is linked.
 */
final class Carryover {
    /** Of all sinks together. The pause copies these rows, and checksums them. */
    private static final int MAX_UNFORCED_BYTES = 1 << 18;

    private final RunningVersion running;
    private final RunningVersion next;
    private final EndpointMatch match;
    private final List<Output> outputs = new ArrayList<>();
    private final List<Count> counts = new ArrayList<>();
    private final List<Ending> endings = new ArrayList<>();

    /** The name under which each running sink's position is kept. One that goes has none if another takes its name. */
    private final Map<String, String> newNames = new HashMap<>();

    /** For each running sink that is durable. One that goes can't be given rows after a crash, so it has room for none. */
    private final Map<SinkWriter, UnforcedRows> unforced = new LinkedHashMap<>();

    private List<CheckpointBarrier.Position> marked = List.of();

    /** By each one's key in a checkpoint. */
    private final Map<String, OldDigest> oldDigests = new HashMap<>();

    /** It is read through a copy, since saving a digest writes to it, and a draft may be made while its version runs. */
    private record OldDigest(SinkDigest digest, SinkDigest.Copy copy) {}

    /** @param writer null for the reply
     * @param earlier the digest that it goes on from: the running version's, or what the checkpoint had */
    private record Output(
            @Nullable SinkWriter writer,
            @Nullable SinkWriter holder,
            String key,
            SinkDigest digest,
            SinkDigest.Copy earlier) {}

    private record Count(String key, Counter from, Counter to) {}

    private record Ending(StepCounters counters, @Nullable StepCounters earlier) {}

    /** The next version has its state, and has played nothing. After a rebuild its counts of bad and late rows stand, as at a start. */
    Carryover(RunningVersion running, RunningVersion next, EndpointMatch match, boolean isRebuilt) {
        this.running = running;
        this.next = next;
        this.match = match;
        JobCounters from = running.jobContext().counters();
        JobCounters to = next.jobContext().counters();
        running.jobContext()
                .digests()
                .forEach((name, digest) ->
                        oldDigests.put(SinkDigest.keyOf(name), new OldDigest(digest, new SinkDigest.Copy())));
        running.sinkWriters()
                .byNode()
                .values()
                .forEach(writer -> match.newNameOf(writer.name()).ifPresent(name -> newNames.put(writer.name(), name)));
        for (Node node : next.jobContext().plan().nodes()) {
            Node was = match.before.get(node);
            if (node instanceof SinkNode sink) {
                endings.add(new Ending(to.step(sink), was == null ? null : from.step(was)));
                addOutput(sink, was == null ? null : from.step(was).name());
            }
        }
        List<SinkWriter> durable = running.sinkWriters().byNode().values().stream()
                .filter(writer -> writer.sink() instanceof DurableSink)
                .toList();
        durable.forEach(writer -> unforced.put(
                writer, new UnforcedRows(match.open.containsValue(writer) ? MAX_UNFORCED_BYTES / durable.size() : 0)));
        // Rebuilt or not, a rule's hits are those that callers and sinks have had.
        Map<String, Counter> hits = from.rules().byKey();
        to.rules()
                .byKey()
                .forEach((key, counter) -> counts.add(new Count(key, hits.getOrDefault(key, new Counter()), counter)));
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

    /** Whether it has all that the running version's durable sinks have taken since the last {@link #mark}. That version is at rest. */
    boolean hasAllSinceMark() {
        for (UnforcedRows rows : unforced.values()) {
            if (!rows.isWhole()) {
                return false;
            }
        }
        return true;
    }

    /** Notes where those sinks stand, to be forced there, and copies their rows from there on. */
    List<CheckpointBarrier.Position> mark() {
        marked = new ArrayList<>();
        for (Map.Entry<SinkWriter, UnforcedRows> sink : unforced.entrySet()) {
            CheckpointBarrier.Position reached = sink.getKey().reached();
            sink.getValue().clear();
            if (reached != null && reached.bytes().length > 0) {
                marked.add(reached);
                sink.getKey().copyTo(sink.getValue());
            }
        }
        return marked;
    }

    void stopCopying() {
        for (SinkWriter writer : unforced.keySet()) {
            writer.copyTo(null);
        }
    }

    /** Gives the next version, which is at rest, the running one's account, and drafts the switch with it. It may be done again. */
    void draft(Handover handover) {
        // The digests of sinks that are gone are witnesses for a replay of the old version.
        Map<String, long[]> fields = new HashMap<>();
        for (Map.Entry<String, OldDigest> old : oldDigests.entrySet()) {
            old.getValue().digest.copyTo(old.getValue().copy);
            fields.put(old.getKey(), SavedFields.save(old.getValue().copy));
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
        for (CheckpointBarrier.Position position : marked) {
            String name = newNames.get(position.name());
            if (name != null) {
                positions.put(name, position.bytes());
            }
        }
        Map<String, byte[]> rows = new HashMap<>();
        for (Map.Entry<SinkWriter, UnforcedRows> sink : unforced.entrySet()) {
            String name = newNames.get(sink.getKey().name());
            if (name != null) {
                rows.put(name, sink.getValue().toBytes());
            }
        }
        handover.draft(fields, totals, positions, rows);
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
            if (output.writer != null) {
                if (output.holder != null) {
                    output.writer.takeSinkFrom(output.holder);
                }
                output.writer.unmute(output.digest.count());
            }
        }
        List<JobInput> inputs = next.runner().inputs();
        for (JobInput input : running.runner().inputs()) {
            if (match.newIndexes[input.index()] != ProducerPorts.GONE) {
                inputs.get(match.newIndexes[input.index()]).takeOverFrom(input);
            }
        }
    }

    private void addOutput(SinkNode sink, @Nullable String oldName) {
        SinkWriter writer = next.sinkWriters().byNode().get(sink);

        SinkDigest digest = Objects.requireNonNull(next.jobContext().digests().get(sink.name()));
        SinkDigest.Copy earlier = new SinkDigest.Copy();
        digest.copyTo(earlier);
        if (oldName != null) {

            earlier = Objects.requireNonNull(oldDigests.get(SinkDigest.keyOf(oldName))).copy;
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
