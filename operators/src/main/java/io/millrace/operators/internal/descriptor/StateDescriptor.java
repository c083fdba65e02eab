package io.millrace.operators.internal.descriptor;

import io.millrace.operators.State;
import io.millrace.row.Schema;

/** The only implementation of {@link State}. {@code keys} differs from {@code values} only for a map. */
public record StateDescriptor<T>(String name, Class<T> access, Schema keys, Schema values) implements State<T> {}
