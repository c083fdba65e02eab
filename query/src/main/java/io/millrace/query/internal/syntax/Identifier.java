package io.millrace.query.internal.syntax;

import java.util.Locale;

/** A name or an option's value, without its quotes. */
public record Identifier(String text, Span span) {
    public String lowerCase() {
        return text.toLowerCase(Locale.ROOT);
    }

    public String quoted() {
        return Span.quote(text);
    }
}
