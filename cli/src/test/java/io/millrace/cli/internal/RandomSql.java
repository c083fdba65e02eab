package io.millrace.cli.internal;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Makes SQL over {@link RandomEvents} from forms. In a form, {@code {a|b}} is a choice, a capital in braces is an expression of that type,
 * and a small letter is a field or literal of it. DuckDB's spelling follows an arrow where it differs, with $1 for the first braces.
 */
final class RandomSql {
    private static final Pattern HOLE = Pattern.compile("\\{([^{}]+)}");

    private final Dice dice;

    RandomSql(Dice dice) {
        this.dice = dice;
    }

    /** The lines of a text block, without its comments. */
    static List<String> forms(String block) {
        return block.lines().filter(line -> !line.startsWith("--")).toList();
    }

    TwoDialects expression(char type, int depth) {
        // Where a DECIMAL's type reaches 38 digits, DuckDB rounds places away. This type holds every value here, and
        // leaves it room.
        TwoDialects enclosed = TwoDialects.of(type == 'M' ? "($1) => (($1)::DECIMAL(24, 6))" : "($1)");
        return depth == 0 || dice.oneIn(6)
                ? leaf(type)
                : enclosed.with(fill(dice.among(ExpressionForms.of(type)), depth - 1));
    }

    /** The form with expressions of up to this depth in its braces. Any further parts take the places after those. */
    TwoDialects fill(String form, int depth, TwoDialects... further) {
        TwoDialects sides = TwoDialects.of(form);
        List<TwoDialects> parts = new ArrayList<>();
        Matcher holes = HOLE.matcher(sides.ours());
        String ours = holes.replaceAll(hole -> {
            parts.add(part(hole.group(1), depth));
            return "\\$" + parts.size();
        });
        parts.addAll(List.of(further));
        return new TwoDialects(ours, form.contains("=>") ? sides.theirs() : ours)
                .with(parts.toArray(TwoDialects[]::new));
    }

    private TwoDialects part(String hole, int depth) {
        if (hole.equals("=")) {
            return TwoDialects.same(dice.pick("=", "==", "!=", "<>", "<", "<=", ">", ">="));
        }
        if (hole.length() > 1) {
            return TwoDialects.same(dice.pick(hole.split("\\|", -1)));
        }
        char letter = hole.charAt(0);
        char type = Character.toUpperCase(letter);
        String types = type == 'N' ? "IDM" : type == 'X' ? "IM" : String.valueOf(type);
        return expression(types.charAt(dice.between(0, types.length() - 1)), letter == type ? depth : 0);
    }

    private TwoDialects leaf(char type) {
        if (dice.oneIn(4)) {
            return literal(type);
        }
        return TwoDialects.same(
                switch (type) {
                    case 'I' -> dice.pick("i", "j", "g");
                    case 'D' -> dice.pick("d", "e");
                    case 'M' -> dice.pick("m", "w");
                    case 'S' -> dice.pick("s", "u");
                    case 'T' -> dice.pick("t", "t", "ts");
                    default -> "b";
                });
    }

    private TwoDialects literal(char type) {
        return switch (type) {
            // DuckDB would take a small whole number for 32 bits.
            case 'I' -> TwoDialects.of("$1 => ($1)::BIGINT").with(number(dice.between(-4, 6) + ""));
            case 'D' -> number(dice.between(-25, 25) + "e-1");
            case 'M' ->
                number(BigDecimal.valueOf(dice.between(-12, 12) * 25L, dice.between(1, 3))
                        .toPlainString());
            case 'S' -> TwoDialects.same("'" + dice.among(RandomEvents.TEXTS).replace("'", "''") + "'");
            case 'T' ->
                TwoDialects.same("TIMESTAMP '" + dice.pick("2024-03-10 07:00:00", "1969-12-31 23:59:58.5") + "'");
            default -> TwoDialects.same(dice.pick("TRUE", "FALSE"));
        };
    }

    private static TwoDialects number(String text) {
        return TwoDialects.same(text.startsWith("-") ? "(" + text + ")" : text);
    }
}
