package io.millrace.bench.measure;

import io.millrace.bench.contest.Pace;
import io.millrace.bench.contest.Results;
import io.millrace.bench.contest.Roster;
import io.millrace.bench.floor.Floors;
import io.millrace.bench.workload.Checksum;
import io.millrace.bench.workload.Workload;
import io.millrace.bench.workload.Workloads;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** The JMH benchmarks. One invocation is one {@linkplain CheckedRun#stride stride}, firing included, and each run ends by checking its output. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters, and then calls the set-ups.
public class Throughput {
    @Param("w1")
    public String workload;

    @Param("Millrace Java inline")
    public String entry;

    /** What {@link #besideFloor} takes turns with. */
    @Param(Floors.LOOP)
    public String floorEntry;

    /** The workload's {@link Checksum}, or nothing to have it worked out here. */
    @Param("")
    public String checksum;

    private Workload events;
    private Checksum expected;
    private CheckedRun heat;

    /** A hand-written version of the same workload. */
    @State(Scope.Thread)
    public static class Floor {
        private CheckedRun heat;

        @Setup
        public void start(Throughput other) throws Exception {
            heat = other.start(other.floorEntry);
        }

        @TearDown
        public void check() throws Exception {
            heat.close();
        }
    }

    /** The time that each side of {@link #besideFloor} took. */
    @State(Scope.Thread)
    @AuxCounters(AuxCounters.Type.EVENTS)
    public static class Split {
        public long floorNs;
        public long entryNs;

        @Setup(Level.Iteration)
        public void reset() {
            floorNs = 0;
            entryNs = 0;
        }
    }

    @Setup
    public void start() throws Exception {
        events = Workloads.named(workload);
        expected = checksum.isEmpty() ? Checksum.of(events) : Checksum.parse(checksum);
        heat = start(entry);
    }

    @TearDown
    public void check() throws Exception {
        heat.close();
    }

    @Benchmark
    public void alone() throws Exception {
        heat.stride();
    }

    /** A stride by hand and a stride of the entry, in turn. A shared machine changes speed from second to second, and this way both feel it alike. */
    @Benchmark
    public void besideFloor(Floor floor, Split split) throws Exception {
        long startNs = System.nanoTime();
        floor.heat.stride();
        long middleNs = System.nanoTime();
        heat.stride();
        split.floorNs += middleNs - startNs;
        split.entryNs += System.nanoTime() - middleNs;
    }

    private CheckedRun start(String name) throws Exception {
        return new CheckedRun(Roster.find(workload, name), events, expected, new Results(), Pace.FLAT_OUT);
    }
}
