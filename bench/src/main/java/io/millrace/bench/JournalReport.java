package io.millrace.bench;

import io.millrace.engine.JobOptions;
import io.millrace.engine.Replay;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongConsumer;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.core.io.BackgroundResourceReleaser;
import net.openhft.chronicle.queue.ChronicleQueue;
import net.openhft.chronicle.queue.ExcerptAppender;
import org.agrona.IoUtil;

/** Measures what a journal costs, in interleaved rounds in one JVM, and prints a Markdown table. The first round only warms up. */
public final class JournalReport {
    private static final int WINDOWS = 5;
    private static final double EVENTS = (double) WINDOWS * W1Events.PER_WINDOW;

    /** A frame's header, and an entry's with its row of three fields. */
    private static final int FRAME_BYTES = 24;

    private static final int ENTRY_BYTES = 48;

    private final W1Events events = new W1Events();
    private final Map<String, List<Double>> figures = new LinkedHashMap<>();
    private final Path folder;

    private JournalReport(Path folder) {
        this.folder = folder;
    }

    /** The arguments are a folder on the disk to measure, and optionally the number of rounds. */
    public static void main(String[] args) throws IOException, InterruptedException {
        int rounds = args.length > 1 ? Integer.parseInt(args[1]) : 5;
        JournalReport report = new JournalReport(
                Files.createTempDirectory(Path.of(args[0]), "journal").resolve("run"));
        for (int round = 0; round <= rounds; round++) {
            if (round == 1) {
                report.figures.clear();
            }
            report.measureW1(1);
            report.measureW1(W1Job.BATCH_ROWS);
            CheckpointCost.measure(report.folder, report::note);
            IoUtil.delete(report.folder.toFile(), false);
            System.err.printf(Locale.ROOT, "round %d of %d%n", round, rounds);
        }
        IoUtil.delete(Objects.requireNonNull(report.folder.getParent()).toFile(), false);
        System.out.printf(
                Locale.ROOT,
                "JDK %s, %d cores, median of %d rounds (least to most)%n%n| Figure | Value |%n|---|---|%n",
                System.getProperty("java.version"),
                Runtime.getRuntime().availableProcessors(),
                rounds);
        report.figures.forEach((name, runs) ->
                System.out.println("| " + name + " | " + Report.spread(runs, value -> value, "%.2f") + " |"));
    }

    private void note(String name, double value) {
        figures.computeIfAbsent(name, unused -> new ArrayList<>()).add(value);
    }

    private void measureW1(int rowsPerCall) {
        String way = rowsPerCall == 1 ? "Single rows: " : "Batches of " + rowsPerCall + ": ";
        double plainNs = publishNs(JobOptions.inline(), rowsPerCall, bytes -> {});
        double bareNs = bareAppendNs(rowsPerCall);
        double[] allocated = new double[1];
        double journaledNs = publishNs(JobOptions.inline().journal(folder), rowsPerCall, bytes -> allocated[0] = bytes);
        note(way + "inline with no journal, ns per event", plainNs);
        note(way + "inline with a journal, ns per event", journaledNs);
        note(way + "bare Chronicle append, ns per event", bareNs);
        note(way + "what the journal adds, in bare appends", (journaledNs - plainNs) / bareNs);
        note(way + "bytes allocated per 1,000 journaled events", 1000 * allocated[0] / EVENTS);
        note(way + "replay, million events a second", 1e3 / replayNs());
        IoUtil.delete(folder.toFile(), false);
    }

    /** One window goes untimed, since each job has code of its own to warm up. */
    private double publishNs(JobOptions options, int rowsPerCall, LongConsumer allocated) {
        com.sun.management.ThreadMXBean threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        W1Job job = new W1Job(options);
        publishWindow(job, 0, rowsPerCall);
        long bytesBefore = threads.getCurrentThreadAllocatedBytes();
        long startNs = System.nanoTime();
        for (int window = 1; window <= WINDOWS; window++) {
            publishWindow(job, window, rowsPerCall);
        }
        long tookNs = System.nanoTime() - startNs;
        allocated.accept(threads.getCurrentThreadAllocatedBytes() - bytesBefore);
        events.check(job.finish(), WINDOWS + 1);
        return tookNs / EVENTS;
    }

    private void publishWindow(W1Job job, long window, int rowsPerCall) {
        for (int i = 0; i < W1Events.PER_WINDOW; i++) {
            long timeNs = window * W1Events.WINDOW_NS + events.offsetsNs[i];
            if (rowsPerCall == 1) {
                job.onEvent(timeNs, events.keys[i], events.amounts[i]);
            } else {
                job.onEventBatched(timeNs, events.keys[i], events.amounts[i]);
            }
        }
    }

    private double bareAppendNs(int rowsPerCall) {
        Bytes<?> frame = Bytes.wrapForRead(ByteBuffer.allocateDirect(FRAME_BYTES + rowsPerCall * ENTRY_BYTES));
        try (ChronicleQueue queue = ChronicleQueue.single(folder.toString());
                ExcerptAppender appender = queue.createAppender()) {
            appendWindow(appender, frame, rowsPerCall);
            long startNs = System.nanoTime();
            for (int window = 0; window < WINDOWS; window++) {
                appendWindow(appender, frame, rowsPerCall);
            }
            return (System.nanoTime() - startNs) / EVENTS;
        } finally {
            BackgroundResourceReleaser.releasePendingResources();
            IoUtil.delete(folder.toFile(), false);
        }
    }

    private static void appendWindow(ExcerptAppender appender, Bytes<?> frame, int rowsPerCall) {
        for (int i = 0; i < W1Events.PER_WINDOW; i += rowsPerCall) {
            appender.writeBytes(frame);
        }
    }

    /** From opening the folder to the last row, warm-up included. */
    private double replayNs() {
        long[] checksum = new long[1];
        long startNs = System.nanoTime();
        Replay.of(folder)
                .run(
                        (sink, row, delivery) -> checksum[0] += W1Events.digest(
                                row.get(row.schema().longField("key")),
                                row.get(row.schema().longField("count")),
                                row.get(row.schema().longField("sum"))),
                        W1Job.pipeline(new long[1]));
        long tookNs = System.nanoTime() - startNs;
        events.check(checksum[0], WINDOWS + 1);
        return tookNs / (EVENTS + W1Events.PER_WINDOW);
    }
}
