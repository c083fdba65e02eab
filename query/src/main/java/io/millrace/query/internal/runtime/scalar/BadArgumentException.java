package io.millrace.query.internal.runtime.scalar;

/**
 * Thrown with what an argument should have been. The query is refused if the argument is a literal, and otherwise the
 * row fails.
 */
public final class BadArgumentException extends RuntimeException {
    private final String wanted;

    public BadArgumentException(String wanted) {
        super(wanted, null, false, false);
        this.wanted = wanted;
    }

    /** Such as {@code a time zone like 'Asia/Tokyo'}. */
    public String wanted() {
        return wanted;
    }
}
