package io.millrace.operators.reference;

import io.millrace.operators.reference.Input.Event;
import io.millrace.operators.reference.Input.Mark;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;

/** What the manual says that a step does, on plain collections and with no thought for speed. */
abstract class Reference {
    /** The highest watermark of the left stream. */
    long reachedNs = Long.MIN_VALUE;

    private final List<Output> outputs = new ArrayList<>();

    abstract void onRow(Event row);

    /** Called once {@link #reachedNs} has moved. It returns the watermark to pass on, if there is one. */
    abstract OptionalLong onWatermark(Mark mark);

    /** The keys that the step may hold after a rising watermark; empty where the manual doesn't say exactly. */
    Optional<Set<List<Object>>> keys() {
        return Optional.empty();
    }

    final List<Output> take(Input input) {
        outputs.clear();
        if (input instanceof Event row) {
            onRow(row);
        } else if (input instanceof Mark mark) {
            reachedNs = mark.side() == Input.Side.LEFT ? Math.max(reachedNs, mark.timeNs()) : reachedNs;
            onWatermark(mark).ifPresent(watermarkNs -> outputs.add(new Output.Passed(watermarkNs)));
        }
        return List.copyOf(outputs);
    }

    final void emit(List<Object> values, long timeNs) {
        outputs.add(new Output.Result(values, timeNs, 0));
    }

    final void emitWindow(List<Object> key, long startNs, long endNs, List<Object> results, int revision) {
        List<Object> bounds = List.of(Instant.ofEpochSecond(0, startNs), Instant.ofEpochSecond(0, endNs));
        outputs.add(new Output.Result(concat(concat(key, bounds), results), endNs - 1, revision));
    }

    final void late(Event row) {
        outputs.add(new Output.Late(row.side(), row.serial(), row.timeNs()));
    }

    final void bad(Event row) {
        outputs.add(new Output.Bad(row.serial()));
    }

    /** Says whether a row counts in a group that has these rows. It reports one that is bad. */
    final boolean admits(Measures measures, List<Event> rows, Event row) {
        if (measures.skips(row)) {
            return false;
        }
        if (measures.refuses(rows, row)) {
            bad(row);
            return false;
        }
        return true;
    }

    /** The two ends of time stay where they are. */
    static long minus(long watermarkNs, long lengthNs) {
        return watermarkNs == Long.MIN_VALUE || watermarkNs == Long.MAX_VALUE ? watermarkNs : watermarkNs - lengthNs;
    }

    static <T> List<T> concat(List<T> first, List<T> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
