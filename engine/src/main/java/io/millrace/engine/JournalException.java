package io.millrace.engine;

import io.millrace.row.diagnostic.Diagnosed;
import io.millrace.row.diagnostic.Diagnostic;
import org.jspecify.annotations.Nullable;

/** Says why a journal can't be opened, read or written, or doesn't fit the pipeline. The message is fit to show to a user. */
public final class JournalException extends RuntimeException implements Diagnosed {
    private final transient Diagnostic diagnostic;

    /** A failure with this cause, if it has one. */
    public JournalException(String message, @Nullable Throwable cause) {
        this(Diagnostic.of(cause == null ? Diagnostic.Code.JOURNAL_MISMATCH : Diagnostic.Code.IO, message), cause);
    }

    /** The same, where a setting may be the fix. */
    public JournalException(Diagnostic diagnostic, @Nullable Throwable cause) {
        super(diagnostic.toString(), cause);
        this.diagnostic = diagnostic;
    }

    @Override
    public Diagnostic diagnostic() {
        return diagnostic;
    }
}
