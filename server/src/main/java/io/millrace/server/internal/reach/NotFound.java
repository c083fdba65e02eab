package io.millrace.server.internal.reach;

import io.millrace.query.internal.syntax.Span;
import io.millrace.row.internal.Suggestions;
import java.util.Collection;

/** Says that a call names something that the server doesn't have. */
public final class NotFound extends RuntimeException {
    public NotFound(String kind, String name, Collection<String> known) {
        super("there is no " + kind + " " + Span.quote(name)
                + (known.isEmpty() ? ", nor any other" : ". " + Suggestions.hint(name, known, kind + "s")));
    }
}
