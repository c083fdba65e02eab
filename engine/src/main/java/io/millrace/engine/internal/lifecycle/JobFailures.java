package io.millrace.engine.internal.lifecycle;

import io.millrace.engine.JobFailedException;
import io.millrace.engine.JournalException;
import io.millrace.engine.UnavailableException;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.row.BadRowException;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.RowText;
import io.millrace.state.internal.StateLimitException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Builds the exceptions and messages for the failures of a job. */
public final class JobFailures {
    private static final int MAX_TEXT_CHARS = 1 << 20;

    private JobFailures() {}

    public static JobFailedException of(String step, long sequence, @Nullable String place, Throwable cause) {
        return of(step, sequence, place, cause, "");
    }

    public static JobFailedException of(
            String step, long sequence, @Nullable String place, Throwable cause, String fix) {
        return new JobFailedException(
                "'" + step + "' failed" + (sequence == 0 ? "" : " at sequence " + sequence)
                        + (place == null ? "" : " (" + place + ")") + ": " + reason(cause) + fix,
                step,
                sequence,
                cause);
    }

    public static String skipHint(long sequence) {
        return ". The row is in the journal, so a restart will meet it again: go past it with --skip " + sequence
                + " (JournalOptions.skip)";
    }

    public static String sinkHint(long sequence) {
        return ". A restart gives the sink this row again: mend the sink or, if that entry is a row, go past it with --skip "
                + sequence + " (JournalOptions.skip)";
    }

    /** Millrace's own messages stand alone. Others may mean nothing without their class, as with "/ by zero" or a bare path. */
    public static String reason(Throwable cause) {
        boolean worded = cause instanceof BadRowException
                || cause instanceof StateLimitException
                || cause instanceof JournalException
                || cause instanceof UnavailableException
                || cause.getClass() == IOException.class;
        return worded && cause.getMessage() != null ? cause.getMessage() : cause.toString();
    }

    /** The same failure with the calling thread's stack. One instance for all would end up suppressing itself in try-with-resources. */
    public static JobFailedException again(JobFailedException failure) {
        JobFailedException copy = new JobFailedException(
                String.valueOf(failure.getMessage()), failure.operator(), failure.sequence(), failure.getCause());
        Arrays.stream(failure.getSuppressed()).forEach(copy::addSuppressed);
        return copy;
    }

    /** The row of an {@link EntryKind#UNREADABLE} or {@link EntryKind#FAILED_REPLY} entry. */
    public static FlatRow unreadableRow(Throwable problem) {
        return FlatRow.allocate(EntryKind.UNREADABLE_SCHEMA, FlatRow.MAX_BYTES)
                .set(EntryKind.REASON, storable(reason(problem)))
                .set(EntryKind.TEXT, problem instanceof BadRowException bad ? storable(bad.rowText()) : "");
    }

    /** Text that a row can hold, whatever an exception's message was: cut to length, and with no broken characters. */
    public static String storable(String text) {
        return new String(
                RowText.shorten(text, MAX_TEXT_CHARS).getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8);
    }
}
