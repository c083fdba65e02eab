package io.millrace.server.internal.access;

import io.millrace.query.internal.syntax.Span;
import io.millrace.row.internal.Suggestions;
import java.util.Collection;

/** Says that a call names something that the server doesn't have. */
public final class UnknownNameException extends RuntimeException {
    public UnknownNameException(String kind, String name, Collection<String> known) {
        super("there is no " + kind + " " + Span.quote(name)
                + (known.isEmpty() ? ", nor any other" : ". " + Suggestions.hint(name, known, kind + "s")));
    }
}
