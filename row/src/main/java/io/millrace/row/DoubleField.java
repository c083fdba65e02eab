package io.millrace.row;

/** A handle on a DOUBLE field, from {@link Schema#doubleField}. Immutable; any thread may use it. */
public interface DoubleField extends Field {}
