package io.millrace.row;

import io.millrace.row.diagnostic.Diagnosed;
import io.millrace.row.diagnostic.Diagnostic;

/**
 * Says that one row can't be used: a value doesn't parse, doesn't fit its type, or is NULL where one is needed. Thrown
 * by a source or inside a job, it follows the pipeline's failure policy.
 */
public final class BadRowException extends RuntimeException implements Diagnosed {
    private final transient Diagnostic diagnostic;
    private final String rowText;
    private String plainCause = "";
    private boolean quotesNothing;

    /** Creates one whose message names the field, the value and the fix. */
    public BadRowException(String message) {
        this(message, "");
    }

    /** For a record that never became a row: {@code rowText} is what was read, and goes to the dead letters. */
    public BadRowException(String message, String rowText) {
        this(Diagnostic.of(Diagnostic.Code.BAD_ROW, message), rowText);
    }

    /** The same, where a setting may be the fix. */
    public BadRowException(Diagnostic diagnostic, String rowText) {
        super(diagnostic.toString());
        this.diagnostic = diagnostic;
        this.rowText = rowText;
    }

    /**
     * Adds a cause that quotes nothing of the record, such as {@code field 'amount' holds no DECIMAL(18, 2)}, and returns this exception. An input with
     * {@linkplain FieldType#MASKED_STRING masked fields} reports only that and the record's place, since a shifted column can put a card's number into any message.
     */
    public BadRowException withPlainCause(String cause) {
        plainCause = cause;
        return this;
    }

    /** Says that the whole message, with its place and remedies, may be shown for a masked input, and returns this exception. */
    public BadRowException quotingNothing() {
        quotesNothing = true;
        return this;
    }

    /** Whether {@link #quotingNothing} was called. */
    public boolean quotesNothing() {
        return quotesNothing;
    }

    /** What {@link #withPlainCause} gave, or an empty string. */
    public String plainCause() {
        return plainCause;
    }

    /** The record as it was read, or an empty string. */
    public String rowText() {
        return rowText;
    }

    @Override
    public Diagnostic diagnostic() {
        return diagnostic;
    }
}
