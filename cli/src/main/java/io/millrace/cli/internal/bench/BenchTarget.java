package io.millrace.cli.internal.bench;

/** What a {@link LoadGenerator} sends rows to. It tells a {@link Stopwatch} of each once it has dealt with it. */
interface BenchTarget {
    /** Sends the tape's next row, and waits for room if it must. */
    void send(RecordedRows tape);

    /** Throws if rows that were sent will never be dealt with. */
    void check();
}
