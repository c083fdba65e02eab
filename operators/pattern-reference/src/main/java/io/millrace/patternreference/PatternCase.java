package io.millrace.patternreference;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A random MATCH_RECOGNIZE over {@link PatternRow}s. Its results are {@code k}, the measures and, for all rows, {@code id}.
 *
 * @param subset the variables of {@link #SUBSET}
 * @param withinSeconds 0 for no bound
 */
public record PatternCase(
        Regex pattern,
        List<String> subset,
        Map<String, Threshold> conditions,
        List<MatchReading> measures,
        Per per,
        After after,
        String skipTo,
        int withinSeconds,
        boolean showsTimeouts) {
    public static final String SUBSET = "U";

    /** The rows of a match. */
    public enum Per {
        ONE("ONE ROW PER MATCH"),
        ALL("ALL ROWS PER MATCH"),
        OMIT_EMPTY("ALL ROWS PER MATCH OMIT EMPTY MATCHES"),
        WITH_UNMATCHED("ALL ROWS PER MATCH WITH UNMATCHED ROWS");

        private final String sql;

        Per(String sql) {
            this.sql = sql;
        }
    }

    /** Where the search goes on. */
    public enum After {
        PAST_LAST_ROW,
        TO_NEXT_ROW,
        TO_FIRST,
        TO_LAST
    }

    /** Whether {@code x} is at least, or else at most, a number plus any reading. NULL is neither, but a missing reading may be let through. */
    public record Threshold(
            boolean isAtLeast, int number, @Nullable MatchReading reading, boolean passesNull) {
        public boolean holds(@Nullable Long x, @Nullable Long read) {
            if (reading != null && read == null) {
                return passesNull;
            }
            long bound = number + (read == null ? 0 : read);
            return x != null && (isAtLeast ? x >= bound : x <= bound);
        }

        @Override
        public String toString() {
            return "x " + (isAtLeast ? ">= " : "<= ") + number
                    + (reading == null ? "" : " + " + reading + (passesNull ? " OR " + reading + " IS NULL" : ""));
        }
    }

    /** Only one that {@code usesTime} may have WITHIN and timeouts, which standard SQL lacks. */
    public static PatternCase any(Random random, boolean usesTime) {
        Per per = random.nextBoolean() ? Per.ONE : List.of(Per.values()).get(1 + random.nextInt(3));
        boolean mayHide = per != Per.WITH_UNMATCHED;
        List<Regex> parts = Stream.generate(() -> Regex.any(random, random.nextInt(4), mayHide))
                .limit(1L + random.nextInt(3))
                .toList();
        Regex pattern = new Regex.Joined(' ', parts);
        List<String> letters = pattern.letters().distinct().toList();
        if (letters.isEmpty()) {
            return any(random, usesTime);
        }
        List<String> variables =
                Stream.concat(letters.stream(), Stream.of(SUBSET)).toList();
        Map<String, Threshold> conditions = new TreeMap<>();
        boolean readsHistory = random.nextBoolean();
        for (String letter : letters) {
            MatchReading reading = readsHistory && random.nextBoolean()
                    ? MatchReading.any(random, variables, false)
                    : random.nextInt(6) == 0 ? new MatchReading(MatchReading.Of.LAST, "", 0, 1, false) : null;
            if (conditions.isEmpty() || random.nextInt(5) > 0) {
                conditions.put(
                        letter,
                        new Threshold(
                                random.nextBoolean(),
                                reading == null ? 1 + random.nextInt(3) : random.nextInt(3) - 1,
                                reading,
                                random.nextBoolean()));
            }
        }
        int withinSeconds = usesTime && random.nextBoolean() ? 1 + random.nextInt(8) : 0;
        boolean showsTimeouts = withinSeconds > 0 && (per == Per.ONE || per == Per.ALL) && random.nextBoolean();
        List<MatchReading> measures = new ArrayList<>(
                List.of(MatchReading.plain(MatchReading.Of.FIRST_ID), MatchReading.plain(MatchReading.Of.CLASSIFIER)));
        Stream.generate(() -> MatchReading.any(random, variables, true))
                .limit(3)
                .forEach(measures::add);
        measures.addAll(random.nextBoolean() ? List.of(MatchReading.plain(MatchReading.Of.MATCH_NUMBER)) : List.of());
        measures.addAll(showsTimeouts ? List.of(MatchReading.plain(MatchReading.Of.TIMED_OUT)) : List.of());
        return new PatternCase(
                pattern,
                letters.subList(Math.max(0, letters.size() - 2), letters.size()),
                conditions,
                measures,
                per,
                List.of(After.values()).get(random.nextInt(3) == 0 ? random.nextInt(4) : random.nextInt(2)),
                variables.get(random.nextInt(variables.size())),
                withinSeconds,
                showsTimeouts);
    }

    public boolean skipsToVariable() {
        return after == After.TO_FIRST || after == After.TO_LAST;
    }

    /** A query over {@code t}, in standard SQL but for the clauses of time. */
    public String sql() {
        String names =
                IntStream.range(0, measures.size()).mapToObj(i -> ", m" + i).collect(Collectors.joining());
        return "SELECT k" + names + (per == Per.ONE ? "" : ", id")
                + " FROM t MATCH_RECOGNIZE (PARTITION BY k ORDER BY ts, id MEASURES "
                + IntStream.range(0, measures.size())
                        .mapToObj(i -> measures.get(i) + " AS m" + i)
                        .collect(Collectors.joining(", "))
                + " " + per.sql + (showsTimeouts ? " SHOW TIMEOUT MATCHES" : "")
                + " AFTER MATCH SKIP " + after.name().replace('_', ' ') + (skipsToVariable() ? " " + skipTo : "")
                + " PATTERN (" + pattern + ")"
                + (withinSeconds == 0 ? "" : " WITHIN INTERVAL '" + withinSeconds + "' SECOND")
                + " SUBSET " + SUBSET + " = (" + String.join(", ", subset) + ") DEFINE "
                + conditions.entrySet().stream()
                        .map(each -> each.getKey() + " AS " + each.getValue())
                        .collect(Collectors.joining(", "))
                + ")";
    }
}
