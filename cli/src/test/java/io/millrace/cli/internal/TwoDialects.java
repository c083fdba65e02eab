package io.millrace.cli.internal;

import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One piece of SQL, as Millrace spells it and as DuckDB does. */
record TwoDialects(String ours, String theirs) {
    private static final Pattern PLACE = Pattern.compile("\\$(\\d)");

    static TwoDialects same(String sql) {
        return new TwoDialects(sql, sql);
    }

    /** From {@code ours => theirs}, or from a text with no arrow that serves both. */
    static TwoDialects of(String text) {
        String[] sides = text.split("=>", -1);
        return new TwoDialects(sides[0].strip(), sides[sides.length - 1].strip());
    }

    static TwoDialects list(List<TwoDialects> items) {
        return new TwoDialects(
                items.stream().map(TwoDialects::ours).collect(Collectors.joining(", ")),
                items.stream().map(TwoDialects::theirs).collect(Collectors.joining(", ")));
    }

    /** With these in place of $1, $2 and so on. */
    TwoDialects with(TwoDialects... parts) {
        return new TwoDialects(fill(ours, parts, TwoDialects::ours), fill(theirs, parts, TwoDialects::theirs));
    }

    TwoDialects as(String name) {
        return same("$1 AS " + name).with(this);
    }

    private static String fill(String text, TwoDialects[] parts, Function<TwoDialects, String> side) {
        return PLACE.matcher(text)
                .replaceAll(place -> Matcher.quoteReplacement(side.apply(parts[Integer.parseInt(place.group(1)) - 1])));
    }
}
