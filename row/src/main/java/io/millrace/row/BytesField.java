package io.millrace.row;

/** A handle on a BYTES field, from {@link Schema#bytesField}. Immutable; any thread may use it. */
public interface BytesField extends Field {}
