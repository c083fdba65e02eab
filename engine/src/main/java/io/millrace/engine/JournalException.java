package io.millrace.engine;

import org.jspecify.annotations.Nullable;

/** Says why a journal can't be opened, read or written, or doesn't fit the pipeline. The message is fit to show to a user. */
public final class JournalException extends RuntimeException {
    /** A failure with this cause, if it has one. */
    public JournalException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
