package io.millrace.cli.internal.bench;

import io.millrace.engine.InputMetrics;
import io.millrace.engine.JobMetrics;
import java.util.List;
import java.util.function.ToLongFunction;
import org.HdrHistogram.Histogram;

/**
 * What a {@link Bench} measured.
 *
 * @param metrics the job's counts after its last row, warm-up included
 */
public record BenchReport(Throughput throughput, List<Latency> latencies, JobMetrics metrics) {

    /** The part with rows sent flat out, whether it ran out of rows before its time was up, and whether the JIT was at rest. */
    public record Throughput(
            long events, long elapsedNs, long allocatedBytes, long rowsOut, boolean wasCutShort, boolean wasWarm) {
        public double eventsPerSecond() {
            return 1e9 / nsPerEvent();
        }

        public double nsPerEvent() {
            return (double) Math.max(1, elapsedNs) / events;
        }

        public double bytesPerEvent() {
            return (double) allocatedBytes / events;
        }
    }

    /** The job and the bare ring at one rate. */
    public record Latency(long rowsPerSecond, Paced job, Paced ring) {}

    /** Rows sent on a schedule. If it was not kept, the latencies are those of a growing queue. */
    public record Paced(double reachedRowsPerSecond, boolean wasSustained, Histogram latencyNs) {}

    /** Adds up one counter over all inputs. */
    public long total(ToLongFunction<InputMetrics> count) {
        return metrics.inputs().stream().mapToLong(count).sum();
    }
}
