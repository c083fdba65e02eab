package io.millrace.engine.internal.graph;

/** A sink that holds rows before it writes them. The thread that calls the sink asks. */
public interface BufferedSink {
    /** How many of the rows that it took will never be written, since a write has failed. It reports each once. */
    long takeLostRows();
}
