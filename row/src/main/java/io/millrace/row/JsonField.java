package io.millrace.row;

/** A handle on a JSON field, from {@link Schema#jsonField}. Immutable; any thread may use it. */
public interface JsonField extends Field {}
