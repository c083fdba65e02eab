package io.millrace.engine;

import io.millrace.engine.internal.lifecycle.JobRemedies;
import io.millrace.row.diagnostic.Diagnosed;
import io.millrace.row.diagnostic.Diagnostic;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Says why a {@link Job} gave up. Every producer gets it, and so does {@link Job#close}. */
public final class JobFailedException extends RuntimeException implements Diagnosed {
    private final transient Diagnostic diagnostic;
    private final String operator;
    private final long sequence;

    /** A failure of the named step, on the entry of this sequence number. */
    public JobFailedException(String message, String operator, long sequence, @Nullable Throwable cause) {
        this(Diagnostic.of(Diagnostic.Code.JOB_FAILED, message), operator, sequence, cause);
    }

    /** The same, where a setting may be the fix. */
    public JobFailedException(Diagnostic diagnostic, String operator, long sequence, @Nullable Throwable cause) {
        super(diagnostic.toString(), cause);
        this.diagnostic = diagnostic;
        this.operator = operator;
        this.sequence = sequence;
    }

    /** The name of the input, operator or sink that failed; of the stage, if the failure was no one step's. */
    public String operator() {
        return operator;
    }

    /** The number of the entry that was being processed, counted from 1 over all inputs; 0 if there was none. */
    public long sequence() {
        return sequence;
    }

    /** The sequence of the row that failed a journaled job, which {@link JournalOptions#skip} takes. Empty where no row is at fault. */
    public OptionalLong rowAtFault() {
        return diagnostic.remedies().stream()
                .filter(remedy -> remedy.setting().equals(Optional.of(JobRemedies.SKIP)))
                .mapToLong(remedy -> Long.parseLong(remedy.value()))
                .findFirst();
    }

    @Override
    public Diagnostic diagnostic() {
        return diagnostic;
    }
}
