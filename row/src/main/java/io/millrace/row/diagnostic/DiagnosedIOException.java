package io.millrace.row.diagnostic;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Says why a source or a sink can't be used, where a {@link Setting} may fix that. */
public final class DiagnosedIOException extends IOException implements Diagnosed {
    private final transient Diagnostic diagnostic;

    /** The message names the source or the sink, and what is wrong. */
    public DiagnosedIOException(String message, Remedy... remedies) {
        this(Diagnostic.of(Diagnostic.Code.IO, message, remedies), null);
    }

    /** For a diagnostic that came from elsewhere. */
    public DiagnosedIOException(Diagnostic diagnostic, @Nullable Throwable cause) {
        super(diagnostic.toString(), cause);
        this.diagnostic = diagnostic.withCode(Diagnostic.Code.IO);
    }

    @Override
    public Diagnostic diagnostic() {
        return diagnostic;
    }
}
