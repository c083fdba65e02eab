package io.millrace.engine.internal.plan;

import io.millrace.engine.InvalidPipelineException;
import io.millrace.engine.JobOptions;
import io.millrace.engine.tooling.StateBudget;
import io.millrace.operators.internal.Durations;
import io.millrace.row.diagnostic.Wording;
import io.millrace.row.internal.RowBytes;
import java.time.Duration;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A {@link JobOptions}' content. An inline job has no ring settings. */
public record JobSettings(
        @Nullable RingSettings rings,
        boolean singleThreaded,
        long stateLimitBytes,
        StateBudget stateBudget,
        int maxRowBytes,
        Duration closeTimeout,
        Duration retryFor,
        boolean jmx,
        Wording wording,
        @Nullable JournalSettings journal) {
    public static final Duration DEFAULT_RETRY_FOR = Duration.ofMinutes(5);

    private static final int MIN_ROW_BYTES = 64;

    public JobSettings {
        if (stateLimitBytes <= 0) {
            throw new InvalidPipelineException("the state limit is " + stateLimitBytes + " bytes: give more than 0");
        }
        if (maxRowBytes < MIN_ROW_BYTES || maxRowBytes > RowBytes.MAX_BYTES) {
            throw new InvalidPipelineException(
                    "the row limit is " + maxRowBytes + " bytes: give " + MIN_ROW_BYTES + " to " + RowBytes.MAX_BYTES);
        }
        if (retryFor.isNegative()) {
            throw new InvalidPipelineException(
                    "the time for retries is " + Durations.spell(retryFor) + ": give 0 or more");
        }
        if (closeTimeout.isNegative() || closeTimeout.isZero()) {
            throw new InvalidPipelineException(
                    "the close timeout is " + Durations.spell(closeTimeout) + ": give more than 0");
        }
    }

    public static JobSettings defaults(boolean staged) {
        return new JobSettings(
                staged ? RingSettings.DEFAULTS : null,
                false,
                2L << 30,
                StateBudget.UNLIMITED,
                RowBytes.DEFAULT_MAX_BYTES,
                Duration.ofSeconds(30),
                DEFAULT_RETRY_FOR,
                false,
                Wording.JAVA,
                null);
    }

    public JobSettings withRings(String option, UnaryOperator<RingSettings> change) {
        if (rings == null) {
            throw new InvalidPipelineException(option
                    + " is for staged jobs, since an inline job has no ring or thread: start from JobOptions.staged()");
        }
        return new JobSettings(
                change.apply(rings),
                singleThreaded,
                stateLimitBytes,
                stateBudget,
                maxRowBytes,
                closeTimeout,
                retryFor,
                jmx,
                wording,
                journal);
    }

    public JobSettings withSingleThread() {
        if (rings != null) {
            throw new InvalidPipelineException(
                    "singleThreaded is for inline jobs, since a staged job has threads of its own: use singleProducer()");
        }
        return new JobSettings(
                null, true, stateLimitBytes, stateBudget, maxRowBytes, closeTimeout, retryFor, jmx, wording, journal);
    }

    public JobSettings withStateLimitBytes(long bytes) {
        return new JobSettings(
                rings, singleThreaded, bytes, stateBudget, maxRowBytes, closeTimeout, retryFor, jmx, wording, journal);
    }

    public JobSettings withStateBudget(StateBudget budget) {
        return new JobSettings(
                rings,
                singleThreaded,
                stateLimitBytes,
                budget,
                maxRowBytes,
                closeTimeout,
                retryFor,
                jmx,
                wording,
                journal);
    }

    public JobSettings withMaxRowBytes(int bytes) {
        return new JobSettings(
                rings,
                singleThreaded,
                stateLimitBytes,
                stateBudget,
                bytes,
                closeTimeout,
                retryFor,
                jmx,
                wording,
                journal);
    }

    public JobSettings withCloseTimeout(Duration timeout) {
        return new JobSettings(
                rings,
                singleThreaded,
                stateLimitBytes,
                stateBudget,
                maxRowBytes,
                timeout,
                retryFor,
                jmx,
                wording,
                journal);
    }

    public JobSettings withRetryFor(Duration limit) {
        return new JobSettings(
                rings,
                singleThreaded,
                stateLimitBytes,
                stateBudget,
                maxRowBytes,
                closeTimeout,
                limit,
                jmx,
                wording,
                journal);
    }

    public JobSettings withWording(Wording other) {
        return new JobSettings(
                rings,
                singleThreaded,
                stateLimitBytes,
                stateBudget,
                maxRowBytes,
                closeTimeout,
                retryFor,
                jmx,
                other,
                journal);
    }

    public JobSettings withJmx() {
        return new JobSettings(
                rings,
                singleThreaded,
                stateLimitBytes,
                stateBudget,
                maxRowBytes,
                closeTimeout,
                retryFor,
                true,
                wording,
                journal);
    }

    /** The settings of a warm-up's stand-in job, which the host application must not notice. */
    public JobSettings forStandIn(@Nullable JournalSettings ownJournal) {
        return new JobSettings(
                rings,
                singleThreaded,
                stateLimitBytes,
                stateBudget,
                maxRowBytes,
                closeTimeout,
                retryFor,
                false,
                wording,
                ownJournal);
    }

    public JobSettings withJournal(JournalSettings settings) {
        return new JobSettings(
                rings,
                singleThreaded,
                stateLimitBytes,
                stateBudget,
                maxRowBytes,
                closeTimeout,
                retryFor,
                jmx,
                wording,
                settings);
    }
}
