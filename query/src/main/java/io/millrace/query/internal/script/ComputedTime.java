package io.millrace.query.internal.script;

import io.millrace.engine.internal.time.TimeSpec;
import io.millrace.query.internal.bind.Conversions;
import io.millrace.query.internal.bind.Operand;
import io.millrace.query.internal.bind.Operation;
import io.millrace.query.internal.bind.Term;
import io.millrace.query.internal.bind.Terms;
import io.millrace.query.internal.runtime.CallSite;
import io.millrace.query.internal.runtime.time.DateFormats;
import io.millrace.query.internal.runtime.time.DayTimes;
import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.Identifier;
import io.millrace.query.internal.syntax.Select;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * An input's event time, where an expression gives it. Immutable.
 *
 * @param term a TIMESTAMP, from the input's own fields and perhaps from the elements of their arrays
 * @param text the definitions that it rests on, as they are written
 * @param name the TIMESTAMP option
 * @param definers the SELECTs that define the name; none for a computed column
 */
public record ComputedTime(Term term, String text, Identifier name, List<Select> definers) {
    /**
     * Empty where the time is a field. A field comes before an alias of its name, as in {@code date_trunc('day', ts) AS ts}, unless it is a number
     * with no unit or the alias makes a time out of its parts.
     */
    public static Optional<ComputedTime> of(CheckedScript script, InputDeclaration read, Schema schema) {
        if (!read.mayComputeTime()) {
            return Optional.empty();
        }
        Identifier name = Objects.requireNonNull(read.options().timeField());
        Optional<Field> field = read.timeColumn().isPresent() || read.impliesAlias()
                ? Optional.empty()
                : TimeSpec.rootOf(name.text(), schema);
        if (field.isEmpty()) {
            return Optional.of(bind(script, read, schema, name));
        }
        boolean lacksUnit = read.options().unit().isEmpty()
                && Set.of(FieldType.Kind.BIGINT, FieldType.Kind.DOUBLE, FieldType.Kind.DECIMAL)
                        .contains(field.get().type().kind());
        try {
            return Optional.of(bind(script, read, schema, name)).filter(time -> lacksUnit || time.isAssembled());
        } catch (ValidationException noTime) {
            // The alias is some other value. If it is wrong as that too, its SELECT says so.
            return Optional.empty();
        }
    }

    /** The time's name as an expression: a column, and the keys that lead into it. */
    public Expr.Name reference() {
        return referenceTo(name);
    }

    private static Expr.Name referenceTo(Identifier name) {
        return new Expr.Name(
                Arrays.stream(name.text().split("\\.", -1))
                        .map(part -> new Identifier(part, name.span()))
                        .toList(),
                name.span());
    }

    /** Whether it is parsed by a pattern, or is made of a day and something more. */
    private boolean isAssembled() {
        Deque<Term> waiting = new ArrayDeque<>(List.of(term));
        while (!waiting.isEmpty() && !hasSite(waiting.element(), DayTimes.class)) {
            waiting.addAll(waiting.remove().arguments());
        }
        return !waiting.isEmpty() || hasSite(term, DateFormats.class);
    }

    private static boolean hasSite(Term part, Class<? extends CallSite> type) {
        return part.operation() instanceof Operation.Formula formula
                && formula.site() != null
                && formula.site().type() == type;
    }

    private static ComputedTime bind(CheckedScript script, InputDeclaration read, Schema schema, Identifier name) {
        Terms terms = new Terms(read.zone());
        terms.collectClearLiteralsIn(script.clearLiterals());
        RowColumns own =
                RowColumns.of(schema, terms, script.functions(), name.span()).withComputed(read);
        List<RowColumns.Value> found = new ArrayList<>();
        if (read.timeColumn().isPresent()) {
            found.add(own.valueOf(referenceTo(name)));
        }
        for (List<Select> route : read.timeRoutes()) {
            RowColumns columns = own;
            for (Select select : route) {
                if (!script.optionsOf(select).over(read.own()).zone().equals(read.zone())) {
                    throw new ValidationException(
                            select.span(),
                            "the time " + name.quoted() + " is computed under two values of TIMEZONE: give it once");
                }
                columns = select.equals(route.get(route.size() - 1)) ? columns.inside(select) : columns.after(select);
            }
            found.add(columns.valueOf(referenceTo(name)));
        }
        RowColumns.Value first = found.get(0);
        for (RowColumns.Value other : found) {
            if (!other.term().equals(first.term())) {
                throw new ValidationException(
                        other.term().span(),
                        name.quoted() + " is computed in two ways, but " + Span.quote(read.name())
                                + " has one time: compute it once, in a view or in CREATE STREAM");
            }
        }
        return new ComputedTime(
                asTimestamp(first.term(), read, name, own.binder().conversions()),
                String.join(" with ", first.definitions())
                        + read.options()
                                .unit()
                                .map(unit -> " in " + unit.name().toLowerCase(Locale.ROOT))
                                .orElse(""),
                name,
                read.timeRoutes().stream()
                        .map(route -> route.get(route.size() - 1))
                        .toList());
    }

    private static Term asTimestamp(Term value, InputDeclaration read, Identifier name, Conversions conversions) {
        Optional<TimeUnit> unit = read.options().unit();
        if (value.isNumber() && unit.isEmpty()) {
            throw new ValidationException(
                    name.span(),
                    "the time " + name.quoted() + " is a number with no unit: add TIMEUNIT='s', 'ms', 'us' or 'ns'");
        }
        return unit.isPresent() && (value.isNumber() || value.isText())
                ? conversions.fromEpoch(value, unit.get(), value.span())
                : conversions.toTimestamp(new Operand(value, name.span()), "TIMESTAMP", value.span());
    }
}
