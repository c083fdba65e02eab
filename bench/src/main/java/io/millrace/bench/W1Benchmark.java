package io.millrace.bench;

import io.millrace.engine.JobOptions;
import io.millrace.ringbuffer.WaitStrategy;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** Time for each event of {@link W1Events W1}. One invocation is one window, firing included; each run ends by checking its output. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(W1Events.PER_WINDOW)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 3, time = 1)
@Fork(
        value = 1,
        jvmArgsAppend = {
            "-Xms1g",
            "-Xmx1g",
            "-XX:+UseParallelGC",
            "-XX:+IgnoreUnrecognizedVMOptions",
            "--sun-misc-unsafe-memory-access=allow",
            "--enable-native-access=ALL-UNNAMED"
        })
public class W1Benchmark {
    /** The events, and how many windows of them have been sent. */
    public abstract static class Run {
        final W1Events events = new W1Events();
        long windows;

        long nextWindowStartNs() {
            return windows++ * W1Events.WINDOW_NS;
        }
    }

    /** A run of the hand-written loop. */
    @State(Scope.Thread)
    public static class Loop extends Run {
        final W1Loop loop = new W1Loop();

        @TearDown
        public void check() {
            events.check(loop.finish(), windows);
        }
    }

    /** A run of a job. */
    public abstract static class JobRun extends Run {
        final W1Job job;

        JobRun(JobOptions options) {
            job = new W1Job(options);
        }

        @TearDown
        public void check() {
            events.check(job.finish(), windows);
        }

        void publishWindow() {
            long startNs = nextWindowStartNs();
            for (int i = 0; i < W1Events.PER_WINDOW; i++) {
                job.onEvent(startNs + events.offsetsNs[i], events.keys[i], events.amounts[i]);
            }
        }
    }

    /** A run of an inline job. */
    @State(Scope.Thread)
    public static class Inline extends JobRun {
        public Inline() {
            super(JobOptions.inline());
        }
    }

    /** A run of a staged job whose thread spins on the last CPU. The ring holds under 2% of a window, so its reader sets the pace. */
    @State(Scope.Thread)
    public static class Staged extends JobRun {
        public Staged() {
            super(JobOptions.staged()
                    .singleProducer()
                    .waitStrategy(WaitStrategy.SPINNING)
                    .pinnedTo(Runtime.getRuntime().availableProcessors() - 1));
        }
    }

    /** The time that each side of {@link #alternating} took. */
    @State(Scope.Thread)
    @AuxCounters(AuxCounters.Type.EVENTS)
    public static class Split {
        public long handWrittenNs;
        public long inlineNs;

        @Setup(Level.Iteration)
        public void reset() {
            handWrittenNs = 0;
            inlineNs = 0;
        }
    }

    /** A window by hand and a window inline, in turn. A shared machine changes speed from second to second, and this way both feel it alike. */
    @Benchmark
    public void alternating(Loop loop, Inline job, Split split) {
        long startNs = System.nanoTime();
        handWritten(loop);
        long middleNs = System.nanoTime();
        inline(job);
        split.handWrittenNs += middleNs - startNs;
        split.inlineNs += System.nanoTime() - middleNs;
    }

    @Benchmark
    public void handWritten(Loop run) {
        W1Events events = run.events;
        long startNs = run.nextWindowStartNs();
        for (int i = 0; i < W1Events.PER_WINDOW; i++) {
            run.loop.onEvent(startNs + events.offsetsNs[i], events.keys[i], events.amounts[i]);
        }
    }

    @Benchmark
    public void inline(Inline run) {
        run.publishWindow();
    }

    @Benchmark
    public void staged(Staged run) {
        run.publishWindow();
    }

    @Benchmark
    public void stagedBatches(Staged run) {
        W1Events events = run.events;
        long startNs = run.nextWindowStartNs();
        for (int i = 0; i < W1Events.PER_WINDOW; i++) {
            run.job.onEventBatched(startNs + events.offsetsNs[i], events.keys[i], events.amounts[i]);
        }
    }
}
