package io.millrace.patternreference;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the match that begins at one row, by trying each way through the pattern in order of preference. */
final class Backtracker {
    private static final int MOST_TRIES = 200_000;

    /** The rows that the way so far has taken. */
    final List<Label> labels = new ArrayList<>();

    /** The first way that wanted a row past the last. */
    @Nullable
    List<Label> unfinished;

    private final PatternCase query;
    private final List<PatternRow> rows;
    private final int start;
    private final int limit;

    /** The choices that the way has met since its last row. Meeting one again is a loop that takes no row. */
    private Set<Object> met = new HashSet<>();

    private int tries;

    record Label(String variable, boolean isHidden) {}

    /** Tries a part, and then what follows it. */
    private interface Part {
        boolean then(BooleanSupplier rest);
    }

    Backtracker(PatternCase query, List<PatternRow> rows, int start, int limit) {
        this.query = query;
        this.rows = rows;
        this.start = start;
        this.limit = limit;
    }

    /** If so, {@link #labels} are the match's. */
    boolean matches() {
        return partOf(query.pattern(), false).then(() -> true);
    }

    private Part partOf(Regex regex, boolean isHidden) {
        if (regex instanceof Regex.Letter letter) {
            return rest -> takes(new Label(letter.name(), isHidden), rest);
        }
        if (regex instanceof Regex.Hidden hidden) {
            return partOf(hidden.part(), true);
        }
        if (regex instanceof Regex.Times times) {
            return repeated(times, times.least(), times.most(), isHidden);
        }
        Regex.Joined joined = (Regex.Joined) regex;
        if (joined.by() == ',') {
            return partOf(
                    new Regex.Joined(
                            '|',
                            orders(joined.parts())
                                    .<Regex>map(order -> new Regex.Joined(' ', order))
                                    .toList()),
                    isHidden);
        }
        if (joined.parts().size() < 2) {
            return joined.parts().isEmpty()
                    ? BooleanSupplier::getAsBoolean
                    : partOf(joined.parts().get(0), isHidden);
        }
        Part first = partOf(joined.parts().get(0), isHidden);
        Part others = partOf(
                new Regex.Joined(
                        joined.by(), joined.parts().subList(1, joined.parts().size())),
                isHidden);
        return joined.by() == ' ' ? rest -> first.then(() -> others.then(rest)) : choice(first, others, true);
    }

    private Part repeated(Regex.Times times, int least, int most, boolean isHidden) {
        if (most == 0) {
            return BooleanSupplier::getAsBoolean;
        }
        Part once = partOf(times.part(), isHidden);
        Part some;
        if (most == Regex.UNBOUNDED && least <= 1) {
            Part[] again = new Part[1];
            some = rest -> once.then(() -> again[0].then(rest));
            again[0] = choice(some, BooleanSupplier::getAsBoolean, times.isGreedy());
        } else {
            Part more = repeated(times, Math.max(0, least - 1), most == Regex.UNBOUNDED ? most : most - 1, isHidden);
            some = rest -> once.then(() -> more.then(rest));
        }
        return least == 0 ? choice(some, BooleanSupplier::getAsBoolean, times.isGreedy()) : some;
    }

    private Part choice(Part one, Part other, boolean prefersOne) {
        Object identity = new Object();
        return rest -> {
            if (++tries > MOST_TRIES) {
                throw new PatternAnswer.TooSlowException();
            }
            return met.add(identity)
                    && ((prefersOne ? one : other).then(rest) || (prefersOne ? other : one).then(rest));
        };
    }

    private boolean takes(Label label, BooleanSupplier rest) {
        if (start + labels.size() == limit) {
            unfinished = unfinished == null ? List.copyOf(labels) : unfinished;
            return false;
        }
        labels.add(label);
        Set<Object> before = met;
        met = new HashSet<>();
        if (holds(label.variable) && rest.getAsBoolean()) {
            return true;
        }
        met = before;
        labels.remove(labels.size() - 1);
        return false;
    }

    private boolean holds(String variable) {
        PatternCase.Threshold test = query.conditions().get(variable);
        if (test == null) {
            return true;
        }
        MatchReading reading = test.reading();
        Object read = reading == null
                ? null
                : new LabelledRows(query, rows, start, labels, null).read(reading, labels.size());
        return test.holds(rows.get(start + labels.size() - 1).x(), (Long) read);
    }

    private static Stream<List<Regex>> orders(List<Regex> parts) {
        if (parts.isEmpty()) {
            return Stream.of(List.of());
        }
        return IntStream.range(0, parts.size()).boxed().flatMap(i -> {
            List<Regex> rest = new ArrayList<>(parts);
            Regex first = rest.remove((int) i);
            return orders(rest)
                    .map(order ->
                            Stream.concat(Stream.of(first), order.stream()).toList());
        });
    }
}
