package io.millrace.operators;

/** One computed field of a group's result, from {@link Aggregates}. Immutable. Only Millrace implements this interface. */
public interface Aggregate {
    /** Names the result's field. Without this it is named like {@code sum(size)}. */
    Aggregate as(String name);
}
