package io.millrace.query.internal.syntax;

import java.util.Optional;

/** Knows the parts of SQL that the grammar lacks by the tokens at which the parser stops. */
final class UnsupportedSyntax {
    /** A part of SQL, what to write in its place, and how many tokens from the stop it begins. */
    record Feature(String name, String instead, int shift) {}

    private UnsupportedSyntax() {}

    /** The tokens are in upper case, and empty beyond either end of the text. */
    static Optional<Feature> at(String previous, String token, String next) {
        if (previous.equals(";")) {
            return here("more than one statement", "end the query at its semicolon");
        }
        if (token.equals("SELECT") && previous.equals("(")) {
            return here("a subquery", "");
        }
        if (token.equals("(") && next.equals("SELECT")) {
            return Optional.of(new Feature("a subquery", "", 1));
        }
        if (token.equals("WITH") && previous.isEmpty()) {
            return here("WITH before SELECT", "");
        }
        if (token.equals("NOT")) {
            return byWord(next).map(feature -> new Feature("NOT " + feature.name(), feature.instead(), 0));
        }
        if (token.startsWith("'") || (!token.isEmpty() && Character.isDigit(token.charAt(0)))) {
            return switch (previous) {
                case "INTERVAL" -> Optional.of(new Feature("INTERVAL", "write a window's size like '5m'", -1));
                case "DATE" -> Optional.of(new Feature("a DATE literal", "write TIMESTAMP '2024-03-10'", -1));
                default -> Optional.empty();
            };
        }
        if ((previous.equals("IS") || previous.equals("NOT")) && (token.equals("TRUE") || token.equals("FALSE"))) {
            return here("IS " + token, "write = " + token);
        }
        if (previous.equals("GLOBAL") && token.equals("WINDOW")) {
            return Optional.of(new Feature("GLOBAL WINDOW", "use TumblingWindow", -1));
        }
        return byWord(token);
    }

    private static Optional<Feature> byWord(String token) {
        return switch (token) {
            case "JOIN", "INNER", "LEFT", "RIGHT", "FULL", "CROSS", "ASOF" -> here("JOIN", "");
            case "ORDER" -> here("ORDER BY", "");
            case "GLOBAL" -> here("GLOBAL WINDOW", "use TumblingWindow");
            case "WINDOW" -> here("a named WINDOW", "write GROUP BY TumblingWindow('1m')");
            case "IN" -> here("IN", "write x = 1 OR x = 2");
            case "BETWEEN" -> here("BETWEEN", "write x >= 1 AND x <= 2");
            case "ISNULL", "NOTNULL" -> here(token, "write IS NULL or IS NOT NULL");
            case "::" -> here("CAST", "");
            case "||" -> here("the operator ||", "for a logical or, write OR");
            case "[", "->", "." ->
                here("a nested path", "if the field's own name has that form, put it in `backticks`");
            case "ALL",
                    "CASE",
                    "CONTAINS",
                    "CREATE",
                    "DISTINCT",
                    "EXCEPT",
                    "FILTER",
                    "ILIKE",
                    "INTERSECT",
                    "LIKE",
                    "LIMIT",
                    "MATCHES",
                    "MATCH_RECOGNIZE",
                    "OVER",
                    "UNION" -> here(token, "");
            default -> Optional.empty();
        };
    }

    private static Optional<Feature> here(String name, String instead) {
        return Optional.of(new Feature(name, instead, 0));
    }
}
