package io.millrace.query.internal.bind;

import io.millrace.query.internal.syntax.Span;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes the terms of one query, each once. */
public final class Terms {
    private final Map<List<@Nullable Object>, Term> known = new HashMap<>();

    public Term input(Field field, Span span) {
        return of(new Operation.Input(field), field.type(), span);
    }

    Term constant(@Nullable Object value, FieldType type, Span span) {
        return of(new Operation.Constant(value), type, span);
    }

    Term formula(String java, FieldType type, Span span, Term... arguments) {
        return of(new Operation.Formula(java, ""), type, span, arguments);
    }

    Term of(Operation operation, FieldType type, Span span, Term... arguments) {
        List<Term> list = List.of(arguments);
        return known.computeIfAbsent(
                Arrays.asList(operation, type, list), key -> new Term(operation, type, list, span));
    }
}
