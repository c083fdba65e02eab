package io.millrace.engine.internal.plan;

import io.millrace.engine.InvalidPipelineException;
import io.millrace.engine.JobOptions;
import io.millrace.engine.tooling.StateBudget;
import io.millrace.operators.internal.Durations;
import io.millrace.row.diagnostic.Wording;
import io.millrace.row.internal.RowBytes;
import java.time.Duration;
import java.util.function.Consumer;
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
        RingSettings changed = change.apply(rings);
        return with(draft -> draft.rings = changed);
    }

    public JobSettings withSingleThread() {
        if (rings != null) {
            throw new InvalidPipelineException(
                    "singleThreaded is for inline jobs, since a staged job has threads of its own: use singleProducer()");
        }
        return with(draft -> draft.singleThreaded = true);
    }

    public JobSettings withStateLimitBytes(long bytes) {
        return with(draft -> draft.stateLimitBytes = bytes);
    }

    public JobSettings withStateBudget(StateBudget budget) {
        return with(draft -> draft.stateBudget = budget);
    }

    public JobSettings withMaxRowBytes(int bytes) {
        return with(draft -> draft.maxRowBytes = bytes);
    }

    public JobSettings withCloseTimeout(Duration timeout) {
        return with(draft -> draft.closeTimeout = timeout);
    }

    public JobSettings withRetryFor(Duration limit) {
        return with(draft -> draft.retryFor = limit);
    }

    public JobSettings withWording(Wording other) {
        return with(draft -> draft.wording = other);
    }

    public JobSettings withJmx() {
        return with(draft -> draft.jmx = true);
    }

    /** The settings of a warm-up's stand-in job, which the host application must not notice. */
    public JobSettings forStandIn(@Nullable JournalSettings ownJournal) {
        return with(draft -> {
            draft.jmx = false;
            draft.journal = ownJournal;
        });
    }

    public JobSettings withJournal(JournalSettings settings) {
        return with(draft -> draft.journal = settings);
    }

    private JobSettings with(Consumer<Draft> change) {
        Draft draft = new Draft();
        change.accept(draft);
        return new JobSettings(
                draft.rings,
                draft.singleThreaded,
                draft.stateLimitBytes,
                draft.stateBudget,
                draft.maxRowBytes,
                draft.closeTimeout,
                draft.retryFor,
                draft.jmx,
                draft.wording,
                draft.journal);
    }

    /** A copy whose components can be set. */
    private final class Draft {
        @Nullable
        RingSettings rings = rings();

        boolean singleThreaded = singleThreaded();
        long stateLimitBytes = stateLimitBytes();
        StateBudget stateBudget = stateBudget();
        int maxRowBytes = maxRowBytes();
        Duration closeTimeout = closeTimeout();
        Duration retryFor = retryFor();
        boolean jmx = jmx();
        Wording wording = wording();

        @Nullable
        JournalSettings journal = journal();
    }
}
