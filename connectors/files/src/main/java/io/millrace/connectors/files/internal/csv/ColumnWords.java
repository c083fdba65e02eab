package io.millrace.connectors.files.internal.csv;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** The words that name columns, and that are seldom a value. */
final class ColumnWords {
    private static final int MAX_NAME_CHARS = 40;
    private static final Pattern BETWEEN_WORDS = Pattern.compile("[ _.]+|(?<=\\p{Ll})(?=\\p{Lu})");
    private static final Set<String> WORDS =
            Set.of(("account action address age amount ask bid category ccy city class code comment company country"
                            + " count currency cusip customer date datetime day department desc description email event exchange field group"
                            + " iban id industry instrument ip isin item key kind label level location merchant message month name note notes number"
                            + " airport brand color colour continent gender genre language nation salary species"
                            + " phone price product px qty quantity reason region role score sector security side size sku source state status sym symbol tag text"
                            + " ticker time timestamp title ts type unit url user username value venue volume word year")
                    .split(" "));

    private static final Set<String> QUALIFIERS =
            Set.of("first", "last", "full", "trade", "order", "card", "start", "end");

    private ColumnWords() {}

    /** As {@code Symbol}, {@code Full name} and {@code merchant_id} are, and {@code Kansas City} is not. */
    static boolean isName(String cell) {
        if (cell.length() > MAX_NAME_CHARS) {
            return false;
        }
        List<String> words = BETWEEN_WORDS
                .splitAsStream(cell)
                .map(word -> word.toLowerCase(Locale.ROOT))
                .toList();
        return !words.isEmpty()
                && WORDS.contains(words.get(words.size() - 1))
                && (!cell.contains(" ")
                        || words.stream().allMatch(word -> WORDS.contains(word) || QUALIFIERS.contains(word)));
    }
}
