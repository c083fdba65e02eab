package io.millrace.pipelines.internal;

import java.util.function.Supplier;

/** Says that arguments or settings make no sense together. */
public final class UsageException extends IllegalArgumentException {
    public UsageException(String message) {
        super(Addresses.shown(message));
    }

    /** Makes something of an argument, by a library call whose refusal is worded for users. */
    public static <T> T wording(Supplier<T> call) {
        try {
            return call.get();
        } catch (IllegalArgumentException e) {
            throw new UsageException(String.valueOf(e.getMessage()));
        }
    }
}
