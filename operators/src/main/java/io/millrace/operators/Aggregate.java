package io.millrace.operators;

import java.time.Duration;

/** One computed field of a group's result, from {@link Aggregates}. Immutable. Only Millrace implements this interface. */
public interface Aggregate {
    /** Names the result's field. Without this it is named like {@code sum(size)}. */
    Aggregate as(String name);

    /** For a look-back: covers the key's rows so far whose times are from this long before the row's up to the row's, ends included. */
    Aggregate over(Duration span);

    /** For a look-back: covers this many of the key's last rows to arrive, the row itself among them. */
    Aggregate overRows(int rows);
}
