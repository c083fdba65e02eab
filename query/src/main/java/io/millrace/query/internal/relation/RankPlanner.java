package io.millrace.query.internal.relation;

import io.millrace.engine.internal.fluent.GraphKeyedStream;
import io.millrace.engine.internal.fluent.GraphStream;
import io.millrace.query.internal.bind.Binder;
import io.millrace.query.internal.bind.Operation;
import io.millrace.query.internal.bind.Scope;
import io.millrace.query.internal.bind.Term;
import io.millrace.query.internal.function.RowNumbers;
import io.millrace.query.internal.script.QueryOptions;
import io.millrace.query.internal.script.RankReaders;
import io.millrace.query.internal.step.Ranking;
import io.millrace.query.internal.step.RowOrder;
import io.millrace.query.internal.step.RunningTop1;
import io.millrace.query.internal.step.RunningTopN;
import io.millrace.query.internal.step.WindowTopN;
import io.millrace.query.internal.syntax.Select;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.Schema;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Adds the step of a {@code row_number} that ranks its rows: a top-N within a window, or a running one. */
public final class RankPlanner {
    private RankPlanner() {}

    /**
     * Notes how many ranks are wanted of each {@code row_number} that has to rank, and returns whether there is one. The select list then has to be bound again.
     *
     * <p>In ascending order a count of the rows gives the same, as long as they come in that order, and its results are final. So it is
     * kept where the order is the stream's time, and where updates can't be had.
     */
    public static boolean noteBounds(
            Select select,
            SelectStream rows,
            Relation.Kind kind,
            SelectList list,
            boolean windowed,
            Function<Scope.Place, Binder> binders) {

        RankReaders readers = rows.planner().rankReaders();
        List<String> names = Stream.concat(rows.fields().names().stream(), list.aliases().keySet().stream())
                .toList();
        boolean hasAny = false;
        boolean isTable = kind != Relation.Kind.STREAM;
        for (RankReaders.Bound bound : readers.boundsIn(select, names, isTable)) {
            Term term = RowNumbers.rankOf(binders.apply(bound.place()).call(bound.call()));
            if (term == null) {
                continue;
            }
            Operation.Rank rank = (Operation.Rank) term.operation();
            boolean isOverResults = !windowed
                    && (rows.stream().hasResults()
                            || term.uses(Term.Source.AGGREGATE)
                            || list.values().stream().anyMatch(value -> value.uses(Term.Source.AGGREGATE)));
            if (rank.needsSorting()
                    || (!rank.followsTime()
                            && !isOverResults
                            && bound.rank() <= RunningTopN.MAX_LIMIT
                            && readers.takeUpdatesOf(select, isTable))) {
                rows.terms().noteRankBound(term, bound.rank());
                hasAny = true;
            }
        }
        return hasAny;
    }

    /** Adds a rank to the rows. {@code isLast} is whether no further function has to see the rows that it leaves out. */
    public static void add(SelectStream rows, Term term, boolean isLast) {
        Operation.Rank rank = (Operation.Rank) term.operation();
        Long bound = isLast ? rows.terms().rankBound(term) : null;
        int limit = bound == null ? Ranking.ALL : (int) Math.max(1, Math.min(bound, Ranking.ALL));
        check(rows, term, limit, isLast);
        List<Term> values = rank.order().stream()
                .map(key -> rows.terms().asKey(key.value()))
                .toList();
        rows.addFields(values);
        GraphKeyedStream partitions = rows.keyBy(rank.keys());
        Schema input = partitions.schema();
        List<RowOrder.Key> order = IntStream.range(0, values.size())
                .mapToObj(i -> new RowOrder.Key(
                        Objects.requireNonNull(rows.layout().find(values.get(i))),
                        rank.order().get(i).descending(),
                        rank.order().get(i).nullsFirst()))
                .toList();
        Ranking ranking =
                new Ranking(input, GeneratedNames.widened(input, List.of(term)), order, rank.latestFirst(), limit);
        GraphStream next = rank.isInWindow()
                ? WindowTopN.after(partitions, ranking)
                : limit == 1
                        ? RunningTop1.after(rows.expiring(partitions), ranking)
                        : RunningTopN.after(rows.expiring(partitions), ranking);
        if (rank.isInWindow()) {
            rows.planner().lateRows().add(next, 0, rows.ownFields(), term.span());
        }
        rows.widen(next, List.of(term));
    }

    private static void check(SelectStream rows, Term term, int limit, boolean isLast) {
        if (rows.stream().hasResults()) {
            throw ValidationException.unsupported(
                    term.span(),
                    "row_number over running results",
                    "a result that changes would keep its old rank; rank a window's results, or use the aggregate top_n");
        }
        if (((Operation.Rank) term.operation()).isInWindow()) {
            if (rows.options().positive(QueryOptions.Key.ALLOWEDLATENESS).isPresent()) {
                throw new ValidationException(
                        term.span(),
                        "a window's ranks are final, so no late row can change them: replace ALLOWEDLATENESS with MAXOUTOFORDERNESS");
            }
            return;
        }
        if (!isLast && rows.terms().rankBound(term) != null) {
            throw ValidationException.unsupported(
                    term.span(),
                    "a running top-N beside another row_number that ranks, or under a function with OVER,",
                    "give each a SELECT of its own, or add a window's bounds to PARTITION BY");
        }
        if (limit == Ranking.ALL) {
            throw ValidationException.unsupported(
                    term.span(),
                    "DESC in a row_number with no bound",
                    "any later row could change every number; keep the first rows with QUALIFY or an outer WHERE, as in rn <= 10 or for a joined table t.rn <= 10, or add a window's bounds to PARTITION BY");
        }
        if (limit > RunningTopN.MAX_LIMIT) {
            throw new ValidationException(
                    term.span(),
                    "this keeps " + limit
                            + " rows for each key, and with no window one row can move them all: keep at most "
                            + RunningTopN.MAX_LIMIT + ", or add a window's bounds to PARTITION BY");
        }
    }
}
