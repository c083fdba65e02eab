package io.millrace.bench.workload;

/**
 * Events that are made beforehand, and sent again and again: each lap has the same ones, later in event time. No result depends on
 * events more than a lap before it. Immutable; any thread may read it.
 *
 * <p>A run's checksum is the sum of its results' digests. A digest is linear in all that grows from lap to lap, so that
 * {@link Checksum} can tell the right sum for any number of laps from the first three.
 */
public interface Workload {
    /** The events that one lap sends. */
    int eventsPerLap();

    /** The checksum of a run of so many laps, whose input then ends. */
    long slowChecksum(int laps);
}
