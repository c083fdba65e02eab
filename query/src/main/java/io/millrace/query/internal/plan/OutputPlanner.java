package io.millrace.query.internal.plan;

import io.millrace.query.internal.bind.Casting;
import io.millrace.query.internal.bind.Operand;
import io.millrace.query.internal.bind.Scope;
import io.millrace.query.internal.bind.Term;
import io.millrace.query.internal.relation.Relation;
import io.millrace.query.internal.relation.SelectStream;
import io.millrace.query.internal.relation.UnionPlanner;
import io.millrace.query.internal.script.OutputDeclaration;
import io.millrace.query.internal.syntax.Identifier;
import io.millrace.query.internal.syntax.Script;
import io.millrace.query.internal.syntax.Select;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.TypeName;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import io.millrace.row.internal.RowText;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Plans the statements that feed one output. Their columns go by position, and are cast to the output's declared types. */
final class OutputPlanner {
    private static final Set<FieldType.Kind> NUMBERS =
            Set.of(FieldType.Kind.BIGINT, FieldType.Kind.DECIMAL, FieldType.Kind.DOUBLE);

    private OutputPlanner() {}

    /** {@code endsJob} says whether nothing else needs the inputs, so that a LIMIT may end them. */
    static Relation plan(ScriptPlanner planner, OutputDeclaration output, boolean endsJob) {
        List<Script.Insert> inserts = output.inserts();
        List<Relation> parts = inserts.stream()
                .map(insert ->
                        fitted(planner, output, insert, planner.union(insert.query(), endsJob && inserts.size() == 1)))
                .toList();
        return parts.size() == 1
                ? parts.get(0)
                : UnionPlanner.of(
                        planner,
                        inserts.stream().map(OutputPlanner::firstSelect).toList(),
                        parts);
    }

    private static Select firstSelect(Script.Insert insert) {
        return insert.query().branches().get(0);
    }

    private static Relation fitted(
            ScriptPlanner planner, OutputDeclaration output, Script.Insert insert, Relation given) {
        Schema declared = output.columns();
        if (declared == null && insert.columns().isEmpty()) {
            return given;
        }
        Span span = firstSelect(insert).span();
        SelectStream rows =
                SelectStream.of(planner, given, null, planner.script().optionsOf(firstSelect(insert)), span);
        List<Term> values = UnionPlanner.columns(given, rows.terms(), span);
        List<String> names = namesOf(output, insert);
        if (names.size() != values.size()) {
            throw new ValidationException(
                    span,
                    Span.quote(output.name()) + " takes " + names.size() + " columns here, and the SELECT gives "
                            + values.size() + ": give one for each of "
                            + RowText.shorten(String.join(", ", names), 200));
        }
        Schema.Builder named = Schema.builder();
        IntStream.range(0, names.size())
                .forEach(i -> named.field(names.get(i), values.get(i).type()));
        Schema schema = declared == null ? named.build() : keepingMasks(declared, named.build());
        Casting casting =
                new Casting(rows.terms(), rows.binder(Scope.Place.FROM).conversions());
        List<Term> columns = new ArrayList<>();
        for (Field field : schema.fields()) {
            int at = names.indexOf(field.name());
            columns.add(
                    at < 0
                            ? rows.terms().constant(null, field.type(), span)
                            : cast(
                                    casting,
                                    values.get(at),
                                    field,
                                    output.dates().contains(field.name()),
                                    span));
        }
        return new Relation(
                rows.select("the columns of " + output.name(), columns, schema),
                List.of(),
                given.kind(),
                given.declared(),
                Set.of());
    }

    /** A STRING column takes tokens, and is then masked for whatever reads it next. */
    private static Schema keepingMasks(Schema declared, Schema given) {
        Schema.Builder schema = Schema.builder();
        for (Field column : declared.fields()) {
            schema.field(
                    column.name(),
                    given.fields().stream()
                            .filter(field -> field.name().equals(column.name())
                                    && field.type().holdsTokens()
                                    && field.type().kind() == column.type().kind())
                            .map(Field::type)
                            .findFirst()
                            .orElse(column.type()));
        }
        return schema.build();
    }

    /** A row that fails is reported by its column's name, and a refusal at the SELECT. */
    private static Term cast(Casting casting, Term value, Field column, boolean isDate, Span select) {
        // CAST gives a time's nanoseconds, but here a number in its place is far more likely a column out of order.
        if (value.type().equals(FieldType.TIMESTAMP)
                && NUMBERS.contains(column.type().kind())) {
            throw misfit(value, column, select);
        }
        Span name = Span.whole(column.name());
        try {
            return casting.apply(new Operand(value, name), new TypeName(column.type(), isDate), false, name);
        } catch (ValidationException refused) {
            throw misfit(value, column, select);
        }
    }

    private static ValidationException misfit(Term value, Field column, Span select) {
        return new ValidationException(
                select,
                "the column " + Span.quote(column.name()) + " is " + column.type() + ", and can't take the "
                        + value.type()
                        + " at its position: give the SELECT's columns in the output's order, or convert this one");
    }

    /** The names of the columns that the statement fills, as the output spells them. */
    private static List<String> namesOf(OutputDeclaration output, Script.Insert insert) {
        Schema declared = output.columns();
        if (declared == null) {
            return insert.columns().stream().map(Identifier::text).toList();
        }
        List<String> all = declared.fields().stream().map(Field::name).toList();
        return insert.columns().isEmpty()
                ? all
                : insert.columns().stream()
                        .map(column -> declared.find(column.text())
                                .orElseThrow(() -> Scope.noField(column, all))
                                .name())
                        .toList();
    }
}
