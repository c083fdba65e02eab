package io.millrace.journal.internal;

import java.io.IOException;

/** Stored bytes are not what was written, or are missing. */
public final class DamageException extends IOException {
    private static final long serialVersionUID = 1;

    public DamageException(String message) {
        super(message);
    }
}
