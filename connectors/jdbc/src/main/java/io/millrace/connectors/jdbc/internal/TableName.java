package io.millrace.connectors.jdbc.internal;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A table's name, in the connection's own schema unless it has one. */
public record TableName(@Nullable String schema, String name) {
    private static final String PART = "(\"(?:[^\"]|\"\")++\"|[^.\"][^.]*+)";
    private static final Pattern WRITTEN = Pattern.compile("(?:" + PART + "\\.)?" + PART);

    public static TableName parse(String text) {
        Matcher parts = WRITTEN.matcher(text.strip());
        if (!parts.matches()) {
            throw new IllegalArgumentException(
                    "'" + text
                            + "' is no table's name: give name or schema.name, with double quotes around a part that holds a dot");
        }
        return new TableName(parts.group(1) == null ? null : bare(parts.group(1)), bare(parts.group(2)));
    }

    private static String bare(String part) {
        return part.startsWith("\"") ? part.substring(1, part.length() - 1).replace("\"\"", "\"") : part;
    }

    @Override
    public String toString() {
        return schema == null ? name : schema + "." + name;
    }
}
