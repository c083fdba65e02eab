package io.millrace.query.internal.relation;

import io.millrace.query.internal.bind.Binder;
import io.millrace.query.internal.bind.FieldScope;
import io.millrace.query.internal.bind.Scope;
import io.millrace.query.internal.bind.Term;
import io.millrace.query.internal.bind.Terms;
import io.millrace.query.internal.function.AnalyticFunctions;
import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.Identifier;
import io.millrace.query.internal.syntax.Select;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.Schema;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A SELECT's columns, bound. */
public final class SelectList {
    private final Map<String, Term> columns = new LinkedHashMap<>();
    private final Map<String, Term> aliases = new LinkedHashMap<>();
    private final List<Term> changes = new ArrayList<>();
    private final boolean isRenamed;
    private boolean onlyChanges = true;

    public SelectList(Select select, SelectStream rows, Set<Term> keys, boolean windowed) {
        this.isRenamed = rows.planner().script().isRenamed(select);
        Binder binder = rows.binder(new Scope(Scope.Place.SELECT, rows.fields(), aliases, keys, windowed));
        if (!select.tail().commits().isEmpty()) {
            rows.terms().guards().noteCommit();
        }
        long operations = 0;
        for (Select.Item item : select.items()) {
            for (Term term : rows.terms().guards().within(clausesNaming(item, select), () -> add(item, binder))) {
                operations += term.size();
            }
            Terms.checkSize(operations, item.span());
        }
    }

    public List<Term> values() {
        return List.copyOf(columns.values());
    }

    public Map<String, Term> aliases() {
        return aliases;
    }

    /** If the list has only {@code changed_col} columns, the terms for whether each has changed; else empty. */
    public List<Term> changes() {
        return onlyChanges ? changes : List.of();
    }

    public Schema schema() {
        Schema.Builder builder = Schema.builder();
        columns.forEach((name, term) -> builder.field(name, term.type()));
        return builder.build();
    }

    /** An entry of GROUP BY or ORDER BY, where a number is a column's position. */
    public Term entry(Expr expression, Binder binder, String verb) {
        if (!(expression instanceof Expr.Literal literal)) {
            return binder.value(expression);
        }
        if (literal.kind() != Expr.LiteralKind.NUMBER) {
            binder.value(expression);
            throw new ValidationException(
                    literal.span(),
                    literal.span().brief() + " is a constant, which " + verb
                            + "s nothing: write a field's name bare or in `backticks`");
        }
        int number = literal.text().matches("\\d{1,9}") ? Integer.parseInt(literal.text()) : 0;
        if (number < 1 || number > columns.size()) {
            throw new ValidationException(
                    literal.span(),
                    "there is no column " + literal.span().brief() + " to " + verb
                            + " by: give a name, or a position from 1 to " + columns.size());
        }
        return values().get(number - 1);
    }

    /** The numbers of the COMMIT clauses that name an item. */
    private static Set<Integer> clausesNaming(Select.Item item, Select select) {
        Identifier alias = item.alias();
        List<Select.Commit> commits = select.tail().commits();
        return IntStream.range(0, commits.size())
                .filter(i -> alias != null
                        && commits.get(i).columns().stream()
                                .anyMatch(column -> column.text().equalsIgnoreCase(alias.text())))
                .boxed()
                .collect(Collectors.toSet());
    }

    private List<Term> add(Select.Item item, Binder binder) {
        Expr expression = item.expression();
        Identifier alias = item.alias();
        String function = expression instanceof Expr.Call call && binder.isAnalytic(call)
                ? call.name().lowerCase()
                : "";
        if (function.equals("changed_col") || (function.equals("changed_cols") && alias == null)) {
            List<AnalyticFunctions.Change> all = AnalyticFunctions.changes(binder.call((Expr.Call) expression));
            for (AnalyticFunctions.Change change : all) {
                put(item, function.equals("changed_col") ? item.span().text() : change.name(), change.value());
                changes.add(change.changed());
            }
            return all.stream().map(AnalyticFunctions.Change::value).toList();
        }
        onlyChanges = false;
        FieldScope fields = binder.scope().fields();
        if (expression instanceof Expr.Star star) {
            return fields.all(star.qualifier()).stream()
                    .map(field -> put(
                            item, name(field, field.name(), fields), fields.term(field, binder.terms(), star.span())))
                    .toList();
        }
        Term term = binder.value(expression);
        String name = alias == null ? binder.columnName(expression) : alias.text();
        Scope.Resolved field =
                expression instanceof Expr.Name reference ? binder.scope().resolve(reference, binder.terms()) : null;
        return List.of(put(
                item,
                field == null || field.field() == null || !field.keys().isEmpty()
                        ? name
                        : name(field.field(), name, fields),
                term));
    }

    /** In a join, a field whose name an earlier column has is prefixed with its source's name. */
    private String name(FieldScope.Found field, String wanted, FieldScope fields) {
        return columns.containsKey(wanted) && fields.origins().size() > 1 ? field.longName() : wanted;
    }

    private Term put(Select.Item item, String otherwise, Term term) {
        String free = isRenamed && columns.containsKey(otherwise) ? otherwise + " #" + (columns.size() + 1) : otherwise;
        Identifier name = item.alias() == null ? new Identifier(free, item.span()) : item.alias();
        if (columns.put(name.text(), term) != null) {
            throw new ValidationException(
                    name.span(), "two columns are named " + name.quoted() + ": rename one with AS");
        }
        if (columns.size() > Schema.MAX_FIELDS) {
            throw new ValidationException(
                    name.span(), "the query has more than " + Schema.MAX_FIELDS + " columns: select fewer");
        }
        if (item.alias() != null) {
            aliases.put(name.text(), term);
        }
        return term;
    }
}
