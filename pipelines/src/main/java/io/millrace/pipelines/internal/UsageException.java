package io.millrace.pipelines.internal;

import io.millrace.engine.internal.client.Secrets;
import io.millrace.query.internal.redact.LiteralHider;
import io.millrace.row.diagnostic.Diagnosed;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.Remedy;
import java.util.function.Supplier;

/** Says that arguments or settings make no sense together. */
public final class UsageException extends IllegalArgumentException implements Diagnosed {
    private final transient Diagnostic diagnostic;

    public UsageException(String message, Remedy... remedies) {
        this(Diagnostic.of(Diagnostic.Code.INVALID, message, remedies));
    }

    /** For a library's refusal of a user's argument. */
    public UsageException(Exception refusal) {
        this(Diagnostic.of(refusal).withCode(Diagnostic.Code.INVALID));
    }

    public UsageException(Diagnostic diagnostic) {
        super(withoutSecrets(diagnostic.toString()));
        this.diagnostic = diagnostic.withMessage(withoutSecrets(diagnostic.message()));
    }

    @Override
    public Diagnostic diagnostic() {
        return diagnostic;
    }

    /** The same, of a text that was refused before it was known to read masked fields. */
    public UsageException withoutLiterals() {
        UsageException hidden = new UsageException(LiteralHider.hide(diagnostic, true));
        hidden.setStackTrace(getStackTrace());
        return hidden;
    }

    /** A message that may quote arguments, without the passwords of any addresses. */
    public static String withoutSecrets(String message) {
        return Secrets.hideInAddresses(message);
    }

    /** Makes a library call on a user's argument, and turns its refusal into this exception. */
    public static <T> T wording(Supplier<T> call) {
        try {
            return call.get();
        } catch (IllegalArgumentException e) {
            throw new UsageException(e);
        }
    }
}
