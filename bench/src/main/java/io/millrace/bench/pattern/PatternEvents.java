package io.millrace.bench.pattern;

import io.millrace.bench.workload.Workload;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A lap of events with a text key and an amount in cents, in order of time. Immutable, so leave its arrays as they are. */
public abstract sealed class PatternEvents implements Workload permits CardPayments, Rebounds {
    public static final List<String> NAMES = List.of(CardPayments.NAME, Rebounds.NAME);
    static final int EVENTS_PER_LAP = 200_000;

    public final String[] keys = new String[EVENTS_PER_LAP];
    public final long[] cents = new long[EVENTS_PER_LAP];
    private final long stepMs;

    /** An event, for the slow answer. */
    record KeysEvent(long timeMs, long cents) {}

    PatternEvents(long stepMs) {
        this.stepMs = stepMs;
    }

    public static PatternEvents named(String name) {
        return switch (name) {
            case CardPayments.NAME -> new CardPayments();
            case Rebounds.NAME -> new Rebounds();
            default -> throw new IllegalArgumentException("'" + name + "' is none of " + NAMES);
        };
    }

    /** Of a match: its key's {@link String#hashCode}, how many rows its repeated part took, and the amounts of its first and last row. */
    public static long digest(int keyHash, long repeats, long firstCents, long lastCents) {
        long mixed = ((keyHash * 1_000_003L + repeats) * 1_000_003L + firstCents) * 1_000_003L + lastCents;
        mixed *= 0x9E3779B97F4A7C15L;
        return mixed ^ mixed >>> 29;
    }

    public final long timeMs(long lap, int index) {
        return (lap * EVENTS_PER_LAP + index) * stepMs;
    }

    @Override
    public final int eventsPerLap() {
        return EVENTS_PER_LAP;
    }

    /** The standard's scan: it tries each of a key's rows in turn as a match's first, and goes on past a match. */
    @Override
    public final long slowChecksum(int laps) {
        Map<String, List<KeysEvent>> byKey = new HashMap<>();
        for (int lap = 0; lap < laps; lap++) {
            for (int i = 0; i < EVENTS_PER_LAP; i++) {
                byKey.computeIfAbsent(keys[i], key -> new ArrayList<>()).add(new KeysEvent(timeMs(lap, i), cents[i]));
            }
        }
        long sum = 0;
        for (Map.Entry<String, List<KeysEvent>> key : byKey.entrySet()) {
            List<KeysEvent> rows = key.getValue();
            int start = 0;
            while (start < rows.size()) {
                int repeats = repeatsOfMatchAt(rows, start);
                int last = repeats == 0 ? start : start + rowsBeforeRepeats() + repeats;
                sum += repeats == 0
                        ? 0
                        : digest(key.getKey().hashCode(), repeats, rows.get(start).cents, rows.get(last).cents);
                start = last + 1;
            }
        }
        return sum;
    }

    /** 0 if no match begins there. */
    abstract int repeatsOfMatchAt(List<KeysEvent> rows, int start);

    abstract int rowsBeforeRepeats();
}
