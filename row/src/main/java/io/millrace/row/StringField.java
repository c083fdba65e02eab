package io.millrace.row;

/** A handle on a STRING field, from {@link Schema#stringField}. Immutable; any thread may use it. */
public interface StringField extends Field {}
