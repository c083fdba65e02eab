package io.millrace.engine.internal.adapt;

import io.millrace.engine.Sink;

/** A sink of objects, which the graph can hold to its stream's schema as it is added. */
public interface ObjectSink extends Sink {
    ObjectCodec<?> codec();
}
