package io.millrace.bench.trino;

import io.millrace.patternreference.PatternAnswer;
import io.millrace.patternreference.PatternCase;
import io.millrace.patternreference.PatternRow;
import io.millrace.patternreference.Regex;
import io.trino.spi.TrinoException;
import io.trino.testing.MaterializedRow;
import io.trino.testing.PlanTester;
import io.trino.testing.TestingSession;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs random patterns in Trino, and ends with the exit code 1 if {@link PatternAnswer} differs on any. */
public final class TrinoCheck {
    private static final int KEYS = 40;
    private static final int MOST_ROWS_OF_KEY = 10;

    private final PlanTester trino;
    private long resultRows;
    private int badSkips;

    private TrinoCheck(PlanTester trino) {
        this.trino = trino;
    }

    /** The arguments are the number of cases and the first one's seed. */
    public static void main(String[] args) {
        // Trino turns the standard output into lines of its log.
        PrintStream out = System.out;
        int cases = Integer.parseInt(args[0]);
        long firstSeed = Long.parseLong(args[1]);
        int failed = 0;
        try (PlanTester trino =
                PlanTester.create(TestingSession.testSessionBuilder().build())) {
            TrinoCheck check = new TrinoCheck(trino);
            for (long seed = firstSeed; seed < firstSeed + cases; seed++) {
                Optional<String> difference = check.differenceOf(seed);
                if (difference.isPresent()) {
                    failed++;
                    out.println("seed " + seed + ": " + difference.get());
                }
            }
            out.println(check.resultRows + " result rows and " + check.badSkips + " bad skips were compared");
        }
        out.println((cases - failed) + " passed, " + failed + " failed");
        System.exit(failed == 0 ? 0 : 1);
    }

    /** Every other seed has a loop whose body can take no row, since the standard says least about those. */
    private Optional<String> differenceOf(long seed) {
        Random random = new Random(new SplittableRandom(seed).nextLong());
        PatternCase query = Stream.generate(() -> PatternCase.any(random, false))
                .filter(each -> seed % 2 == 0 || hasEmptyLoop(each.pattern()))
                .findFirst()
                .orElseThrow();
        Map<String, List<PatternRow>> keys = PatternRow.stream(random, KEYS, MOST_ROWS_OF_KEY).stream()
                .collect(Collectors.groupingBy(PatternRow::key, TreeMap::new, Collectors.toList()));
        List<PatternRow> sound = new ArrayList<>();
        List<PatternRow> badlySkipped = new ArrayList<>();
        for (List<PatternRow> rows : keys.values()) {
            PatternAnswer.of(query, rows).ifPresent(answer -> {
                if (answer.badSkips() == 0) {
                    sound.addAll(rows);
                } else if (badlySkipped.isEmpty()) {
                    badlySkipped.addAll(rows);
                }
            });
        }
        try {
            return differenceIn(query, sound)
                    .or(() -> missingFailure(query, badlySkipped))
                    .map(text -> query.sql() + "\n" + text);
        } catch (TrinoException failure) {
            return Optional.of(query.sql() + "\n  Trino failed: " + failure.getMessage());
        }
    }

    /** Shows the shortest key that differs. */
    private Optional<String> differenceIn(PatternCase query, List<PatternRow> rows) {
        List<String> given = run(query, rows);
        List<String> expected = PatternAnswer.of(query, rows).orElseThrow().rows();
        resultRows += given.size();
        if (given.equals(expected)) {
            return Optional.empty();
        }
        List<PatternRow> shortest = rows.stream().collect(Collectors.groupingBy(PatternRow::key)).values().stream()
                .filter(own -> !resultsOf(own, given).equals(resultsOf(own, expected)))
                .min(Comparator.comparing(List::size))
                .orElseThrow();
        return Optional.of("  rows:      " + json(shortest) + "\n  Trino:     " + resultsOf(shortest, given)
                + "\n  reference: " + resultsOf(shortest, expected));
    }

    /** A bad skip fails the whole query, so one key that has one is run alone. */
    private Optional<String> missingFailure(PatternCase query, List<PatternRow> rows) {
        if (rows.isEmpty()) {
            return Optional.empty();
        }
        badSkips++;
        try {
            return Optional.of(
                    "  rows:      " + json(rows) + "\n  Trino:     " + run(query, rows) + "\n  reference: a bad skip");
        } catch (TrinoException failure) {
            if (!String.valueOf(failure.getMessage()).startsWith("AFTER MATCH SKIP failed")) {
                throw failure;
            }
            return Optional.empty();
        }
    }

    /** The rows go in as one JSON literal, which Trino plans much faster than VALUES. */
    private List<String> run(PatternCase query, List<PatternRow> rows) {
        String sql = "WITH t (k, id, ts, x) AS (SELECT * FROM UNNEST(CAST(JSON '" + json(rows)
                + "' AS ARRAY(ROW(k VARCHAR, id BIGINT, ts BIGINT, x BIGINT))))) " + query.sql();
        return PatternAnswer.sorted(trino
                .executePlan(session -> trino.createPlan(session, sql), new PlanTester.MaterializedResultOutput())
                .getMaterializedRows()
                .stream()
                .map(MaterializedRow::getFields)
                .toList());
    }

    private static List<String> resultsOf(List<PatternRow> ofKey, List<String> results) {
        return results.stream()
                .filter(result -> result.startsWith("[" + ofKey.get(0).key() + ","))
                .toList();
    }

    private static String json(List<PatternRow> rows) {
        return rows.stream()
                .map(row -> "[\"" + row.key() + "\"," + row.id() + "," + row.second() + "," + row.x() + "]")
                .collect(Collectors.joining(",", "[", "]"));
    }

    private static boolean hasEmptyLoop(Regex regex) {
        return (regex instanceof Regex.Times times && times.most() == Regex.UNBOUNDED && canBeEmpty(times.part()))
                || partsOf(regex).stream().anyMatch(TrinoCheck::hasEmptyLoop);
    }

    private static boolean canBeEmpty(Regex regex) {
        if (regex instanceof Regex.Joined joined && joined.by() == '|') {
            return joined.parts().stream().anyMatch(TrinoCheck::canBeEmpty);
        }
        return (regex instanceof Regex.Times times && times.least() == 0)
                || (!(regex instanceof Regex.Letter) && partsOf(regex).stream().allMatch(TrinoCheck::canBeEmpty));
    }

    private static List<Regex> partsOf(Regex regex) {
        if (regex instanceof Regex.Joined joined) {
            return joined.parts();
        }
        if (regex instanceof Regex.Times times) {
            return List.of(times.part());
        }
        return regex instanceof Regex.Hidden hidden ? List.of(hidden.part()) : List.of();
    }
}
