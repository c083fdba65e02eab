package io.millrace.engine.internal.flow;

import io.millrace.engine.FailurePolicy;
import io.millrace.engine.Verdict;
import io.millrace.engine.internal.metrics.StepCounters;
import io.millrace.operators.internal.Operator;
import io.millrace.row.BadRowException;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateLimitException;
import org.jspecify.annotations.Nullable;

/** Applies a pipeline's failure policy. */
final class BadRows {
    private static final Schema LETTER = FailurePolicy.DEAD_LETTER;

    private final Trace trace;
    private final boolean failsJob;
    private final boolean sparesPublishers;
    private final boolean journaled;
    private final @Nullable Operator deadLetters;
    private final FlatRow letter = FlatRow.allocate(LETTER, FlatRow.MAX_BYTES);

    BadRows(
            Trace trace,
            boolean failsJob,
            boolean sparesPublishers,
            boolean journaled,
            @Nullable Operator deadLetters) {
        this.trace = trace;
        this.failsJob = failsJob;
        this.sparesPublishers = sparesPublishers;
        this.journaled = journaled;
        this.deadLetters = deadLetters;
    }

    boolean isFatal(Throwable cause) {
        return (failsJob && !(sparesPublishers && trace.isPublished()))
                || cause instanceof Error
                || cause instanceof StateLimitException;
    }

    /** A step failed on a row. */
    void reject(StepCounters step, FlatRow row, Throwable cause) {
        step.bad().increment();
        trace.mark(Verdict.BAD);
        if (isFatal(cause)) {
            throw Failures.of(step.name(), trace.rowSequence(), trace.place(), cause, mend(cause));
        }
        if (deadLetters != null) {
            send(deadLetters, step.name(), Failures.reason(cause), row.toString());
        }
    }

    /** A source could not read a record. Its reason already says where that is. */
    void unreadable(StepCounters input, String reason, String text) {
        input.bad().increment();
        trace.mark(Verdict.BAD);
        if (failsJob) {
            throw Failures.of(input.name(), trace.sequence(), null, new BadRowException(reason, text), mend(null));
        }
        if (deadLetters != null) {
            send(deadLetters, input.name(), reason, text);
        }
    }

    /** The user has had a row passed over. */
    void skipped(StepCounters step, String text) {
        step.bad().increment();
        trace.mark(Verdict.BAD);
        if (deadLetters != null) {
            send(deadLetters, step.name(), "it was skipped on request", text);
        }
    }

    private String mend(@Nullable Throwable cause) {
        if (!journaled || cause instanceof StateLimitException || cause instanceof OutOfMemoryError) {
            return "";
        }
        return trace.isFiring()
                ? ". A restart will meet this result again: go past it with a failure policy that drops it (--on-error drop)"
                : Failures.skipHint(trace.rowSequence());
    }

    private void send(Operator target, String step, String reason, String text) {
        letter.clear()
                .set(LETTER.stringField("input"), trace.inputName())
                .set(LETTER.stringField("operator"), step)
                .set(LETTER.longField("sequence"), trace.rowSequence())
                .set(LETTER.stringField("place"), trace.place())
                .set(LETTER.stringField("reason"), Failures.storable(reason))
                .set(LETTER.stringField("row"), Failures.storable(text));
        target.onRow(letter, Operator.NO_TIME);
    }
}
