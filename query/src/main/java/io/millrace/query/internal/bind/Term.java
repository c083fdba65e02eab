package io.millrace.query.internal.bind;

import io.millrace.query.internal.syntax.Span;
import io.millrace.row.FieldType;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A typed expression, like Calcite's {@code RexNode}. Within one SELECT, equal expressions are one object, so identity
 * is equality. Immutable.
 *
 * <p>A long sum nests as deep as it is long through first arguments, so follow those in a loop. Recursion into the
 * others is safe.
 */
public final class Term {
    private final Operation operation;
    private final FieldType type;
    private final List<Term> arguments;
    private final Span span;
    private final long size;
    private final int depth;
    private final Set<Source> sources = EnumSet.noneOf(Source.class);

    /** What a term can be computed from. */
    public enum Source {
        INPUT,
        RIGHT_INPUT,
        AGGREGATE,
        WINDOW,
        SUPPLIED
    }

    Term(Operation operation, FieldType type, List<Term> arguments, Span span) {
        this.operation = operation;
        this.type = type;
        this.arguments = arguments;
        this.span = span;
        long total = 1;
        for (Term argument : arguments) {
            total += argument.size;
            sources.addAll(argument.sources);
        }
        this.size = total;
        this.depth = IntStream.range(0, arguments.size())
                .map(i -> arguments.get(i).depth + (i == 0 ? 0 : 1))
                .max()
                .orElse(0);
        sourceOf(operation).ifPresent(sources::add);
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

    /** The number of terms in its tree, with every repeat counted. */
    public long size() {
        return size;
    }

    /** The recursion depth for code that follows first arguments in a loop. */
    int depth() {
        return depth;
    }

    /** Whether it or any term inside it is of this kind. */
    public boolean uses(Source source) {
        return sources.contains(source);
    }

    public boolean isConstant() {
        return operation instanceof Operation.Constant;
    }

    /** A constant's value; null for NULL and for any other term. */
    public @Nullable Object constant() {
        return operation instanceof Operation.Constant constant ? constant.value() : null;
    }

    public boolean isNullConstant() {
        return operation instanceof Operation.Constant constant && constant.value() == null;
    }

    public boolean isExact() {
        return kind() == FieldType.Kind.BIGINT || kind() == FieldType.Kind.DECIMAL;
    }

    public boolean isNumber() {
        return isExact() || kind() == FieldType.Kind.DOUBLE;
    }

    /** Whether it is STRING or JSON, which convert where they are used. */
    public boolean isText() {
        return kind() == FieldType.Kind.STRING || kind() == FieldType.Kind.JSON;
    }

    private static Optional<Source> sourceOf(Operation operation) {
        if (operation instanceof Operation.Input) {
            return Optional.of(Source.INPUT);
        }
        if (operation instanceof Operation.RightInput) {
            return Optional.of(Source.RIGHT_INPUT);
        }
        if (operation instanceof Operation.Aggregation) {
            return Optional.of(Source.AGGREGATE);
        }
        if (operation instanceof Operation.WindowBound) {
            return Optional.of(Source.WINDOW);
        }
        return operation instanceof Operation.Supplied ? Optional.of(Source.SUPPLIED) : Optional.empty();
    }
}
