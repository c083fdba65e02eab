package io.millrace.connectors.jdbc.internal;

import org.jspecify.annotations.Nullable;

/**
 * A column that is written.
 *
 * @param column with the type that lies under any domains
 * @param spelledType its own type, for a message
 * @param domainBase for a domain, the type under it as SQL names it
 */
record TargetColumn(
        JdbcColumn column, String spelledType, @Nullable String domainBase, TextRounding rounding) {
    static TargetColumn of(JdbcColumn column) {
        return new TargetColumn(column, column.spelledType(), null, TextRounding.NONE);
    }

    String name() {
        return column.name();
    }
}
