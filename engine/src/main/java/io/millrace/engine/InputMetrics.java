package io.millrace.engine;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * What became of one input's rows. At any time, {@code read = processed + bad + late + shed}. Immutable. Only Millrace
 * implements this interface.
 */
public interface InputMetrics {
    /** The input's name. */
    String name();

    /** The rows that the job has begun to process, or has shed. */
    long read();

    /** The rows that were neither bad, late nor shed. A row that a filter stopped is one of them. */
    long processed();

    /** The rows that could not be read, had no time, or made a function fail. */
    long bad();

    /** The rows that no window could take any more. */
    long late();

    /** The rows that were dropped at a full ring, or were still waiting when the job failed or {@link RowStream#take} ended it. */
    long shed();

    /** The checks since this start that repeated a request, and got its first answer. They bring no row, and so are not among those that were read. */
    long repeats();

    /** The rows that were dated well ahead of those around them, and so moved no watermark. They are among the processed ones. */
    long early();

    /** Names the first of those, for a message: its sequence number, its place in its source, and its time. */
    Optional<String> firstEarly();

    /** How far the watermark is held behind the highest trusted time: the stated bound, or what has been learnt so far. */
    Duration outOfOrderness();

    /** The input's watermark; empty before it has one and after it has ended. */
    Optional<Instant> watermark();

    /** How far the watermark is behind the job's clock. */
    Optional<Duration> lag();

    /**
     * The time that its watermark has to reach before a window, a join or a timer after it gives the first of the results that it holds. Empty if
     * none waits for this input, or if the clock will move the watermark, as with an idle timeout.
     */
    Optional<Instant> awaitedWatermark();

    /** The bytes of log that its server keeps for this input alone, such as a replication slot's WAL. Empty if it keeps none. */
    OptionalLong retainedBytes();
}
