package io.millrace.operators.internal;

import io.millrace.operators.internal.codegen.StepCompiler;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateStore;
import org.jspecify.annotations.Nullable;

/** What an operator gets from the job that runs it. It belongs to the operator's thread. */
public interface OperatorContext {
    /** Comes before every other round. */
    long FIRST_ROUND = Long.MIN_VALUE;

    /** It fits an entry's channel. */
    int MAX_REVISION = (1 << 24) - 1;

    /** The operator's off-heap memory, which the job frees. */
    StateStore store();

    /**
     * Declares, from a constructor, that the store will hold rows of this schema, and returns the schema that they have there. That is
     * the same one, except in an operator that is restored only to be read as a {@code StateSource}.
     */
    Schema stored(Schema schema);

    /** Makes the classes that are this step's own. */
    StepCompiler compiler();

    /** A row of the operator's own, under the job's size limit. */
    FlatRow newRow(Schema schema);

    /**
     * Reports that the operator's own work on a row failed, and left its state unchanged. It returns if the failure policy
     * lets the job go on, and throws otherwise. Never call it for what a later operator threw.
     */
    void reject(FlatRow row, Throwable cause);

    /** Reports a row that came too late to count. */
    void late(FlatRow row, long timeNs);

    /** The same, for a join's right stream. */
    void lateOnRight(FlatRow row, long timeNs);

    /** Says how often the window whose result follows has fired before. Set it back to 0 after that. */
    void revision(int firings);

    /** Where to tell the aggregates above this one what became of its groups; null if there are none. */
    default @Nullable Operator changes() {
        return null;
    }

    /** Ends every input after the entry at hand. */
    void endInputs();

    /** A number above 0 for the row at hand. Later rows have higher ones, across all of a step's partitions. */
    long rowNumber();

    /** Whether the row at hand is dated well ahead of its feed. Only a step with a time to live, or one that reorders, may ask. */
    default boolean isEarly() {
        return false;
    }

    /** Whether the row at hand comes from inputs with no bound on disorder. Only a step that reorders may ask. */
    default boolean isPrompt() {
        return false;
    }

    /** Whether a caller waits for the result of the row at hand. Only a step that reorders, or one after it, may ask. */
    default boolean isAwaited() {
        return false;
    }

    /** Whether the entry at hand is of a file whose disorder nobody stated. Only a step that reorders may ask. */
    default boolean isOfFile() {
        return false;
    }

    /** Whether the row at hand is such a file's own. {@link #late} makes it a bad row, which is better than a wrong result. */
    default boolean mustNotBeLate() {
        return false;
    }

    /** Whether the operator sees only some of the keys. */
    boolean isPartition();

    /**
     * Says where in order the results that follow belong, among those that all partitions give for the watermark or clock time at hand. The pair never falls within
     * that call, and two keys never share one.
     */
    default void firing(long timeNs, long rowNumber) {
        firing(timeNs, FIRST_ROUND, rowNumber);
    }

    /** The same, where the keys take several rounds at one time. */
    void firing(long timeNs, long round, long rowNumber);
}
