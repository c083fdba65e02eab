package io.millrace.cli.simulation;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * One view of the simulated query, and the slow and obvious reference for it: it keeps every row that each aggregate has taken, and adds
 * them up afresh for each result.
 */
final class RuleModel {
    static final List<String> CALLS =
            List.of("count(*)", "sum(amount)", "min(amount)", "max(amount)", "count(DISTINCT amount)");

    final int id;
    String view;

    /** Its filter leaves out the multiples of this. No two filters of one simulation are written alike. */
    int divisor;

    int filterNumber;

    /** 0 for a running result. */
    long windowS;

    private final Map<String, List<CardPayment>> taken = new LinkedHashMap<>();
    private final List<CardPayment> passed = new ArrayList<>();

    /** The end of the last window that has been closed. */
    private long closedS;

    RuleModel(int id, int divisor, long windowS, List<String> calls, long nowS) {
        this.id = id;
        this.view = "rule" + id;
        this.divisor = divisor;
        this.filterNumber = id;
        this.windowS = windowS;
        this.closedS = windowS == 0 ? 0 : nowS - nowS % windowS;
        calls.forEach(call -> taken.put(call, new ArrayList<>()));
    }

    List<String> calls() {
        return List.copyOf(taken.keySet());
    }

    String sql(String input) {
        return "CREATE VIEW " + view + " AS SELECT " + id + " AS rule, card, concat('is'"
                + calls().stream()
                        .map(call -> ", ' ', coalesce(" + call + ", 0)")
                        .collect(Collectors.joining())
                + ") AS result FROM " + input + " WHERE amount % " + divisor + " <> 0 AND amount <> -" + filterNumber
                + " GROUP BY card"
                + (windowS == 0 ? "" : ", TumblingWindow('" + windowS + "s')") + "; ";
    }

    /** The results that a row causes. */
    List<String> take(CardPayment payment) {
        if (accepts(payment)) {
            passed.add(payment);
            taken.values().forEach(rows -> rows.add(payment));
        }
        if (windowS > 0) {
            return closeUpTo(payment.second());
        }
        return accepts(payment) ? List.of(result(payment.card(), row -> true)) : List.of();
    }

    /** The results of the windows that end after the last closed one, and by this time. */
    List<String> closeUpTo(long nowS) {
        List<String> results = new ArrayList<>();
        for (long end = windowS == 0 ? Long.MAX_VALUE : closedS - closedS % windowS + windowS;
                end <= nowS;
                end += windowS) {
            Predicate<CardPayment> inWindow = within(end - windowS, end);
            passed.stream()
                    .filter(inWindow)
                    .map(CardPayment::card)
                    .distinct()
                    .forEach(card -> results.add(result(card, inWindow)));
            closedS = end;
        }
        return results;
    }

    void rebuild(List<CardPayment> journal) {
        passed.clear();
        journal.stream().filter(this::accepts).forEach(passed::add);
        taken.replaceAll((call, rows) -> new ArrayList<>(passed));
    }

    void remove(String call) {
        taken.remove(call);
    }

    /** It is computed from the journal, and the others stay as they are. A window gains no group by it. */
    void add(String call, List<CardPayment> journal) {
        Predicate<CardPayment> isOpen = windowS == 0 ? row -> true : within(closedS, Long.MAX_VALUE);
        Set<String> cards =
                passed.stream().filter(isOpen).map(CardPayment::card).collect(Collectors.toSet());
        taken.put(
                call,
                journal.stream()
                        .filter(row -> accepts(row) && (windowS == 0 || cards.contains(row.card())))
                        .collect(Collectors.toCollection(ArrayList::new)));
    }

    private boolean accepts(CardPayment payment) {
        return payment.amount() % divisor != 0;
    }

    private static Predicate<CardPayment> within(long fromS, long toS) {
        return row -> row.second() >= fromS && row.second() < toS;
    }

    private String result(String card, Predicate<CardPayment> counts) {
        StringBuilder result = new StringBuilder(id + "," + card + ",is");
        taken.forEach((call, rows) -> {
            LongStream amounts = rows.stream()
                    .filter(row -> row.card().equals(card))
                    .filter(counts)
                    .mapToLong(CardPayment::amount);
            result.append(' ')
                    .append(
                            switch (call) {
                                case "count(*)" -> amounts.count();
                                case "sum(amount)" -> amounts.sum();
                                case "min(amount)" -> amounts.min().orElse(0);
                                case "max(amount)" -> amounts.max().orElse(0);
                                default -> amounts.distinct().count();
                            });
        });
        return result.toString();
    }
}
