package io.millrace.pipelines.internal.document;

import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.TextPosition;

/**
 * An error or a warning about a flow.
 *
 * @param node its id, or empty
 * @param setting its name, or empty
 */
public record Problem(Level level, String node, String setting, Diagnostic diagnostic) {
    /** How bad it is. */
    public enum Level {
        WARNING,
        /** The flow is wrong. */
        ERROR,
        /** A source or a server that it names can't be read. */
        UNREADABLE;

        public Diagnostic diagnostic(String message) {
            return Diagnostic.of(
                    switch (this) {
                        case WARNING -> Diagnostic.Code.WARNING;
                        case ERROR -> Diagnostic.Code.INVALID;
                        case UNREADABLE -> Diagnostic.Code.IO;
                    },
                    message);
        }
    }

    public static Problem of(String node, String setting, ValidationException error) {
        return new Problem(Level.ERROR, node, setting, error.diagnostic());
    }

    /** One that has no place, and no remedy beside its message. */
    public static Problem of(Level level, String node, String message) {
        return new Problem(level, node, "", level.diagnostic(message));
    }

    public boolean isError() {
        return level != Level.WARNING;
    }

    /** The index in the document of the char that it points at, or {@link SourcedText#NOWHERE}. */
    public int offset() {
        return diagnostic.place().map(TextPosition::offset).orElse(SourcedText.NOWHERE);
    }

    /** Its diagnostic, which starts with its node if it has one. */
    public Diagnostic withNode() {
        return node.isEmpty() ? diagnostic : diagnostic.prefixed("node " + Span.quote(node) + ": ");
    }
}
