package io.millrace.engine.internal.durable.replay;

import io.millrace.engine.Delivery;
import io.millrace.engine.Replay;
import io.millrace.engine.internal.lifecycle.JobFailures;
import io.millrace.row.Row;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;

/** Finds the rows that only one of two runs gave. A row of one cancels an equal row of the other, whenever each came. */
final class OutputDiff {
    /** Past this many differences the oldest is given as final, which bounds the heap. */
    private static final int MAX_HELD = 1 << 20;

    private final Replay.Listener onGained;
    private final Replay.Listener onLost;
    private final Set<Held> held = new LinkedHashSet<>();
    private final Map<Key, Queue<Held>> byRow = new HashMap<>();
    private long given;

    private record Key(String sink, Row row) {}

    private record Held(Key key, boolean gained, long id, long sequence, long eventTimeNs, int revision)
            implements Delivery {
        @Override
        public boolean mayBeRepeat() {
            return !gained;
        }
    }

    OutputDiff(Replay.Listener onGained, Replay.Listener onLost) {
        this.onGained = onGained;
        this.onLost = onLost;
    }

    Replay.Listener side(boolean gained) {
        return (sink, row, delivery) -> add(new Held(
                new Key(sink, row.copy()),
                gained,
                delivery.id(),
                delivery.sequence(),
                delivery.eventTimeNs(),
                delivery.revision()));
    }

    /** Gives the differences in order of their sequences, and returns their number. */
    long finish() {
        held.stream()
                .sorted(Comparator.comparingLong(Held::sequence).thenComparing(Held::gained))
                .forEach(this::give);
        return given;
    }

    private void add(Held row) {
        Queue<Held> equals = byRow.computeIfAbsent(row.key, unused -> new ArrayDeque<>(1));
        if (!equals.isEmpty() && equals.element().gained != row.gained) {
            remove(equals.element());
        } else {
            equals.add(row);
            held.add(row);
        }
        if (held.size() > MAX_HELD) {
            Held oldest = held.iterator().next();
            remove(oldest);
            give(oldest);
        }
    }

    private void remove(Held first) {
        Queue<Held> equals = Objects.requireNonNull(byRow.get(first.key));
        held.remove(equals.remove());
        if (equals.isEmpty()) {
            byRow.remove(first.key);
        }
    }

    private void give(Held row) {
        given++;
        try {
            (row.gained ? onGained : onLost).accept(row.key.sink, row.key.row, row);
        } catch (Exception cause) {
            throw JobFailures.of(row.key.sink, row.sequence, null, cause);
        }
    }
}
