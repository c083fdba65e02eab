package io.millrace.query.internal.plan;

import io.millrace.operators.Window;
import io.millrace.operators.internal.aggregate.AggregateFunction;
import io.millrace.operators.internal.aggregate.AggregateSpec;
import io.millrace.operators.internal.window.Grouping;
import io.millrace.query.internal.bind.Operation;
import io.millrace.query.internal.bind.Recipe;
import io.millrace.query.internal.bind.Term;
import io.millrace.query.internal.codegen.Layout;
import io.millrace.query.internal.codegen.Programs;
import io.millrace.query.internal.syntax.Refusal;
import io.millrace.query.internal.syntax.Span;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Splits a windowed query's terms into what the window reads, what it keeps, and what is computed from its result. */
final class GroupLayout {
    private static final List<String> BOUNDS = List.of(Window.START, Window.END);

    private final Grouping grouping;
    private final Schema result;
    private final Map<Term, Column> given = new HashMap<>();

    /** An aggregate to keep. The same one may serve several terms: {@code x} and {@code last_value(x)}. */
    private record Kept(
            AggregateFunction function, @Nullable Term argument) {}

    GroupLayout(Schema input, Set<Term> keys, List<Term> wanted, Span window) {
        Map<Term, Kept> kept = new LinkedHashMap<>();
        Map<Term, String> resultNames = new HashMap<>();
        collect(wanted, keys, kept, resultNames);
        if (keys.size() + BOUNDS.size() + kept.size() > Schema.MAX_FIELDS) {
            throw new Refusal(
                    window, "the window has more than " + Schema.MAX_FIELDS + " keys and aggregates: select fewer");
        }
        Set<Term> read = new LinkedHashSet<>(keys);
        for (Kept aggregate : kept.values()) {
            if (aggregate.argument != null) {
                read.add(aggregate.argument);
            }
        }
        boolean projects = read.stream().anyMatch(term -> needsProjection(term, keys));
        Map<Term, String> readNames = names(read, projects);
        keys.forEach(key -> resultNames.put(key, nameOf(key, readNames)));
        List<String> keyNames = keys.stream().map(key -> nameOf(key, readNames)).toList();
        List<AggregateSpec> aggregates = aggregates(kept, readNames, keyNames, resultNames);
        if (projects) {
            Schema.Builder builder = Schema.builder();
            readNames.forEach((term, name) -> builder.field(name, term.type()));
            Schema arguments = builder.build();
            grouping = new Grouping(
                    arguments,
                    Programs.mapper(List.copyOf(read), arguments, Layout.of(input, ZoneOffset.UTC)),
                    keyNames,
                    aggregates,
                    read.stream()
                            .filter(term -> !(term.operation() instanceof Operation.Input))
                            .map(term -> term.span().text())
                            .toList());
        } else {
            grouping = new Grouping(input, keyNames, aggregates);
        }
        result = grouping.output();
        resultNames.forEach((term, name) -> given.put(term, Column.of(result.field(name))));
    }

    Grouping grouping() {
        return grouping;
    }

    /** The schema of the window's result. */
    Schema result() {
        return result;
    }

    /** Where that result holds each key, bound and aggregate. */
    Map<Term, Column> given() {
        return given;
    }

    /** Finds the aggregates and bounds outside the keys, from left to right. An ungrouped field keeps its last value. */
    private static void collect(List<Term> wanted, Set<Term> keys, Map<Term, Kept> kept, Map<Term, String> bounds) {
        Deque<Term> waiting = new ArrayDeque<>(wanted);
        while (!waiting.isEmpty()) {
            Term term = waiting.pop();
            List<Term> arguments = term.arguments();
            if (keys.contains(term)) {
                continue;
            }
            if (term.operation() instanceof Operation.Aggregation aggregation) {
                kept.put(
                        term,
                        new Kept(
                                ((Recipe.Plain) aggregation.recipe()).function(),
                                arguments.isEmpty() ? null : arguments.get(0)));
            } else if (term.operation() instanceof Operation.Input) {
                kept.put(term, new Kept(AggregateFunction.LAST_VALUE, term));
            } else if (term.operation() instanceof Operation.WindowBound bound) {
                bounds.put(term, bound.field());
            } else {
                for (int i = arguments.size() - 1; i >= 0; i--) {
                    waiting.push(arguments.get(i));
                }
            }
        }
    }

    /** Beside expressions: JSON, whose {@code null} must become NULL, and a key that bears the name of a bound. */
    private static boolean needsProjection(Term term, Set<Term> keys) {
        return !(term.operation() instanceof Operation.Input input)
                || term.kind() == FieldType.Kind.JSON
                || (keys.contains(term) && BOUNDS.contains(input.field().name()));
    }

    /** Fields are named by their SQL, which is how plans and error messages then speak of them. */
    private static Map<Term, String> names(Set<Term> read, boolean projects) {
        Set<String> taken = new HashSet<>(BOUNDS);
        Map<Term, String> names = new LinkedHashMap<>();
        for (Term term : read) {
            String name = term.operation() instanceof Operation.Input input
                    ? input.field().name()
                    : term.span().brief();
            names.put(term, projects ? freeName(name, taken) : name);
        }
        return names;
    }

    private static List<AggregateSpec> aggregates(
            Map<Term, Kept> kept, Map<Term, String> readNames, List<String> keyNames, Map<Term, String> resultNames) {
        Set<String> taken = new HashSet<>(keyNames);
        taken.addAll(BOUNDS);
        Map<Kept, AggregateSpec> specs = new LinkedHashMap<>();
        kept.forEach((term, aggregate) -> {
            AggregateSpec spec = specs.computeIfAbsent(aggregate, unused -> {
                Term argument = aggregate.argument;
                AggregateSpec call =
                        AggregateSpec.of(aggregate.function, argument == null ? null : nameOf(argument, readNames));
                return call.as(freeName(call.name(), taken));
            });
            if (specs.size() > Grouping.MAX_AGGREGATES) {
                throw new Refusal(
                        term.span(),
                        "the window has more than " + Grouping.MAX_AGGREGATES
                                + " aggregates and ungrouped fields: select fewer");
            }
            resultNames.put(term, spec.name());
        });
        return new ArrayList<>(specs.values());
    }

    private static String nameOf(Term term, Map<Term, String> names) {
        return Objects.requireNonNull(names.get(term));
    }

    private static String freeName(String wanted, Set<String> taken) {
        String name = wanted;
        while (!taken.add(name)) {
            name = name + " #" + taken.size();
        }
        return name;
    }
}
