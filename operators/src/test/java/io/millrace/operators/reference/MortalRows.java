package io.millrace.operators.reference;

import io.millrace.operators.reference.Input.Event;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Each key's rows, for as long as its time to live lasts. */
final class MortalRows {
    static final long FOREVER_NS = Long.MAX_VALUE;

    private record Life(List<Event> rows, long lastNs) {}

    private final Map<List<Object>, Life> lives = new HashMap<>();
    private final long ttlNs;

    MortalRows(long ttlNs) {
        this.ttlNs = ttlNs;
    }

    /** The rows that this one finds. */
    List<Event> before(Event row, long watermarkNs) {
        Life life = lives.get(row.key());
        return life == null || isOver(life, Math.max(row.timeNs(), watermarkNs)) ? List.of() : life.rows;
    }

    void add(Event row, long watermarkNs) {
        List<Event> earlier = before(row, watermarkNs);
        long lastNs = earlier.isEmpty() ? row.timeNs() : lives.get(row.key()).lastNs;
        boolean wasWild = lastNs - row.timeNs() - Feed.DAY_NS > ttlNs;
        lives.put(
                row.key(),
                new Life(
                        Reference.concat(earlier, List.of(row)),
                        wasWild ? row.timeNs() : Math.max(lastNs, row.timeNs())));
    }

    void remove(List<Object> key) {
        lives.remove(key);
    }

    Set<List<Object>> keys(long watermarkNs) {
        return lives.keySet().stream()
                .filter(key -> !isOver(lives.get(key), watermarkNs))
                .collect(Collectors.toSet());
    }

    private boolean isOver(Life life, long timeNs) {
        return ttlNs != FOREVER_NS && timeNs > life.lastNs + ttlNs;
    }
}
