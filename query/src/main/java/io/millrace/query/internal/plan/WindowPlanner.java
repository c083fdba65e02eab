package io.millrace.query.internal.plan;

import io.millrace.engine.internal.fluent.GraphKeyedStream;
import io.millrace.engine.internal.fluent.GraphStream;
import io.millrace.engine.internal.fluent.GraphWindow;
import io.millrace.operators.Window;
import io.millrace.operators.internal.descriptor.TriggeredWindow;
import io.millrace.query.internal.bind.Operation;
import io.millrace.query.internal.bind.Term;
import io.millrace.query.internal.codegen.Programs;
import io.millrace.query.internal.codegen.TermLayout;
import io.millrace.query.internal.relation.AnalyticPlanner;
import io.millrace.query.internal.relation.FillPlanner;
import io.millrace.query.internal.relation.GeneratedNames;
import io.millrace.query.internal.relation.GroupLayout;
import io.millrace.query.internal.relation.SelectStream;
import io.millrace.query.internal.relation.TermWalker;
import io.millrace.query.internal.script.QueryOptions;
import io.millrace.query.internal.script.WindowClause;
import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.Select;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.Schema;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Adds the step of one SELECT's window.
 *
 * @param window null for a global one
 * @param shiftNs how much later than the rows' time the column is that it goes by
 */
record WindowPlanner(
        Select select, SelectStream rows, @Nullable WindowClause window, long shiftNs, Set<Term> keys) {
    /** Adds the step that keeps all that the results need of each key and window. {@code trigger} is a global window's condition. */
    void aggregate(List<Term> results, @Nullable Term trigger) {
        AnalyticPlanner.supply(
                rows,
                Stream.concat(keys.stream(), TermWalker.argumentsOf(SelectPlanner.aggregates(results)).stream())
                        .toList());
        List<Term> kept = TermWalker.outermost(
                results,
                keys::contains,
                term -> term.operation() instanceof Operation.Aggregation
                        || term.operation() instanceof Operation.Input
                        || (rows.has(term)
                                && (term.operation() instanceof Operation.Unnest
                                        || term.operation() instanceof Operation.Rules
                                        || !term.uses(Term.Source.SUPPLIED))));
        GroupLayout layout = new GroupLayout(rows, keys, kept, List.of());
        Schema output = layout.grouping().output();
        Map<Term, Integer> given = layout.positions(
                output, Stream.concat(keys.stream(), kept.stream()).toList());
        Stream.of(Window.START, Window.END)
                .forEach(name -> given.put(
                        rows.terms().window().of(name), output.field(name).index()));
        TableWindows.goBy(rows, shiftNs);
        GraphKeyedStream keyed =
                rows.stream().keyBy().partitions(rows.planner().tuning().partitions());
        boolean ofTime = window != null && window.ofTime();
        Window kind = window != null ? window.window() : global(Objects.requireNonNull(trigger), output, given);
        GraphWindow step = ofTime
                ? keyed.window(kind)
                        .allowedLateness(rows.options()
                                .length(QueryOptions.Key.ALLOWEDLATENESS)
                                .orElse(Duration.ZERO))
                : rows.expiring(keyed).window(kind);

        GraphStream next = ValidationException.at(span(), () -> step.aggregate(layout.grouping()));
        if (ofTime) {
            rows.planner().lateRows().add(next, 0, rows.ownFields(), span());
            rows.noteTimeWindows();
        }
        rows.replace(next, given);
        if (window != null) {
            rows.widen(TableWindows.withoutOverhang(rows.stream(), window, Window.END), List.of());
        }
        Expr fill = select.tail().fill();
        if (fill != null) {
            new FillPlanner(rows, fill)
                    .add(
                            FillPlanner.gridOf(window, rows, fill),
                            layout.grouping().keys(),
                            kept);
        }
        rows.willNeed(
                Stream.concat(results.stream(), Stream.of(rows.terms().window().of(Window.END)))
                        .toList());
    }

    private Window global(Term trigger, Schema output, Map<Term, Integer> given) {
        Span span = Objects.requireNonNull(select.grouping().trigger()).span();
        for (Term term : TermWalker.outermost(
                List.of(trigger), given::containsKey, each -> each.operation() instanceof Operation.Supplied)) {
            throw new ValidationException(
                    term.span(),
                    "a trigger sees only its window's result: compute "
                            + term.span().brief() + " inside an aggregate");
        }
        TermLayout layout = TermLayout.of(output, given, rows.terms().zone());
        return new TriggeredWindow(
                Long.MAX_VALUE, null, Programs.predicate(trigger, layout), GeneratedNames.detail(span.text()));
    }

    private Span span() {
        Expr written = select.grouping().window() == null
                ? select.grouping().trigger()
                : select.grouping().window();
        return written == null ? select.source().span() : written.span();
    }
}
