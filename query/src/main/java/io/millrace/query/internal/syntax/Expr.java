package io.millrace.query.internal.syntax;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An expression as it was written. The parser bounds a tree's depth, so code may recurse over it. */
public sealed interface Expr {
    Span span();

    /** The expressions directly inside this one, except those of an OVER. */
    default List<Expr> children() {
        return List.of();
    }

    /** How a literal was written. */
    enum LiteralKind {
        NUMBER,
        STRING,
        DOUBLE_QUOTED,
        TIMESTAMP,
        TRUE,
        FALSE,
        NULL
    }

    /** An operator with one operand. */
    enum UnaryOperator {
        PLUS,
        MINUS,
        NOT,
        IS_NULL,
        IS_TRUE,
        IS_FALSE
    }

    /** A literal, whose text has lost its quotes. A number includes its sign. */
    record Literal(LiteralKind kind, String text, Span span) implements Expr {}

    /** {@code INTERVAL '5' MINUTE}, whose text is then {@code 5 MINUTE}. */
    record Interval(Identifier text, Span span) implements Expr {}

    /** Names with dots between them: perhaps a qualifier, then a field or an alias, then keys that lead into it. */
    record Name(List<Identifier> parts, Span span) implements Expr {}

    /** All fields, as a select list or a function's argument has them. */
    record Star(@Nullable Identifier qualifier, Span span) implements Expr {}

    /** An operator and its one operand. */
    record Unary(UnaryOperator operator, Expr operand, Span span) implements Expr {
        @Override
        public List<Expr> children() {
            return List.of(operand);
        }
    }

    /** Operands joined from left to right by operators of one precedence. */
    record Chain(Expr first, List<Link> links, Span span) implements Expr {
        @Override
        public List<Expr> children() {
            return Stream.concat(Stream.of(first), links.stream().map(Link::operand))
                    .toList();
        }
    }

    /** One further step of a chain, which ends where {@code soFar} does. */
    record Link(BinaryOperator operator, Span operatorSpan, Expr operand, Span soFar) {}

    /** A value, and the indexes, keys and casts that follow it. */
    record Postfix(Expr base, List<Step> steps, Span span) implements Expr {
        @Override
        public List<Expr> children() {
            return Stream.concat(
                            Stream.of(base),
                            steps.stream()
                                    .flatMap(
                                            step -> step instanceof Index index ? Stream.of(index.index) : Stream.of()))
                    .toList();
        }
    }

    /** One step of a {@link Postfix}, which ends where {@code soFar} does. */
    sealed interface Step {
        Span soFar();
    }

    /** An object's key, or an array's index. */
    record Index(Expr index, Span soFar) implements Step {}

    /** A conversion. One that is {@code forgiving} gives NULL for a value that doesn't convert. */
    record Cast(TypeName type, boolean forgiving, Span soFar) implements Step {}

    /** CASE, whose tests are conditions or, if it has a subject, values to compare that with. */
    record Case(
            @Nullable Expr subject,
            List<Expr> tests,
            List<Expr> results,
            @Nullable Expr otherwise,
            Span span) implements Expr {
        @Override
        public List<Expr> children() {
            return Stream.of(Stream.ofNullable(subject), tests.stream(), results.stream(), Stream.ofNullable(otherwise))
                    .flatMap(part -> part)
                    .toList();
        }
    }

    /** IN with a list. */
    record In(Expr operand, List<Expr> elements, Span span) implements Expr {
        @Override
        public List<Expr> children() {
            return Stream.concat(Stream.of(operand), elements.stream()).toList();
        }
    }

    /** BETWEEN. */
    record Between(Expr operand, Expr least, Expr most, Span span) implements Expr {
        @Override
        public List<Expr> children() {
            return List.of(operand, least, most);
        }
    }

    /** {@code [a, b]}. */
    record Array(List<Expr> children, Span span) implements Expr {}

    /** {@code value AS name}, as an argument of {@code rules}. */
    record Named(Expr value, Identifier name, Span span) implements Expr {
        @Override
        public List<Expr> children() {
            return List.of(value);
        }
    }

    /** A function, aggregate or window. */
    record Call(Identifier name, List<Expr> arguments, Modifiers modifiers, Span span) implements Expr {
        @Override
        public List<Expr> children() {
            return Stream.concat(arguments.stream(), Stream.ofNullable(modifiers.filter))
                    .toList();
        }
    }

    /**
     * What a call can have beside its arguments.
     *
     * @param ignoresNulls null if it has neither IGNORE NULLS nor RESPECT NULLS
     */
    record Modifiers(
            boolean distinct,
            @Nullable Expr filter,
            @Nullable Boolean ignoresNulls,
            @Nullable Over over) {
        public static final Modifiers NONE = new Modifiers(false, null, null, null);

        public boolean isEmpty() {
            return !distinct && filter == null && ignoresNulls == null && over == null;
        }
    }
}
