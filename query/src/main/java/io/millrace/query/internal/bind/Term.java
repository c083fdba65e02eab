package io.millrace.query.internal.bind;

import io.millrace.query.internal.syntax.Span;
import io.millrace.row.FieldType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A typed expression. Within one query, expressions that compute the same are one object, so identity is equality.
 * Immutable.
 *
 * <p>A long sum is as deep as it is long through first arguments: follow those in a loop. Recursion into the others is safe.
 */
public final class Term {
    private final Operation operation;
    private final FieldType type;
    private final List<Term> arguments;
    private final Span span;
    private final long size;
    private final boolean needsWindow;

    Term(Operation operation, FieldType type, List<Term> arguments, Span span) {
        this.operation = operation;
        this.type = type;
        this.arguments = arguments;
        this.span = span;
        long total = 1;
        boolean windowed = operation instanceof Operation.Aggregation || operation instanceof Operation.WindowBound;
        for (Term argument : arguments) {
            total += argument.size;
            windowed |= argument.needsWindow;
        }
        this.size = total;
        this.needsWindow = windowed;
    }

    public Operation operation() {
        return operation;
    }

    public FieldType type() {
        return type;
    }

    public FieldType.Kind kind() {
        return type.kind();
    }

    public List<Term> arguments() {
        return arguments;
    }

    /** Where it was first written. */
    public Span span() {
        return span;
    }

    /** How many terms it comes to, with every repeat counted. */
    public long size() {
        return size;
    }

    /** Whether it holds an aggregate or a bound of the window. */
    public boolean needsWindow() {
        return needsWindow;
    }

    /** A constant's value; null for NULL and for any other term. */
    @Nullable
    Object constant() {
        return operation instanceof Operation.Constant constant ? constant.value() : null;
    }

    boolean isNullConstant() {
        return operation instanceof Operation.Constant constant && constant.value() == null;
    }

    boolean isExact() {
        return kind() == FieldType.Kind.BIGINT || kind() == FieldType.Kind.DECIMAL;
    }

    boolean isNumber() {
        return isExact() || kind() == FieldType.Kind.DOUBLE;
    }

    /** Whether it is STRING or JSON, which convert where they are used. */
    boolean isText() {
        return kind() == FieldType.Kind.STRING || kind() == FieldType.Kind.JSON;
    }
}
