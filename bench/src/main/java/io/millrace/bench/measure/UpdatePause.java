package io.millrace.bench.measure;

import io.millrace.connectors.files.FileFormat;
import io.millrace.connectors.files.FileSinks;
import io.millrace.connectors.files.WriteOptions;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.JournalOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.engine.RowStream;
import io.millrace.engine.Sink;
import io.millrace.operators.Aggregates;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** How long a caller waits while a job with a million text keys is updated. The argument is a {@link Mode}. */
public final class UpdatePause {
    public static final String HELD = "longest hold on the stage, ms";
    public static final String FIRST_SWITCH = "longest call at the first switch, ms";
    public static final String LATER_SWITCHES = "at a later switch, ms";
    public static final String ANY_CALL = "longest call in a whole update, ms";
    public static final String IN_CONTROL = "while another job is updated, ms";
    public static final String SLOW_CALLS = "calls over 1 ms in all updates";
    public static final String SLOW_IN_CONTROL = "in all of the other job's";
    public static final String IN_CHECKPOINT = "in a plain checkpoint, ms";
    public static final String AT_REST = "with neither, ms";
    public static final String UPDATE_TIME = "an update takes, s";
    public static final String COLLECTIONS = "collections in all updates";

    private static final int CARDS = 1_000_000;
    private static final int UPDATES = 4;
    private static final long CALL_PERIOD_NS = 10_000;
    private static final int TARGET_NS = 1_000_000;
    private static final int MAX_CALLS = 20_000_000;

    /** A switch is charged with the calls of the 10 ms before it, which left pauses may have held up, and the 1 ms after it. */
    private static final int CALLS_BEFORE = 1000;

    private static final int CALLS_AFTER = 100;

    private static final Schema PAYMENT =
            Schema.builder().string("card").int64("cents").build();
    private static final StringField CARD = PAYMENT.stringField("card");
    private static final LongField CENTS = PAYMENT.longField("cents");
    private static final Schema ANSWER =
            Schema.builder().int64("spent").int64("rule").build();
    private static final LongField SPENT = ANSWER.longField("spent");
    private static final LongField RULE = ANSWER.longField("rule");

    /** How the job runs, and where its answers go. */
    public enum Mode {
        INLINE("inline, with checks"),
        INLINE_WITH_FILE("inline, with checks and a file"),
        STAGED("staged"),
        STAGED_WITH_FILE("staged, with two partitions and a file");

        public final String title;

        Mode(String title) {
            this.title = title;
        }
    }

    /** The engine logs each switch's sequence, and for how many nanoseconds it held the first stage. */
    private static final Logger ENGINE_LOG = Logger.getLogger("io.millrace.engine");

    private final List<Long> heldNs = new ArrayList<>();
    private final Mode mode;
    private final boolean isInline;
    private final @Nullable Sink file;

    /** One run of digits, of which each card is a slice. A million strings would lengthen every collection. */
    private final byte[] digits = new byte[CARDS * 16];

    private final int[] callNs = new int[MAX_CALLS];
    private final long[] spent = new long[CARDS];
    private final int[] firstAnswerOf = new int[UPDATES + 1];
    private int answers;
    private int rule;
    private volatile int calls;
    private volatile boolean isOver;

    private UpdatePause(Mode mode, Path folder) {
        this.mode = mode;
        this.isInline = mode == Mode.INLINE || mode == Mode.INLINE_WITH_FILE;
        this.file = mode == Mode.INLINE_WITH_FILE || mode == Mode.STAGED_WITH_FILE
                ? FileSinks.to(folder.resolve("alerts.csv"), FileFormat.CSV, WriteOptions.defaults())
                : null;
        for (int card = 0; card < CARDS; card++) {
            byte[] text = Long.toString(4_000_000_000_000_000L + card * 1_000_000_007L)
                    .getBytes(StandardCharsets.US_ASCII);
            System.arraycopy(text, 0, digits, card * 16, 16);
        }
    }

    public static void main(String[] args) throws Exception {
        try (TempFolder temp = TempFolder.create()) {
            new UpdatePause(Mode.valueOf(args[0]), temp.folder()).measure(temp.folder());
        }
    }

    private void measure(Path folder) throws Exception {
        int[] switches = new int[UPDATES + 1];
        double[] anyCallMs = new double[UPDATES];
        double[] seconds = new double[UPDATES];
        try (Job job = start(folder)) {
            FutureTask<Boolean> caller = startCaller(job);
            awaitCalls(CARDS + 100_000, caller);
            job.checkpoint();
            System.gc();
            awaitCalls(calls + 100_000, caller);
            Measurement.report(IN_CHECKPOINT, longestMsOf(job::checkpoint));
            Measurement.report(AT_REST, longestMsOf(() -> awaitCalls(calls + 100_000, caller)));
            ENGINE_LOG.setLevel(Level.FINE);
            ENGINE_LOG.setFilter(line -> {
                if (line.getLevel().equals(Level.FINE)
                        && line.getParameters() != null
                        && line.getParameters().length == 2) {
                    heldNs.add((Long) line.getParameters()[1]);
                }
                return true;
            });
            long collections = collections();
            int firstCall = calls;
            for (int next = 1; next <= UPDATES; next++) {
                Pipeline pipeline = pipeline(next);
                int update = next;
                long startNs = System.nanoTime();
                // Each earlier switch has taken a sequence too.
                anyCallMs[next - 1] = longestMsOf(() -> switches[update] = (int) job.update(pipeline) - update);
                seconds[next - 1] = (System.nanoTime() - startNs) / 1e9;
                awaitCalls(calls + 50_000, caller);
            }
            Measurement.report(COLLECTIONS, (double) (collections() - collections));
            Measurement.report(SLOW_CALLS, slowCallsSince(firstCall));
            Measurement.report(HELD, Collections.max(heldNs) / 1e6);
            measureControl(Files.createDirectory(folder.resolve("other")), caller);
            isOver = true;
            caller.get();
        }
        if (answers != calls || !Arrays.equals(switches, firstAnswerOf)) {
            throw new IllegalStateException(calls + " calls had " + answers + " answers, whose rule changed at "
                    + Arrays.toString(firstAnswerOf) + " and not at " + Arrays.toString(switches));
        }
        double[] atSwitch = IntStream.rangeClosed(1, UPDATES)
                .mapToDouble(update -> longestMs(switches[update] - CALLS_BEFORE, switches[update] + CALLS_AFTER))
                .toArray();

        Measurement.report(FIRST_SWITCH, atSwitch[0]);
        Measurement.report(LATER_SWITCHES, Arrays.stream(atSwitch).skip(1).max().orElseThrow());
        Measurement.report(ANY_CALL, Arrays.stream(anyCallMs).max().orElseThrow());
        Measurement.report(UPDATE_TIME, Arrays.stream(seconds).max().orElseThrow());
    }

    /** The same updates of a like job, which shares only the JVM and the cores with the caller's. They come last, so that they warm nothing for the real ones. */
    private void measureControl(Path folder, FutureTask<Boolean> caller) throws Exception {
        UpdatePause other = new UpdatePause(mode, folder);
        try (Job job = other.start(folder)) {
            FutureTask<Boolean> filler = other.startCaller(job);
            other.awaitCalls(CARDS, filler);
            other.isOver = true;
            filler.get();
            job.checkpoint();
            System.gc();
            int firstCall = awaitCalls(calls + 50_000, caller);
            double longestMs = 0;
            for (int next = 1; next <= UPDATES; next++) {
                Pipeline pipeline = other.pipeline(next);
                longestMs = Math.max(longestMs, longestMsOf(() -> job.update(pipeline)));
                awaitCalls(calls + 50_000, caller);
            }
            Measurement.report(IN_CONTROL, longestMs);
            Measurement.report(SLOW_IN_CONTROL, slowCallsSince(firstCall));
        }
    }

    private Job start(Path folder) {
        return pipeline(0)
                .start((isInline ? JobOptions.inline() : JobOptions.staged())
                        .journal(JournalOptions.in(folder.resolve("journal")).checkpointEvery(Duration.ofDays(1))));
    }

    private FutureTask<Boolean> startCaller(Job job) {
        Publisher publisher = job.publisher("payments");
        FutureTask<Boolean> caller = new FutureTask<>(() -> call(publisher), true);
        Thread thread = new Thread(caller, "caller");
        thread.setDaemon(true);
        thread.start();
        return caller;
    }

    /** Each card's running total, with the number of the rule that gave it. One answer in a hundred goes to the file. */
    private Pipeline pipeline(int number) {
        Pipeline pipeline = Pipeline.named("update").version("rule " + number);
        RowStream totals = pipeline.input("payments", PAYMENT)
                .keyBy("card")
                .partitions(mode == Mode.STAGED_WITH_FILE ? 2 : 1)
                .aggregate(Aggregates.count().as("n"), Aggregates.sum("cents").as("spent"));
        LongField total = totals.schema().longField("spent");
        RowStream ruled =
                totals.map(ANSWER, (row, out) -> out.set(SPENT, row.get(total)).set(RULE, number));
        if (isInline) {
            ruled.reply();
        } else {
            ruled.to("answers", this::verify);
        }
        if (file != null) {
            ruled.filter(row -> row.get(SPENT) % 100 == 0).to("alerts", file);
        }
        return pipeline;
    }

    /** Every card once at full speed, and then cards all over the table at an even pace. */
    private void call(Publisher publisher) {
        RowWriter answer = ANSWER.newRow();
        long dueNs = 0;
        for (int call = 0; !isOver; call++) {
            long startNs = System.nanoTime();
            while (call > CARDS && startNs < dueNs) {
                Thread.onSpinWait();
                startNs = System.nanoTime();
            }
            dueNs = startNs + CALL_PERIOD_NS;
            publisher.row().setUtf8(CARD, digits, cardOf(call) * 16, 16).set(CENTS, centsOf(call));
            if (isInline) {
                publisher.check(answer);
            } else {
                publisher.publish();
            }
            callNs[call] = (int) Math.min(Integer.MAX_VALUE, System.nanoTime() - startNs);
            if (isInline) {
                verify(answer);
            }
            calls = call + 1;
        }
    }

    private void verify(Row answer) {
        int call = answers++;
        spent[cardOf(call)] += centsOf(call);
        if (answer.get(RULE) == rule + 1) {
            firstAnswerOf[++rule] = call;
        }
        if (answer.get(SPENT) != spent[cardOf(call)] || answer.get(RULE) != rule) {
            throw new IllegalStateException("call " + call + " had the wrong answer " + answer);
        }
    }

    private static int cardOf(int call) {
        return (int) (call * 611_953L % CARDS);
    }

    private static long centsOf(int call) {
        return 100L + call % 9973;
    }

    private int awaitCalls(int count, FutureTask<Boolean> caller) throws Exception {
        while (calls < count) {
            if (caller.isDone()) {
                caller.get();
            }
            LockSupport.parkNanos(10_000_000);
        }
        return count;
    }

    private double longestMsOf(Callable<?> work) throws Exception {
        int from = calls;
        work.call();
        return longestMs(from, calls);
    }

    private double longestMs(int from, int to) {
        return Arrays.stream(callNs, from, to).max().orElse(0) / 1e6;
    }

    private double slowCallsSince(int from) {
        return (double)
                Arrays.stream(callNs, from, calls).filter(ns -> ns > TARGET_NS).count();
    }

    private static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream()
                .mapToLong(GarbageCollectorMXBean::getCollectionCount)
                .sum();
    }
}
