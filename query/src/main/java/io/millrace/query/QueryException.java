package io.millrace.query;

import io.millrace.row.diagnostic.Diagnosed;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.TextPosition;

/**
 * Says what is wrong with a query's text, and where. The message has the problem with a suggestion, the line and column,
 * and that line of the query over a caret.
 */
public final class QueryException extends IllegalArgumentException implements Diagnosed {
    private final transient Diagnostic diagnostic;
    private final int line;
    private final int column;

    QueryException(Diagnostic diagnostic) {
        super(diagnostic.toString());
        TextPosition place = diagnostic.place().orElseThrow();
        this.diagnostic = diagnostic;
        this.line = place.line();
        this.column = place.column();
    }

    @Override
    public Diagnostic diagnostic() {
        return diagnostic;
    }

    /** The line of the error, from 1. */
    public int line() {
        return line;
    }

    /** The column of the error, in Unicode characters from 1. */
    public int column() {
        return column;
    }
}
