package io.millrace.bench.report;

import io.millrace.bench.everyday.Case;
import io.millrace.bench.everyday.Comparison;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * What {@code bench/run everyday} was asked for.
 *
 * @param isReport every case is run, the headline ones in two more ways, and a page is written
 */
record Everyday(List<Case> cases, Comparison.Start start, int seconds, int rounds, boolean isReport) {
    private static final int USUAL_SECONDS = 8;
    private static final String ROUNDS = "--rounds=";
    private static final List<Comparison.Start> OTHER_STARTS =
            List.of(new Comparison.Start(false, true), new Comparison.Start(true, false));

    /** It throws {@link IllegalArgumentException}, with a message for the user, where the arguments make no sense. */
    static Everyday parse(List<String> arguments) {
        List<String> rest = new ArrayList<>(arguments);
        boolean isReport = rest.remove("--report");
        boolean isHeadline = rest.remove("--headline");
        Comparison.Start start = new Comparison.Start(rest.remove("--locking"), rest.remove("--warm-up"));
        int seconds = USUAL_SECONDS;
        int rounds = 1;
        String pattern = "";
        for (String argument : rest) {
            if (argument.matches("[1-9][0-9]{0,3}")) {
                seconds = Integer.parseInt(argument);
            } else if (argument.matches(ROUNDS + "[1-9][0-9]?")) {
                rounds = Integer.parseInt(argument.substring(ROUNDS.length()));
            } else if (argument.startsWith("--") || !pattern.isEmpty()) {
                throw new IllegalArgumentException("everyday can't use " + argument + ": bench/run says what it takes");
            } else {
                pattern = argument;
            }
        }
        if (isReport && (isHeadline || !pattern.isEmpty() || !start.equals(Comparison.Start.USUAL))) {
            throw new IllegalArgumentException("--report runs every case: give it only SECONDS and --rounds");
        }
        Pattern wanted = Pattern.compile(pattern);
        List<Case> cases = Case.ALL.stream()
                .filter(each -> wanted.matcher(each.name()).find() && (each.isHeadline() || !isHeadline))
                .toList();
        if (cases.isEmpty()) {
            throw new IllegalArgumentException("no case matches " + pattern + ": the cases are " + Case.ALL);
        }
        return new Everyday(cases, start, seconds, rounds, isReport);
    }

    void measure(Figures figures, Jvms jvms) throws IOException, InterruptedException {
        EverydayRounds everyday = new EverydayRounds(figures, jvms);
        for (int round = 1; round <= rounds; round++) {
            for (Case each : cases) {
                everyday.measure(each, start, round, seconds);
                if (isReport && each.isHeadline()) {
                    for (Comparison.Start other : OTHER_STARTS) {
                        everyday.measure(each, other, round, seconds);
                    }
                }
            }
        }
    }

    static String page(Figures figures) {
        return "# Everyday pipelines\n\n`bench/run everyday --report` writes this page. [The method](../docs/benchmarks.md#everyday-pipelines) says what"
                + " each case is. Times and bytes are for one row. A figure is the median of its rounds; a ratio of several has the least and the"
                + " greatest in brackets.\n\n"
                + Markdown.table(
                        List.of("Run", ""),
                        BenchMain.SET_UP.stream()
                                .map(note -> List.of(note, figures.notes.getOrDefault(note, "")))
                                .toList())
                + "\n## On one thread\n\n" + EverydayRounds.table(figures, Comparison.Start.USUAL)
                + "\n## After warmUp\n\n" + EverydayRounds.table(figures, OTHER_STARTS.get(0))
                + "\n## With the default lock\n\nThe other sides take none, so these have no target.\n\n"
                + EverydayRounds.table(figures, OTHER_STARTS.get(1));
    }
}
