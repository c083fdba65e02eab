package io.millrace.query.internal.plan;

import io.millrace.query.internal.bind.Binder;
import io.millrace.query.internal.bind.Functions;
import io.millrace.query.internal.bind.Operation;
import io.millrace.query.internal.bind.Scope;
import io.millrace.query.internal.bind.Scope.Place;
import io.millrace.query.internal.bind.Term;
import io.millrace.query.internal.bind.Terms;
import io.millrace.query.internal.codegen.Layout;
import io.millrace.query.internal.codegen.Programs;
import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.Refusal;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.Statement;
import io.millrace.query.internal.syntax.Word;
import io.millrace.row.Field;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.RowText;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Binds one statement's clauses to one schema, and lays out their steps. */
final class QueryPlanner {
    /** An alias or a star multiplies what the parser counted, so the total has a limit of its own. */
    private static final int MAX_TERMS = 100_000;

    private static final int MAX_DETAIL_CHARS = 2000;

    private final Statement statement;
    private final @Nullable WindowClause window;
    private final Functions functions;
    private final Schema input;
    private final Terms terms = new Terms(ZoneOffset.UTC);
    private final Map<String, Term> columns = new LinkedHashMap<>();
    private final Map<String, Term> aliases = new LinkedHashMap<>();
    private final Set<Term> keys = new LinkedHashSet<>();
    private long termCount;

    QueryPlanner(Statement statement, @Nullable WindowClause window, Functions functions, Schema input) {
        this.statement = statement;
        this.window = window;
        this.functions = functions;
        this.input = input;
    }

    QueryPlan plan() {
        statement.items().forEach(this::addColumns);
        List<Term> values = List.copyOf(columns.values());
        List<QueryPlan.Step> steps = new ArrayList<>();
        Expr where = statement.where();
        if (where != null) {
            steps.add(new QueryPlan.Filter(
                    "where",
                    detail("WHERE", where.span()),
                    Programs.predicate(condition(where, Place.WHERE), Layout.of(input, ZoneOffset.UTC))));
        }
        Schema source = input;
        Map<Term, Column> given = Map.of();
        if (window != null) {
            window.keys().forEach(key -> keys.add(key(key, values)));
            Expr having = statement.having();
            List<Term> wanted = new ArrayList<>(values);
            if (having != null) {
                wanted.add(condition(having, Place.HAVING));
            }
            GroupLayout layout = new GroupLayout(input, keys, wanted, window.span());
            source = layout.result();
            given = layout.given();
            steps.add(new QueryPlan.Aggregate(window.window(), layout.grouping()));
            if (having != null) {
                steps.add(new QueryPlan.Filter(
                        "having",
                        detail("HAVING", having.span()),
                        Programs.predicate(wanted.get(values.size()), laid(source, given))));
            }
        }
        Schema.Builder builder = Schema.builder();
        columns.forEach((name, term) -> builder.field(name, term.type()));
        Schema output = builder.build();
        if (!output.equals(source) || !keepsOrder(values, given)) {
            List<Statement.Item> items = statement.items();
            Span list = items.get(0).span().through(items.get(items.size() - 1).span());
            steps.add(new QueryPlan.Select(
                    detail("SELECT", list), output, Programs.mapper(values, output, laid(source, given))));
        }
        return new QueryPlan(List.copyOf(steps));
    }

    private void addColumns(Statement.Item item) {
        if (item instanceof Statement.Selected selected) {
            Term term = binder(window == null ? Place.PLAIN_SELECT : Place.WINDOWED_SELECT)
                    .value(selected.expression());
            addColumn(selected.name(), term);
            if (selected.aliased()) {
                aliases.put(selected.name().text(), term);
            }
        } else {
            for (Field field : input.fields()) {
                addColumn(new Word(field.name(), item.span()), terms.input(field, item.span()));
            }
        }
    }

    private void addColumn(Word name, Term term) {
        if (columns.put(name.text(), counted(term, name.span())) != null) {
            throw new Refusal(name.span(), "two columns are named " + name.quoted() + ": rename one with AS");
        }
        if (columns.size() > Schema.MAX_FIELDS) {
            throw new Refusal(name.span(), "the query has more than " + Schema.MAX_FIELDS + " columns: select fewer");
        }
    }

    private Term key(Expr key, List<Term> values) {
        Term term = key instanceof Expr.Literal literal && literal.kind() == Expr.LiteralKind.NUMBER
                ? columnAt(literal, values)
                : binder(Place.GROUP_BY).value(key);
        if (key instanceof Expr.Literal literal && literal.kind() != Expr.LiteralKind.NUMBER) {
            throw new Refusal(
                    key.span(),
                    key.span().brief()
                            + " is a constant, which groups nothing: write a field's name bare or in `backticks`");
        }
        if (term.uses(Term.Source.AGGREGATE) || term.uses(Term.Source.WINDOW)) {
            throw new Refusal(
                    key.span(),
                    key.span().brief() + " is a result of the window, so it can't be a key: remove it from GROUP BY");
        }
        return counted(term, key.span());
    }

    private static Term columnAt(Expr.Literal position, List<Term> values) {
        int number = position.text().matches("\\d{1,9}") ? Integer.parseInt(position.text()) : 0;
        if (number < 1 || number > values.size()) {
            throw new Refusal(
                    position.span(),
                    "there is no column " + position.span().brief()
                            + " to group by: give a name, or a position from 1 to " + values.size());
        }
        return values.get(number - 1);
    }

    private Term condition(Expr expression, Place place) {
        return counted(binder(place).condition(expression, place.name()), expression.span());
    }

    private Binder binder(Place place) {
        return new Binder(terms, functions, new Scope(place, input, aliases, keys));
    }

    private Term counted(Term term, Span span) {
        termCount += term.size();
        if (termCount > MAX_TERMS) {
            throw new Refusal(
                    span,
                    "with its aliases written out, the query has more than " + MAX_TERMS + " operations: split it");
        }
        return term;
    }

    /** Whether each value is the field at its own position. */
    private static boolean keepsOrder(List<Term> values, Map<Term, Column> given) {
        for (int i = 0; i < values.size(); i++) {
            Field field = given.get(values.get(i));
            if (field == null && values.get(i).operation() instanceof Operation.Input read) {
                field = read.field();
            }
            if (field == null || field.index() != i) {
                return false;
            }
        }
        return true;
    }

    private static String detail(String clause, Span span) {
        return clause + " " + Span.printable(RowText.shorten(span.text(), MAX_DETAIL_CHARS));
    }

    private static Layout laid(Schema schema, Map<Term, Column> given) {
        Map<Term, Integer> at = new HashMap<>();
        given.forEach((term, column) -> at.put(term, column.index()));
        return new Layout(schema, at, null, ZoneOffset.UTC);
    }
}
