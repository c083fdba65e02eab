package io.millrace.engine.internal.durable.format;

import io.millrace.engine.internal.context.CheckpointBarrier;
import io.millrace.engine.internal.context.SinkDigest;
import io.millrace.engine.internal.runner.SavedState;
import io.millrace.journal.internal.JournalFolder;
import io.millrace.journal.internal.LogPosition;
import io.millrace.journal.internal.SealedWriter;
import io.millrace.operators.internal.descriptor.StateLayout;
import io.millrace.state.internal.StateSnapshot;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** All of a checkpoint but its pages, which lie in a section for each partition of each step. */
public record CheckpointManifest(
        Map<String, long[]> fields,
        Map<String, Long> counts,
        Map<String, byte[]> positions,
        Map<String, SavedState.Step> steps) {
    static final String SECTION = "manifest";
    static final CheckpointManifest EMPTY = new CheckpointManifest(Map.of(), Map.of(), Map.of(), Map.of());

    public static String pagesOf(String step, int partition) {
        return "pages/" + partition + "/" + step;
    }

    static CheckpointManifest read(MetadataDecoder in, int formatVersion) {
        return new CheckpointManifest(
                in.map(in::numbers),
                in.map(in::number),
                in.map(in::bytes),
                in.map(() -> new SavedState.Step(
                        formatVersion == 1 ? null : new StateLayout(in.text(), in.count()),
                        in.list(in::schema),
                        in.list(in::numbers))));
    }

    /** Writes a checkpoint that every thread has added to, with these positions of sinks. */
    public static void write(
            JournalFolder folder,
            int version,
            LogPosition place,
            CheckpointBarrier barrier,
            Map<String, byte[]> positions)
            throws IOException {
        Map<String, SavedState.Step> steps = new HashMap<>();
        try (SealedWriter file = folder.writeCheckpoint(version, place)) {
            for (CheckpointBarrier.Frozen frozen : barrier.stores().stream()
                    .sorted(Comparator.comparingInt(each -> each.step().partition()))
                    .toList()) {
                String name = frozen.step().node().name();
                steps.computeIfAbsent(
                                name,
                                unused -> new SavedState.Step(
                                        frozen.step().layout(), frozen.step().stored(), new ArrayList<>()))
                        .partitions()
                        .add(frozen.fields());
                frozen.pages().writeTo(file.section(pagesOf(name, frozen.step().partition())));
                frozen.pages().close();
            }
            try (StateSnapshot requests = barrier.requests().orElse(null)) {
                if (requests != null) {
                    requests.writeTo(file.section(pagesOf(CheckpointBarrier.REQUESTS, 0)));
                }
            }
            MetadataEncoder out = new MetadataEncoder(file.section(SECTION));
            out.map(barrier.fields(), out::numbers)
                    .map(barrier.counts(), out::number)
                    .map(positions, out::bytes)
                    .map(steps, step -> {
                        StateLayout layout = Objects.requireNonNull(step.layout());
                        out.text(layout.id())
                                .count(layout.version())
                                .list(step.stored(), out::schema)
                                .list(step.partitions(), out::numbers);
                    });
            out.flush();
            file.seal();
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    /** Its fields and counts under new names of their inputs and sinks. */
    public CheckpointManifest renamed(Map<String, String> names) {
        return new CheckpointManifest(
                SavedState.renamed(fields, names), SavedState.renamed(counts, names), positions, steps);
    }

    /** The rows that a sink had taken. */
    public long rowsOf(String sink) {
        long[] digest = fields.get(SinkDigest.keyOf(sink));
        return digest == null ? 0 : digest[0];
    }
}
