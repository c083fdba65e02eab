package io.millrace.engine;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Says that a server is unavailable, and that the same call may succeed later. A running job answers a {@link Source} or a {@link Destination}
 * that throws it with retries, up to {@link JobOptions#retryFor}. A job that is starting fails.
 */
public final class UnavailableException extends IOException {
    /** The message names the server and what went wrong. It is logged, so neither it nor the cause may hold a secret. */
    public UnavailableException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
