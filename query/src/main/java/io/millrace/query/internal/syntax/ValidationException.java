package io.millrace.query.internal.syntax;

import io.millrace.query.internal.redact.LiteralHider;
import io.millrace.row.diagnostic.Diagnosed;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.Remedy;
import io.millrace.row.diagnostic.Wording;
import io.millrace.row.internal.RowText;
import java.util.function.Supplier;

/** An error at one place of a query, a pipe or a pipeline file. Each public API turns it into its own exception. */
public final class ValidationException extends RuntimeException implements Diagnosed {
    private final transient Located where;
    private final transient Diagnostic diagnostic;
    private final boolean readsMasked;

    /** Unless there are remedies, {@code problem} ends with the fix. */
    public ValidationException(Located where, String problem, Remedy... remedies) {
        this(where, Diagnostic.of(Diagnostic.Code.INVALID, RowText.printable(problem), remedies));
    }

    public ValidationException(Located where, Diagnostic diagnostic) {
        this(placed(where, diagnostic, false), where, false);
    }

    private ValidationException(Diagnostic placed, Located where, boolean readsMasked) {
        super(placed.summary(Wording.JAVA));
        this.where = where;
        this.diagnostic = placed;
        this.readsMasked = readsMasked;
    }

    /** The same refusal, of a query that reads masked fields: it shows none of the literals that may be their values. */
    public ValidationException withoutLiterals() {
        return new ValidationException(placed(where, diagnostic, true), where, true);
    }

    /** The same refusal, at its place in the document that the query came of. */
    public ValidationException movedTo(Located place) {
        return new ValidationException(placed(place, diagnostic, readsMasked), place, readsMasked);
    }

    /** Whether its query is known to, so that whoever shows a document around that query has to hide its literals. */
    public boolean readsMasked() {
        return readsMasked;
    }

    private static Diagnostic placed(Located where, Diagnostic diagnostic, boolean readsMasked) {
        Diagnostic placed = diagnostic.withPlace(where.position());
        return where instanceof Span ? LiteralHider.hide(placed, readsMasked) : placed;
    }

    /** Refuses a part of SQL that Millrace lacks. */
    public static ValidationException unsupported(Span where, String what, String instead) {
        return new ValidationException(where, what + " is not supported" + (instead.isEmpty() ? "" : ": " + instead));
    }

    public Located where() {
        return where;
    }

    @Override
    public Diagnostic diagnostic() {
        return diagnostic;
    }

    /** Runs some planning, and reports what the engine refuses at this part of the query. */
    public static <T> T at(Span span, Supplier<T> planning) {
        try {
            return planning.get();
        } catch (IllegalArgumentException e) {
            throw new ValidationException(span, String.valueOf(e.getMessage()));
        }
    }
}
