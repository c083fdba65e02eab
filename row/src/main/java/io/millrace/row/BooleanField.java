package io.millrace.row;

/** A handle on a BOOLEAN field, from {@link Schema#booleanField}. Immutable; any thread may use it. */
public interface BooleanField extends Field {}
