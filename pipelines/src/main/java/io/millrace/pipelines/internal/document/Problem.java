package io.millrace.pipelines.internal.document;

import io.millrace.query.internal.syntax.Span;
import java.util.Optional;

/**
 * An error or a warning about a flow.
 *
 * @param node its id, or empty
 * @param setting its name, or empty
 * @param offset the char in the document, or {@link #NOWHERE}
 */
public record Problem(Level level, String node, String setting, String message, int offset) {
    public static final int NOWHERE = -1;

    /** How bad it is. */
    public enum Level {
        WARNING,
        /** The flow is wrong. */
        ERROR,
        /** A source or a server that it names can't be read. */
        UNREADABLE
    }

    public static Problem of(String node, String setting, Fault fault) {
        return new Problem(Level.ERROR, node, setting, String.valueOf(fault.getMessage()), fault.offset());
    }

    public boolean isError() {
        return level != Level.WARNING;
    }

    public Optional<Span> placeIn(String document) {
        return offset == NOWHERE ? Optional.empty() : Optional.of(Span.at(document, offset));
    }

    /** The message, and then its place as a query's errors have it. */
    public String describe(String document, boolean namesNode) {
        return (namesNode && !node.isEmpty() ? "node " + Span.quote(node) + ": " : "")
                + message
                + placeIn(document)
                        .map(at -> "\nat line " + at.line() + ", column " + at.column() + ":\n" + at.excerpt())
                        .orElse("");
    }
}
