package io.millrace.row;

/** A handle on a TIMESTAMP field, from {@link Schema#timestampField}. Immutable; any thread may use it. */
public interface TimestampField extends Field {}
