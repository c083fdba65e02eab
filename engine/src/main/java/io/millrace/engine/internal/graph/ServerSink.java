package io.millrace.engine.internal.graph;

/** Marks a sink that writes to a server, which can refuse one of its rows. */
public interface ServerSink {}
