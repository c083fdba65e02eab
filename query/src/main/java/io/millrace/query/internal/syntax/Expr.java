package io.millrace.query.internal.syntax;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An expression as it was written. The parser bounds a tree's depth, so code may recurse over it. */
public sealed interface Expr {
    Span span();

    /** The expressions directly inside this one. */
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
        IS_NOT_NULL
    }

    /** A literal, whose text has lost its quotes. A number includes its sign. */
    record Literal(LiteralKind kind, String text, Span span) implements Expr {}

    /** A field or an alias. */
    record Name(@Nullable Word qualifier, Word name, Span span) implements Expr {}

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

    /** A function, aggregate or window. {@code star} is true for {@code f(*)}. */
    record Call(Word name, List<Expr> arguments, boolean star, Span span) implements Expr {
        @Override
        public List<Expr> children() {
            return arguments;
        }
    }
}
