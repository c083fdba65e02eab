package io.millrace.state.internal;

/** An operator's state cannot grow any further. The store can still be closed. */
public final class StateLimitException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public StateLimitException(String message) {
        super(message);
    }

    StateLimitException(String message, Throwable cause) {
        super(message, cause);
    }
}
