package io.millrace.query.internal.runtime.scalar;

/** Says what an argument should have been. It refuses the query if that is a literal, and else fails the row. */
public final class ArgumentErrors extends RuntimeException {
    private final String wanted;

    public ArgumentErrors(String wanted) {
        super(wanted, null, false, false);
        this.wanted = wanted;
    }

    /** Such as {@code a time zone like 'Asia/Tokyo'}. */
    public String wanted() {
        return wanted;
    }
}
