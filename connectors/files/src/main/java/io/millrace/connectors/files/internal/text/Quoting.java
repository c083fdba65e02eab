package io.millrace.connectors.files.internal.text;

import io.millrace.row.BadRowException;
import io.millrace.row.Field;
import io.millrace.row.diagnostic.Diagnostic;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;

/** How messages show what was read. */
public enum Quoting {
    SHOWN,
    /** For an input with a masked field. A broken row can have that one's value anywhere, so no value is shown. */
    HIDDEN;

    private static final Pattern PLAIN_KEY = Pattern.compile("[\\p{L}_$][\\p{L}_. -]*\\d{0,3}");

    public static Quoting of(List<Field> fields) {
        return fields.stream().anyMatch(field -> field.type().isMasked()) ? HIDDEN : SHOWN;
    }

    /** A value or a line, short and in quotes. */
    public String quote(String text) {
        return this == SHOWN ? FileMessages.quote(text) : "'***'";
    }

    /** Whether a JSON key may be shown. Objects are sometimes keyed by their values. */
    public boolean showsKey(String key) {
        return this == SHOWN || PLAIN_KEY.matcher(key).matches();
    }

    public String quoteKey(String key) {
        return showsKey(key) ? FileMessages.quote(key) : quote(key);
    }

    /** A sentence with the closest of these JSON keys, or with all of them. */
    public String hintAtKeys(String name, Collection<String> keys, String plural) {
        return FileMessages.hint(name, keys.stream().filter(this::showsKey).toList(), plural);
    }

    /** A record that can't be read. The problem says where it is, and has quoted it in this way. */
    public BadRowException badRow(Diagnostic problem, String record) {
        return this == SHOWN ? new BadRowException(problem, record) : new BadRowException(problem, "").quotingNothing();
    }
}
