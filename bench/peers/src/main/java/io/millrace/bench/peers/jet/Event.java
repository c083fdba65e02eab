package io.millrace.bench.peers.jet;

/** Events wait in queues between vertices, so none is reused. */
record Event(long timeMs, Object key, long amount) {}
