package io.millrace.query.internal.syntax;

import java.util.Locale;

/** An operator between two operands. */
public enum BinaryOperator {
    OR,
    AND,
    EQUAL,
    NOT_EQUAL,
    LESS,
    LESS_OR_EQUAL,
    GREATER,
    GREATER_OR_EQUAL,
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    REMAINDER,
    CONCATENATE,
    DISTINCT;

    static BinaryOperator of(String symbol) {
        return switch (symbol) {
            case "=", "==" -> EQUAL;
            case "!=", "<>" -> NOT_EQUAL;
            case "<" -> LESS;
            case "<=" -> LESS_OR_EQUAL;
            case ">" -> GREATER;
            case ">=" -> GREATER_OR_EQUAL;
            case "+" -> ADD;
            case "-" -> SUBTRACT;
            case "*" -> MULTIPLY;
            case "/" -> DIVIDE;
            case "%" -> REMAINDER;
            case "||" -> CONCATENATE;
            default -> valueOf(symbol.toUpperCase(Locale.ROOT));
        };
    }
}
