package io.millrace.engine.internal.metrics;

import io.millrace.engine.Source;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.operators.internal.Counter;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import java.time.Instant;
import java.util.Optional;

/** Counts an input's early rows, and remembers the first. The sequencer's thread writes it, and any may read. */
public final class EarlyRows implements Persistent {
    private final InputNode input;
    private final Counter count = new Counter();
    private long firstTimeNs;
    private long firstPosition;

    /** Written last; below 0 until there is one. */
    private volatile long firstSequence = -1;

    EarlyRows(InputNode input) {
        this.input = input;
    }

    public void add(int rows, long timeNs, long sequence, long position) {
        if (firstSequence < 0) {
            firstTimeNs = timeNs;
            firstPosition = position;
            firstSequence = sequence;
        }
        count.add(rows);
    }

    @Override
    public void persist(SavedFields fields) {
        count.restore(fields.keep(count.get()));
        firstTimeNs = fields.keep(firstTimeNs);
        firstPosition = fields.keep(firstPosition);
        firstSequence = fields.keep(firstSequence);
    }

    long count() {
        return count.get();
    }

    Optional<String> first() {
        long sequence = firstSequence;
        if (sequence < 0) {
            return Optional.empty();
        }
        Source source = input.source();
        String place =
                source == null || firstPosition == Long.MIN_VALUE ? "" : " (" + source.describe(firstPosition) + ")";
        return Optional.of("sequence " + sequence + place + ", dated " + Instant.ofEpochSecond(0, firstTimeNs));
    }
}
