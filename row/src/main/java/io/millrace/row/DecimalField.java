package io.millrace.row;

/** A handle on a DECIMAL field, from {@link Schema#decimalField}. Immutable; any thread may use it. */
public interface DecimalField extends Field {}
