package io.millrace.operators;

/** A value that is read from a match, for a condition or a result. {@link MatchValues} makes them. Immutable. Only Millrace implements this interface. */
public interface MatchValue {
    /** The same value under this field name. */
    MatchValue as(String name);

    /** For a first or last row: the one so many of the variable's rows further in, from 0 to 1,000. */
    MatchValue offset(int rows);

    /** For a first or last row: the one so many of the key's rows before it, from 0 to 1,000. That may lie before the match. */
    MatchValue back(int rows);

    /** Where each row of a match is given, the value over the whole match, and not over its rows so far. */
    MatchValue ofWholeMatch();
}
