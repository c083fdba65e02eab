package io.millrace.engine.internal.stage;

import io.millrace.engine.FailurePolicy;
import io.millrace.engine.JobFailedException;
import io.millrace.engine.Source;
import io.millrace.engine.Verdict;
import io.millrace.engine.internal.context.EntryContext;
import io.millrace.engine.internal.context.StepObserver;
import io.millrace.engine.internal.lifecycle.JobFailures;
import io.millrace.engine.internal.lifecycle.JobRemedies;
import io.millrace.engine.internal.metrics.StepCounters;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.WrongResultException;
import io.millrace.row.BadRowException;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateLimitException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Applies a pipeline's failure policy. */
public final class BadRowHandler {
    private static final Schema LETTER = FailurePolicy.DEAD_LETTER;

    private final EntryContext entryContext;
    private final StepObserver observer;
    private final boolean failsJob;
    private final boolean sparesPublishers;
    private final boolean journaled;
    private final @Nullable Operator deadLetters;
    private final FlatRow letter = FlatRow.allocate(LETTER, FlatRow.MAX_BYTES);

    BadRowHandler(
            EntryContext entryContext,
            StepObserver observer,
            boolean failsJob,
            boolean sparesPublishers,
            boolean journaled,
            @Nullable Operator deadLetters) {
        this.entryContext = entryContext;
        this.observer = observer;
        this.failsJob = failsJob;
        this.sparesPublishers = sparesPublishers;
        this.journaled = journaled;
        this.deadLetters = deadLetters;
    }

    boolean isFatal(Throwable cause) {
        return (failsJob && !(sparesPublishers && entryContext.isPublished())) || isAlwaysFatal(cause);
    }

    static boolean isAlwaysFatal(Throwable cause) {
        return cause instanceof Error || cause instanceof StateLimitException || cause instanceof WrongResultException;
    }

    StepObserver observer() {
        return observer;
    }

    /** A step failed on a row. */
    public void reject(StepCounters step, FlatRow row, Throwable cause) {
        reject(step, row, FlatRow::toString, cause);
    }

    /** The same, where {@code texts} says how a dead letter shows the row. */
    void reject(StepCounters step, FlatRow row, Function<FlatRow, String> texts, Throwable cause) {
        step.bad().increment();
        entryContext.mark(Verdict.BAD);
        observer.onBad(step.name(), row, cause);
        if (isFatal(cause)) {
            throw withFix(JobFailures.of(step.name(), entryContext.rowSequence(), entryContext.place(), cause));
        }
        if (deadLetters != null) {
            send(deadLetters, step.name(), JobFailures.reason(cause), texts.apply(row));
        }
    }

    /** A source could not read a record. Its reason already says where that is. */
    public void unreadable(StepCounters input, @Nullable Source source, String reason, String text) {
        input.bad().increment();
        entryContext.mark(Verdict.BAD);
        if (failsJob) {
            JobFailedException failure =
                    JobFailures.of(input.name(), entryContext.sequence(), null, new BadRowException(reason, text));
            throw journaled && source != null && source.mayRepeatRecords()
                    ? JobFailures.onRestart(
                            failure,
                            "The row is in the journal, and a restart may also read it anew",
                            JobRemedies.SKIP.advise(
                                    "correct it where it is stored and go past the old one with",
                                    Long.toString(entryContext.rowSequence())),
                            JobRemedies.ON_ERROR.advise("leave out all such rows with", "drop"))
                    : withFix(failure);
        }
        if (deadLetters != null) {
            send(deadLetters, input.name(), reason, text);
        }
    }

    /** The user has had a row passed over. */
    public void skipped(StepCounters step, String text) {
        step.bad().increment();
        entryContext.mark(Verdict.BAD);
        if (deadLetters != null) {
            send(deadLetters, step.name(), "it was skipped on request", text);
        }
    }

    private JobFailedException withFix(JobFailedException failure) {
        Throwable cause = failure.getCause();
        if (!journaled
                || cause instanceof StateLimitException
                || cause instanceof WrongResultException
                || cause instanceof OutOfMemoryError) {
            return failure;
        }
        return entryContext.isFiring()
                ? JobFailures.onRestart(
                        failure,
                        "A restart will meet this result again",
                        JobRemedies.ON_ERROR.advise("go past it with", "drop"))
                : JobFailures.onRestart(
                        failure,
                        "The row is in the journal, so a restart will meet it again",
                        JobRemedies.SKIP.advise("go past it with", Long.toString(entryContext.rowSequence())));
    }

    private void send(Operator target, String step, String reason, String text) {
        letter.clear()
                .set(LETTER.stringField("input"), entryContext.inputName())
                .set(LETTER.stringField("operator"), step)
                .set(LETTER.longField("sequence"), entryContext.rowSequence())
                .set(LETTER.stringField("place"), entryContext.place())
                .set(LETTER.stringField("reason"), JobFailures.storable(reason))
                .set(LETTER.stringField("row"), JobFailures.storable(text));
        target.onRow(letter, Operator.NO_TIME);
    }
}
