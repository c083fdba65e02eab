package io.millrace.query.internal.syntax;

import java.util.List;
import java.util.Optional;

/** Recognizes the parts of SQL that the grammar lacks by the tokens at which the parser stops. */
final class UnsupportedSyntax {
    private static final String OTHER_JOINS = "use JOIN, LEFT JOIN or ASOF JOIN with ON";

    /** An unsupported part of SQL, what to write instead, and its offset in tokens from the offending one. */
    record Feature(String name, String instead, int shift) {}

    private UnsupportedSyntax() {}

    /** Takes the tokens around the stop in upper case, each empty if beyond the text. */
    static Optional<Feature> at(String previous, String token, String next) {
        if (token.equals("SELECT") && previous.equals("(")) {
            return here("a subquery outside FROM", "join it instead");
        }
        if (previous.equals("UNION")) {
            return Optional.of(
                    new Feature("UNION without ALL", "write SELECT DISTINCT * FROM (... UNION ALL ...)", -1));
        }
        if (previous.equals("CROSS")) {
            return Optional.of(new Feature("this join", OTHER_JOINS + ", or CROSS JOIN unnest(array)", -1));
        }
        if (List.of("BOTH", "LEADING", "TRAILING").contains(previous)) {
            return Optional.of(new Feature("this form of TRIM", "write trim(text, characters), ltrim or rtrim", -1));
        }
        if (previous.equals("GROUPING") && token.equals("SETS")) {
            return Optional.of(new Feature("GROUPING SETS", "write a SELECT for each set, with UNION ALL between", -1));
        }
        if (previous.equals("RECURSIVE")) {
            return Optional.of(new Feature("WITH RECURSIVE", "", -1));
        }
        if (token.equals("<") && List.of("ROW", "ARRAY", "MAP", "MULTISET").contains(previous)) {
            return Optional.of(
                    new Feature("the type " + previous, "declare the column as JSON, which paths lead into", -1));
        }
        boolean startsStatement = previous.isEmpty() || previous.equals(";");
        if (startsStatement && token.equals("SET")) {
            return here(token, "give options in WITH, such as STATETTL = '1h' or TIMEZONE = 'Europe/Paris'");
        }
        if (startsStatement && List.of("UPDATE", "DELETE", "DROP").contains(token)) {
            return here(token, "write a SELECT, whose results go to the query's output");
        }
        return switch (token) {
            case "RIGHT" -> here("RIGHT JOIN", "swap the two sides, and use LEFT JOIN");
            case "ANTI" -> here("ANTI JOIN", "write LEFT JOIN, and WHERE its key IS NULL");
            case "FULL", "NATURAL", "OUTER", "POSITIONAL", "SEMI" -> here(token + " JOIN", OTHER_JOINS);
            case "ISNULL", "NOTNULL" -> here(token, "write IS NULL or IS NOT NULL");
            case "FETCH" -> here(token, "write LIMIT n");
            case "WITHIN" ->
                next.equals("GROUP")
                        ? here("WITHIN GROUP", "write percentile_cont(x, 0.95)")
                        : here(
                                "JOIN ... WITHIN",
                                "give ON the bound b.ts BETWEEN a.ts - INTERVAL '30' SECOND AND a.ts + INTERVAL '30' SECOND");
            case "ORDER" -> here("ORDER BY here", "an aggregate takes its values by event time");
            case "METADATA" -> here("a METADATA column", "declare only the rows' own fields");
            case "OVERWRITE" -> here("INSERT OVERWRITE", "write INSERT INTO");
            case "TO" -> here("TO a unit of time", "write date_trunc('minute', ts), or an INTERVAL of one unit");
            case "EXCLUDE" -> here(token, "list the columns");

            case "EXCEPT", "INTERSECT", "OFFSET" -> here(token, "");
            default -> Optional.empty();
        };
    }

    /** Takes the name, in upper case, of a function in FROM that doesn't start with a table. */
    static Optional<Feature> ofTableFunction(String name) {
        if (name.equals("UNNEST")) {
            return here("this join", OTHER_JOINS + ", or CROSS JOIN unnest(array)");
        }
        return name.startsWith("READ_")
                ? here("a function in FROM", "write FROM t, and give the file after the query")
                : Optional.empty();
    }

    private static Optional<Feature> here(String name, String instead) {
        return Optional.of(new Feature(name, instead, 0));
    }
}
