package io.millrace.bench.peers.flink;

/** Turns a workload's events into records. The source's thread owns it, and a record is valid until the next is made. */
interface RecordFactory<T> {
    long timeMs(long lap, int index);

    T make(long lap, int index);
}
