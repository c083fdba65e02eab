package io.millrace.operators.internal.logical;

import io.millrace.operators.internal.Operator;
import io.millrace.row.internal.FlatRow;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An operator whose store and fields go into checkpoints, and whose state can be read and loaded in the logical form. */
public interface Stateful extends SavedLayout {
    /** What it holds for this row's key; null if nothing. */
    default @Nullable StateValues find(long namespace, FlatRow key) {
        return null;
    }

    /**
     * Fills this fresh operator from all partitions of a step of the same signature, as they stood after one entry.
     * They may have another layout, other aggregates, and stored rows of fewer fields.
     *
     * @param share selects the keys of this operator's partition
     */
    void load(List<? extends StateSource> sources, Predicate<FlatRow> share);

    /** The watermark at which it gives the first of the results that it holds; the end of time if it holds none. Any thread may ask, and hears a moment late. */
    default long nextResultNs() {
        return Long.MAX_VALUE;
    }

    /** Whether it keeps rows that may still give a result, and so passes no silence on. Any thread may ask, as for all that follow. */
    default boolean holdsResults() {
        return nextResultNs() != Long.MAX_VALUE;
    }

    /** How far its timers run behind the watermark that it is given. */
    default long timerLagNs() {
        return 0;
    }

    /** How far the watermark that it passes on is behind the one that it is given. */
    default long watermarkLagNs() {
        return 0;
    }

    /** The first of its timers that follow the job's clock; the end of time if it has none. */
    default long nextClockTimerNs() {
        return Long.MAX_VALUE;
    }

    /** The last watermark of its streams that have ended, from which silence counts if the others are idle. */
    default long endedAtNs() {
        return Operator.NO_TIME;
    }

    /** Each key once, whatever its namespaces. */
    default Stream<FlatRow> keys() {
        List<Long> all = namespaces();
        return IntStream.range(0, all.size())
                .boxed()
                .flatMap(i -> entries(all.get(i))
                        .map(Entry::key)
                        .filter(key -> all.subList(0, i).stream().allMatch(earlier -> find(earlier, key) == null)));
    }
}
