package io.millrace.query;

/**
 * Says what is wrong with a query's text, and where. The message has the problem with a suggestion, the line and column,
 * and that line of the query over a caret.
 */
public final class QueryException extends IllegalArgumentException {
    private final int line;
    private final int column;

    QueryException(String problem, int line, int column, String excerpt) {
        super(problem + "\nat line " + line + ", column " + column + ":\n" + excerpt);
        this.line = line;
        this.column = column;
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
