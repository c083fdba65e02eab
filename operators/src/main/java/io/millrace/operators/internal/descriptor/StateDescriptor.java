package io.millrace.operators.internal.descriptor;

import io.millrace.operators.State;
import io.millrace.row.Schema;

/** The one {@link State}. Only a map has keys of another schema than its values'. */
public record StateDescriptor<T>(String name, Class<T> access, Schema keys, Schema values) implements State<T> {}
