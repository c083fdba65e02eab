package io.millrace.query.internal.relation;

import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.graph.Transactions;
import io.millrace.operators.internal.spec.FilterSpec;
import io.millrace.operators.internal.spec.ProcessSpec;
import io.millrace.query.internal.bind.Guards;
import io.millrace.query.internal.bind.Operation;
import io.millrace.query.internal.bind.Term;
import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.Identifier;
import io.millrace.query.internal.syntax.Select;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.FieldType;
import io.millrace.row.internal.Suggestions;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Adds a SELECT's COMMIT clauses, after all that keeps state for a row and before any filter on its results. */
public final class CommitPlanner {
    private final List<Select.Commit> clauses;
    private final List<Term> conditions;
    private final SelectStream rows;
    private boolean isAdded;

    /** {@code binder} binds a clause's condition. */
    public CommitPlanner(Select select, SelectStream rows, Function<Expr, Term> binder) {
        this.clauses = select.tail().commits();
        this.conditions =
                clauses.stream().map(Select.Commit::condition).map(binder).toList();
        this.rows = rows;
    }

    public List<Term> conditions() {
        return conditions;
    }

    /** Refuses what can't be decided row by row, and names that guard nothing. {@code results} is all that the SELECT computes. */
    public void check(SelectList list, List<Term> results, boolean hasWindow) {
        for (int i = 0; i < clauses.size(); i++) {
            if (hasWindow) {
                throw new ValidationException(
                        clauses.get(i).span(),
                        "COMMIT decides each row as it comes, and a window answers later: use an aggregate with OVER and a RANGE, or GROUP BY with no window");
            }
            for (Identifier column : clauses.get(i).columns()) {
                checkColumn(i, column, list, results);
            }
        }
    }

    /** It does nothing the second time. */
    public void add(List<Term> results) {
        if (isAdded || clauses.isEmpty()) {
            return;
        }
        isAdded = true;
        AnalyticPlanner.supply(
                rows,
                Stream.concat(conditions.stream(), keptIn(results).stream()).toList());
        for (int i = 0; i < clauses.size(); i++) {
            Select.Commit clause = clauses.get(i);
            int number = i;
            List<Node> steps = rows.keptBySteps().entrySet().stream()
                    .filter(step -> clause.columns().isEmpty()
                            || rows.terms().guards().of(step.getValue().get(0)).contains(number))
                    .map(Map.Entry::getKey)
                    .toList();
            if (steps.isEmpty()) {
                throw new ValidationException(
                        clause.span(),
                        "this SELECT keeps nothing of a row, so COMMIT has nothing to guard: put it in the SELECT that has the aggregate, or use WHERE");
            }
            requireEveryRow(clause, steps);
            ValidationException.at(clause.span(), () -> {
                rows.commit(clause.span(), conditions.get(number), steps);
                return rows;
            });
        }
    }

    /** A row that never reaches the clause is never kept, so a {@code lag} in WHERE would stay at its first value. */
    private void requireEveryRow(Select.Commit clause, List<Node> steps) {
        if (Transactions.before(rows.stream().node()).stream()
                .filter(link -> steps.contains(link.step()))
                .flatMap(link -> link.between().stream())
                .map(StepWork::specOf)
                // Of a SELECT's keyed functions, only the one that reads the clock passes every row.
                .anyMatch(
                        spec -> spec instanceof FilterSpec || (spec instanceof ProcessSpec own && !own.usesClock()))) {
            throw new ValidationException(
                    clause.span(),
                    "WHERE, GROUP BY or a top-N leaves rows out here after a function that COMMIT guards has seen them, and those could not be decided:"
                            + " give that filter and COMMIT a SELECT each, or name only the later aggregates, as in COMMIT total WHEN");
        }
    }

    private void checkColumn(int clause, Identifier column, SelectList list, List<Term> results) {
        Term value = list.aliases().entrySet().stream()
                .filter(alias -> alias.getKey().equalsIgnoreCase(column.text()))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElseThrow(() -> new ValidationException(
                        column.span(),
                        "COMMIT takes the names that AS gives, and none is " + column.quoted() + ". "
                                + Suggestions.hint(
                                        column.text(),
                                        List.copyOf(list.aliases().keySet()),
                                        "names")));
        List<Term> guarded = keptIn(List.of(value)).stream()
                .filter(term -> rows.terms().guards().of(term).contains(clause))
                .toList();
        if (guarded.isEmpty()) {
            throw new ValidationException(
                    column.span(),
                    column.quoted()
                            + " has no aggregate or analytic function of its own to guard: name the column that has it");
        }
        for (Term other : keptIn(results)) {
            // A check of order is a BOOLEAN that every function with that ORDER BY has.
            if (!list.aliases().containsValue(other)
                    && other.kind() != FieldType.Kind.BOOLEAN
                    && rows.terms().guards().of(other).isEmpty()
                    && guarded.stream()
                            .anyMatch(term -> term.operation().equals(other.operation())
                                    && term.arguments().equals(other.arguments()))) {
                throw new ValidationException(
                        other.span(),
                        other.span().brief() + " is also in " + column.quoted()
                                + ", which COMMIT guards: for that value write " + column.text()
                                + ", and to count every row, select this one under a name of its own");
            }
        }
    }

    /** The functions over several rows in these terms, inner ones too. */
    private static List<Term> keptIn(List<Term> terms) {
        List<Term> outer = TermWalker.outermost(
                terms,
                term -> false,
                term -> Guards.keepsState(term.operation()) || term.operation() instanceof Operation.Rank);
        return outer.isEmpty()
                ? outer
                : Stream.concat(outer.stream(), keptIn(TermWalker.argumentsOf(outer)).stream())
                        .distinct()
                        .toList();
    }
}
