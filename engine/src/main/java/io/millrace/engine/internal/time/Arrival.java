package io.millrace.engine.internal.time;

/** What an {@link InputWatermark} asks about the row at hand if its time jumps, and where it reports an early one. */
public interface Arrival {
    long sequence();

    /** Where it stood in its source. */
    long position();

    /** The job's clock, as a replay will have it too; the least long if that says nothing about this input's rows. */
    long clockNs();

    /** Counts rows that have turned out to be early. The rest describes the first of them. */
    void onEarly(int rows, long timeNs, long sequence, long position);
}
