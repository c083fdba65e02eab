package io.millrace.engine.internal.explain;

import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.trace.Origin;
import io.millrace.engine.internal.trace.Passage;
import io.millrace.engine.internal.trace.RowContent;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Looks for the input's rows behind some rows of one key's state. State keeps no sequences, so a replay notes what the step took for that key.
 * Going backwards, each such sighting is the latest clue of its time and values. In an earlier version the step may have had another name,
 * so there the one whose rows fit best stands for it. The replay's thread owns it.
 */
final class RowSearch {
    final Node step;
    final int version;

    private final int part;
    private final List<@Nullable Object> key;
    private final Passage.Moment moment;
    private final List<Clue> clues = new ArrayList<>();
    private final Set<@Nullable Long> times = new HashSet<>();
    private final NavigableMap<Integer, Map<Place, Deque<Sighting>>> byVersion = new TreeMap<>();

    private record Place(String step, int part) {}

    private record Sighting(long timeNs, Map<String, @Nullable Object> values, Origin origin) {}

    private record Fit(Place place, Map<Clue, Origin> origins, int strangers) {}

    /** For the state as a row met it. */
    RowSearch(Passage passage, int version, int part, List<@Nullable Object> key) {
        this(passage.step(), passage.moment, version, part, key);
    }

    /** For the rows that the step took before a moment. */
    RowSearch(Node step, Passage.Moment moment, int version, int part, List<@Nullable Object> key) {
        this.step = step;
        this.moment = moment;
        this.version = version;
        this.part = part;
        this.key = key;
    }

    /** Clues of one time come in order of arrival, and with all the later ones that have the same values. Either all have a time, or none. */
    void add(Clue clue) {
        clues.add(clue);
        times.add(clue.timeNs);
    }

    long sequence() {
        return moment.sequence();
    }

    /** A quick test, before {@link #note}. */
    boolean mayWant(int playedVersion, Passage passage) {
        boolean isOwn = playedVersion == version
                && passage.step().name().equals(step.name())
                && passage.moment.isBefore(moment);
        return (isOwn || (playedVersion < version && kindOf(passage.step()).equals(kindOf(step))))
                && (times.contains(null) || times.contains(passage.timeNs));
    }

    void note(int playedVersion, Passage passage, StepExplainer.Remembered memory) {
        if (memory.key().equals(key) && (playedVersion < version || memory.part() == part)) {
            Deque<Sighting> seen = byVersion
                    .computeIfAbsent(playedVersion, unused -> new LinkedHashMap<>())
                    .computeIfAbsent(new Place(passage.step().name(), memory.part()), unused -> new ArrayDeque<>());
            seen.add(new Sighting(passage.timeNs, memory.values(), passage.origin.kept()));
            if (times.contains(null) && seen.size() > clues.size()) {
                seen.remove();
            }
        }
    }

    /** Ends a pass. What it has found stands, unless an earlier one found as much. */
    void conclude() {
        Map<Clue, Origin> found = new HashMap<>();
        Place own = new Place(step.name(), part);
        byVersion
                .descendingMap()
                .values()
                .forEach(places -> places.entrySet().stream()
                        .map(place -> fit(place.getKey(), place.getValue(), found.keySet()))
                        .max(Comparator.<Fit>comparingInt(fit -> fit.origins.size())
                                .thenComparingInt(fit -> -fit.strangers)
                                .thenComparing(fit -> fit.place.equals(own)))
                        .ifPresent(best -> found.putAll(best.origins)));
        byVersion.clear();
        if (found.values().stream().filter(Origin::isKnown).count()
                > clues.stream().filter(clue -> clue.origin.isKnown()).count()) {
            clues.forEach(clue -> clue.origin = found.getOrDefault(clue, Origin.UNKNOWN));
        }
    }

    private Fit fit(Place place, Deque<Sighting> seen, Set<Clue> settled) {
        Map<@Nullable Long, Deque<Clue>> open = new HashMap<>();
        clues.stream()
                .filter(clue -> !settled.contains(clue))
                .forEach(clue -> open.computeIfAbsent(clue.timeNs, time -> new ArrayDeque<>())
                        .addFirst(clue));
        Map<Clue, Origin> origins = new HashMap<>();
        int strangers = 0;
        for (Iterator<Sighting> each = seen.descendingIterator(); each.hasNext(); ) {
            Sighting sighting = each.next();
            Deque<Clue> latestFirst =
                    open.getOrDefault(times.contains(null) ? null : sighting.timeNs, new ArrayDeque<>(0));
            Optional<Clue> clue = latestFirst.stream()
                    .filter(own -> RowContent.agree(own.values, sighting.values))
                    .findFirst();
            if (clue.isPresent()) {
                latestFirst.remove(clue.get());
                origins.put(clue.get(), sighting.origin);
            } else {
                strangers++;
            }
        }
        return new Fit(place, origins, strangers);
    }

    private static Optional<Class<?>> kindOf(Node node) {
        return Optional.ofNullable(StepWork.specOf(node)).map(Object::getClass);
    }
}
