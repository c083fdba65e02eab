package io.millrace.cli.internal;

/** Says that the arguments make no sense together. */
final class UsageException extends RuntimeException {
    UsageException(String message) {
        super(message);
    }
}
