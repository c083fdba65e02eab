package io.millrace.query.internal.bind;

import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.Refusal;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.Word;
import io.millrace.row.Field;
import io.millrace.row.Schema;
import io.millrace.row.internal.Suggestions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What names mean at one place in a query.
 *
 * @param aliases the select list's, which only some places see
 * @param keys what the query groups by; known only to HAVING
 */
public record Scope(Place place, Schema input, Map<String, Term> aliases, Set<Term> keys) {
    /** The places whose rules differ. */
    public enum Place {
        WHERE,
        GROUP_BY,
        AGGREGATE,
        PLAIN_SELECT,
        WINDOWED_SELECT,
        HAVING
    }

    Scope insideAggregate() {
        return new Scope(Place.AGGREGATE, input, aliases, keys);
    }

    /** Refuses an aggregate or a bound of the window, unless this place comes after one. */
    void requireWindow(Expr.Call call) {
        String name = call.name().lowerCase();
        String problem = switch (place) {
            case WINDOWED_SELECT, HAVING -> "";
            case WHERE -> name + " can't stand in WHERE, which sees single rows: use HAVING";
            case GROUP_BY -> name + " can't stand in GROUP BY: group by fields of the input";
            case AGGREGATE -> name + " can't stand inside an aggregate: move it outside";
            case PLAIN_SELECT -> name + " with no window is not supported: add GROUP BY TumblingWindow('1m')";
        };
        if (!problem.isEmpty()) {
            throw new Refusal(call.span(), problem);
        }
    }

    /** An exact name beats another letter case. Then a field beats an alias, except in HAVING if it is not a key. */
    Term resolve(Expr.Name reference, Terms terms, Functions functions) {
        Word name = reference.name();
        boolean seesAliases = seesAliases() && reference.qualifier() == null;
        Optional<Field> field = input.find(name.text());
        Term column = field.isEmpty() ? null : terms.input(field.get(), reference.span());
        Term alias = seesAliases ? aliases.get(name.text()) : null;
        boolean fieldWins = field.isPresent()
                && field.get().name().equals(name.text())
                && (place != Place.HAVING || keys.contains(column));
        if (alias != null && !fieldWins) {
            return alias;
        }
        if (column != null) {
            return column;
        }
        List<Term> alike = seesAliases ? aliasesLike(name.text()) : List.of();
        if (alike.size() == 1) {
            return alike.get(0);
        }
        throw unknown(name, functions);
    }

    /** Refuses {@code "x"} where it could as well be a name. */
    void checkString(Expr.Literal quoted) {
        String text = quoted.text();
        if (input.find(text).isPresent() || (seesAliases() && !aliasesLike(text).isEmpty())) {
            throw new Refusal(
                    quoted.span(),
                    quoted.span().brief() + " is ambiguous, since a column has that name: write `"
                            + text.replace("`", "``") + "` for the column, or "
                            + Span.quote(text.replace("'", "''")) + " for the text");
        }
    }

    /** The refusal of a name that a schema lacks. */
    public static Refusal noField(Word name, List<String> known) {
        return new Refusal(
                name.span(),
                "there is no field " + name.quoted() + ". " + Suggestions.hint(name.text(), known, "fields")
                        + quotingHint(name, known));
    }

    private static String quotingHint(Word name, List<String> known) {
        if (Suggestions.closest(name.text(), known).isPresent()) {
            return "";
        }
        return known.stream()
                .filter(field -> field.startsWith(name.text() + " "))
                .findFirst()
                .map(field -> " A name with spaces goes in backticks: `" + field + "`.")
                .orElse(" Text goes in single quotes.");
    }

    private boolean seesAliases() {
        return place == Place.GROUP_BY || place == Place.HAVING;
    }

    private List<Term> aliasesLike(String name) {
        return aliases.entrySet().stream()
                .filter(alias -> alias.getKey().equalsIgnoreCase(name))
                .map(Map.Entry::getValue)
                .toList();
    }

    private Refusal unknown(Word name, Functions functions) {
        if (aliases.containsKey(name.text())) {
            return new Refusal(
                    name.span(),
                    name.quoted() + " is an alias, and only the input's fields can stand here: repeat its expression");
        }
        if (name.lowerCase().equals("window_start")) {
            return new Refusal(
                    name.span(), "there is no field " + name.quoted() + ". Did you mean " + name.lowerCase() + "()?");
        }
        List<String> known =
                new ArrayList<>(input.fields().stream().map(Field::name).toList());
        if (seesAliases()) {
            known.addAll(aliases.keySet());
        }
        if (Suggestions.closest(name.text(), known).isEmpty()) {
            Suggestions.closest(name.text(), List.of("TRUE", "FALSE", "NULL")).ifPresent(known::add);
        }
        return noField(name, known);
    }
}
