package io.millrace.operators.internal.pattern;

import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.automaton.Automaton;
import io.millrace.operators.internal.automaton.MatchWatcher;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Shows a key's runs to a user, each by the earliest search in it. It allocates. The step's thread owns it. */
record PartialMatchView(
        Automaton automaton, KeptRows kept, Starts starts, MatchRuns runs, MatchLabels labels, int width) {
    private static final Schema SHOWN = Schema.builder()
            .timestamp("began")
            .int64("rows")
            .string("matched")
            .string("awaits")
            .build();

    /** One row for each run of the open key. */
    List<FlatRow> rows() {
        return ofEachRun(Integer.MAX_VALUE, this::rowOf);
    }

    /** The rows of the open key's first runs. */
    List<MatchWatcher.Match> labelled(int most) {
        return ofEachRun(most, (words, run) -> labels.copyOf(label(words, run), MatchWatcher.Progress.OPEN));
    }

    private <T> List<T> ofEachRun(int most, BiFunction<long[], Integer, T> shown) {
        List<T> each = new ArrayList<>();
        if (!kept.hasUndecided()) {
            return each;
        }
        WordList all = runs.read();
        for (int at = 0; at < all.size && each.size() < most; at += runs.sizeOf(all.words, at)) {
            if (all.words[at + MatchRuns.ROOT] >= kept.front) {
                each.add(shown.apply(all.words, at));
            }
        }
        starts.commit();
        return each;
    }

    /** Labels a run's earliest search, and returns its start. */
    private long label(long[] words, int run) {
        long start = Math.max(kept.front, words[run + MatchRuns.EARLIEST]);
        while (!isIn(start, words[run + MatchRuns.ROOT])) {
            start++;
        }
        labels.find(start, kept.next, false);
        return start;
    }

    private FlatRow rowOf(long[] words, int run) {
        long start = label(words, run);
        long beganNs = kept.word(start, KeptRows.TIME);
        FlatRow row = FlatRow.allocate(SHOWN, FlatRow.MAX_BYTES);
        if (beganNs != Operator.NO_TIME) {
            row.set(SHOWN.timestampField("began"), beganNs);
        }
        return row.set(SHOWN.longField("rows"), labels.size())
                .set(SHOWN.stringField("matched"), matched())
                .set(
                        SHOWN.stringField("awaits"),
                        IntStream.range(0, (int) words[run + MatchRuns.COUNT])
                                .map(i ->
                                        automaton.variableAt((int) words[run + MatchRuns.PARTIAL_MATCHES + i * width]))
                                .distinct()
                                .mapToObj(automaton.variables()::get)
                                .collect(Collectors.joining(" | ")));
    }

    private boolean isIn(long start, long root) {
        if (starts.isGiven(start)) {
            return false;
        }
        starts.resolve(start);
        return starts.root == root;
    }

    /** The labels as a pattern, such as {@code A B{3}}. */
    private String matched() {
        StringJoiner text = new StringJoiner(" ");
        int from = 0;
        for (int nth = 1; nth <= labels.size(); nth++) {
            if (nth == labels.size() || labels.variable(nth) != labels.variable(from)) {
                text.add(automaton.variables().get(labels.variable(from))
                        + (nth - from > 1 ? "{" + (nth - from) + "}" : ""));
                from = nth;
            }
        }
        return text.toString();
    }
}
