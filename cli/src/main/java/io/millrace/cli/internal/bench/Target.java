package io.millrace.cli.internal.bench;

/** What a {@link Sender} sends rows to. It tells a {@link Stopwatch} of each once it has dealt with it. */
interface Target {
    /** Sends the tape's next row, and waits for room if it must. */
    void send(Tape tape);

    /** Throws if rows that were sent will never be dealt with. */
    void check();
}
