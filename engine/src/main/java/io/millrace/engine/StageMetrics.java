package io.millrace.engine;

import java.time.Duration;

/** How busy one of a job's threads is. An inline job has one stage, with no ring. Immutable. Only Millrace implements this interface. */
public interface StageMetrics {
    /** The thread's name, as {@link Pipeline#explain} shows it; {@code inline} in an inline job. */
    String name();

    /** The size of the ring that it reads. */
    int ringSlots();

    /** The slots that wait to be read. */
    long ringDepth();

    /** How long others have waited, in all, for room in its ring or for the lock of an inline job. */
    Duration blocked();
}
