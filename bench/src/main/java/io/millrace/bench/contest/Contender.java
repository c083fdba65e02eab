package io.millrace.bench.contest;

/** One engine at work on one workload. The thread that made it owns it. */
public interface Contender {
    /** Sends the events of the next laps, and returns once the engine has taken the last. Some may still wait in its bounded buffers. */
    void run(int laps) throws Exception;

    /** Ends the input, waits until the last result has been added, and frees all that the engine holds. */
    void finish() throws Exception;
}
