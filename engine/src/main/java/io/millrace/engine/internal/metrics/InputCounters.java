package io.millrace.engine.internal.metrics;

import io.millrace.engine.InputMetrics;
import io.millrace.engine.PartitionedSource;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.plan.TimeRequirements;
import io.millrace.engine.internal.time.InputWatermark;
import io.millrace.operators.internal.Counter;
import io.millrace.operators.internal.Operator;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The live counts of one input. The first stage raises {@code sequenced}, the last {@code bad} and {@code late}, and any thread the others.
 *
 * @param unfinished the sequenced rows that a failure caught between stages, or waiting for a call
 */
public record InputCounters(
        String name,
        InputWatermark watermark,
        Counter sequenced,
        Counter bad,
        Counter late,
        EarlyRows early,
        LongAdder shed,
        Counter repeats,
        LongAdder unfinished,
        Supplier<OptionalLong> retainedBytes) {
    /** {@code earlier} are those of the same input in the version before, which its producers go on raising. */
    static InputCounters of(InputNode node, TimeRequirements needs, @Nullable InputCounters earlier) {
        return new InputCounters(
                node.name(),
                InputWatermark.of(node.time(), needs.newBound()),
                new Counter(),
                new Counter(),
                new Counter(),
                new EarlyRows(node),
                earlier == null ? new LongAdder() : earlier.shed,
                earlier == null ? new Counter() : earlier.repeats,
                new LongAdder(),
                () -> node.source() instanceof PartitionedSource source
                        ? source.retainedBytes()
                        : OptionalLong.empty());
    }

    /** {@code dueNs} has the time of the next result of each step that waits for its watermark. */
    InputMetrics snapshot(long nowNs, LongStream dueNs) {
        long shedNow = shed.sum();
        long unfinishedNow = unfinished.sum();
        long badNow = bad.get();
        long lateNow = late.get();
        long sequencedNow = sequenced.get(); // Read last, since it is raised first.
        long watermarkNs = watermark.watermarkNs();
        Optional<Instant> reached = watermarkNs == Operator.NO_TIME || watermarkNs == Operator.END_OF_TIME
                ? Optional.empty()
                : Optional.of(Instant.ofEpochSecond(0, watermarkNs));
        return new Snapshot(
                name,
                sequencedNow + shedNow,
                sequencedNow - badNow - lateNow - unfinishedNow,
                badNow,
                lateNow,
                shedNow + unfinishedNow,
                repeats.get(),
                early.count(),
                early.first(),
                Duration.ofNanos(watermark.disorderNs()),
                reached,
                reached.map(time -> Duration.between(time, Instant.ofEpochSecond(0, nowNs))),
                dueNs.filter(timeNs -> timeNs > watermarkNs && timeNs != Operator.END_OF_TIME)
                        .sorted()
                        .mapToObj(timeNs -> Instant.ofEpochSecond(0, timeNs))
                        .findFirst(),
                retainedBytes.get());
    }

    private record Snapshot(
            String name,
            long read,
            long processed,
            long bad,
            long late,
            long shed,
            long repeats,
            long early,
            Optional<String> firstEarly,
            Duration outOfOrderness,
            Optional<Instant> watermark,
            Optional<Duration> lag,
            Optional<Instant> awaitedWatermark,
            OptionalLong retainedBytes)
            implements InputMetrics {
        @Override
        public String toString() {
            return name + ": " + read + " read, " + processed + " processed, " + bad + " bad, " + late + " late, "
                    + shed + " shed" + (early == 0 ? "" : ", " + early + " early")
                    + (repeats == 0 ? "" : "; " + repeats + " repeats");
        }
    }
}
