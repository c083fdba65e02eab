package io.millrace.row;

/** A handle on a BIGINT field, from {@link Schema#longField}. Immutable; any thread may use it. */
public interface LongField extends Field {}
