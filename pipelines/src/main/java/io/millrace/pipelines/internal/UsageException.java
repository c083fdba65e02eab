package io.millrace.pipelines.internal;

import io.millrace.engine.internal.client.Secrets;
import java.util.function.Supplier;

/** Says that arguments or settings make no sense together. */
public final class UsageException extends IllegalArgumentException {
    public UsageException(String message) {
        super(withoutSecrets(message));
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
            throw new UsageException(String.valueOf(e.getMessage()));
        }
    }
}
