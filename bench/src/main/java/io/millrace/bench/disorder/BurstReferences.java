package io.millrace.bench.disorder;

import io.millrace.bench.disorder.Burst.Tick;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The checksum that each step's results must have over a burst, worked out in the obvious way. */
final class BurstReferences {
    /** The bound of joins and of deduplication, the gap of sessions, and the slide. It reaches a row's neighbour, and not the one after. */
    static final Duration NEAR = Duration.ofNanos(100_000);

    static final int SLIDES = 6;
    static final Duration LOOK_BACK = Duration.ofSeconds(30);

    /** What an answer that is not checked adds, so that it is at least counted. */
    static final long UNCHECKED = 1;

    static final long NO_ROW = -1;

    private static final long NEAR_NS = NEAR.toNanos();

    private BurstReferences() {}

    static long digest(long offsetNs, long value) {
        long spread = (offsetNs * 0x9E3779B97F4A7C15L + value) * 0xC2B2AE3D27D4EB4FL;
        return spread ^ spread >>> 29;
    }

    static long intervalJoin(Burst burst) {
        NavigableMap<Long, Long> right = byTime(burst, Tick::isSecond);
        return byTime(burst, tick -> !tick.isSecond()).keySet().stream()
                .flatMapToLong(leftNs -> right.subMap(leftNs - NEAR_NS, true, leftNs + NEAR_NS, true).values().stream()
                        .mapToLong(value -> digest(leftNs, value)))
                .sum();
    }

    static long asOfJoin(Burst burst) {
        NavigableMap<Long, Long> right = byTime(burst, Tick::isSecond);
        long checksum = 0;
        for (long leftNs : byTime(burst, tick -> !tick.isSecond()).keySet()) {
            Map.Entry<Long, Long> latest = right.floorEntry(leftNs);
            checksum += latest == null ? 0 : digest(leftNs, latest.getValue());
        }
        return checksum;
    }

    static long deduplication(Burst burst) {
        TreeSet<Long> passed = new TreeSet<>();
        long checksum = 0;
        for (Tick tick : burst.ticks()) {
            if (passed.subSet(tick.offsetNs() - NEAR_NS, true, tick.offsetNs() + NEAR_NS, true)
                    .isEmpty()) {
                passed.add(tick.offsetNs());
                checksum += digest(tick.offsetNs(), tick.value());
            }
        }
        return checksum;
    }

    static long sessions(Burst burst) {
        Map<Long, Long> sums = new HashMap<>();
        long startNs = 0;
        long endNs = Long.MIN_VALUE;
        for (Map.Entry<Long, Long> row : byTime(burst, tick -> true).entrySet()) {
            if (row.getKey() >= endNs) {
                startNs = row.getKey();
            }
            endNs = row.getKey() + NEAR_NS;
            sums.merge(startNs, row.getValue(), Long::sum);
        }
        return checksumOf(sums);
    }

    static long slidingWindows(Burst burst) {
        Map<Long, Long> sums = new HashMap<>();
        for (Tick tick : burst.ticks()) {
            for (int back = 0; back < SLIDES; back++) {
                sums.merge((tick.offsetNs() / NEAR_NS - back) * NEAR_NS, tick.value(), Long::sum);
            }
        }
        return checksumOf(sums);
    }

    static long collect(Burst burst) {
        return digest(
                0,
                byTime(burst, tick -> true).values().stream()
                        .map(String::valueOf)
                        .collect(Collectors.joining(",", "[", "]"))
                        .hashCode());
    }

    static long sum(Burst burst) {
        return lookBack(burst, LongStream::sum);
    }

    static long distinct(Burst burst) {
        return lookBack(burst, values -> values.distinct().count());
    }

    /** Twice the median, which is a whole number. */
    static long median(Burst burst) {
        return lookBack(burst, values -> {
            long[] sorted = values.sorted().toArray();
            return sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2];
        });
    }

    static long lag(Burst burst) {
        NavigableMap<Long, Long> soFar = new TreeMap<>();
        long checksum = 0;
        for (Tick tick : burst.ticks()) {
            Map.Entry<Long, Long> previous = soFar.lowerEntry(tick.offsetNs());
            checksum += digest(tick.offsetNs(), previous == null ? NO_ROW : previous.getValue());
            soFar.put(tick.offsetNs(), tick.value());
        }
        return checksum;
    }

    private static long lookBack(Burst burst, ToLongFunction<LongStream> aggregate) {
        long[] offsetsNs = burst.ticks().stream().mapToLong(Tick::offsetNs).toArray();
        long[] values = burst.ticks().stream().mapToLong(Tick::value).toArray();
        long spanNs = LOOK_BACK.toNanos();
        long checksum = 0;
        for (int i = 0; i < values.length; i++) {
            long nowNs = offsetsNs[i];
            checksum += burst.ticks().get(i).isChecked()
                    ? digest(
                            nowNs,
                            aggregate.applyAsLong(IntStream.rangeClosed(0, i)
                                    .filter(row -> offsetsNs[row] <= nowNs && offsetsNs[row] >= nowNs - spanNs)
                                    .mapToLong(row -> values[row])))
                    : UNCHECKED;
        }
        return checksum;
    }

    private static long checksumOf(Map<Long, Long> sumsByStart) {
        return sumsByStart.entrySet().stream()
                .mapToLong(window -> digest(window.getKey(), window.getValue()))
                .sum();
    }

    private static NavigableMap<Long, Long> byTime(Burst burst, Predicate<Tick> wanted) {
        NavigableMap<Long, Long> values = new TreeMap<>();
        burst.ticks().stream().filter(wanted).forEach(tick -> values.put(tick.offsetNs(), tick.value()));
        return values;
    }
}
