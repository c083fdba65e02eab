package io.millrace.query.internal.syntax;

/** An error in a query's text. The public API turns it into its own exception. */
public final class Refusal extends RuntimeException {
    private final transient Span where;

    /** {@code problem} should end with the fix. */
    public Refusal(Span where, String problem) {
        super(Span.printable(problem));
        this.where = where;
    }

    /** Refuses a part of SQL that Millrace lacks. */
    public static Refusal unsupported(Span where, String what, String instead) {
        return new Refusal(where, what + " is not supported" + (instead.isEmpty() ? "" : ": " + instead));
    }

    public Span where() {
        return where;
    }
}
