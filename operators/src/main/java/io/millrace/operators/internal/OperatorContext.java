package io.millrace.operators.internal;

import io.millrace.operators.internal.codegen.StepCompiler;
import io.millrace.operators.internal.transaction.Decider;
import io.millrace.operators.internal.transaction.Outcome;
import io.millrace.operators.internal.transaction.RuleHits;
import io.millrace.operators.internal.transaction.TimerScope;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateStore;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What an operator gets from the job that runs it. It belongs to the operator's thread. */
public interface OperatorContext {
    /** The round that sorts before all others: see {@link #firing(long, long, long)}. */
    long FIRST_ROUND = Long.MIN_VALUE;

    /** The highest {@link #revision}, which has to fit a ring entry's 24-bit channel. */
    int MAX_REVISION = (1 << 24) - 1;

    /**
     * The later steps that would give a wrong result for some of a table's changes, each as a message names it.
     *
     * @param againstUpdates one that would count a row and its update; null if there is none
     * @param againstDeletes one that would keep a deleted row; null if there is none
     */
    record ChangeLimits(
            @Nullable String againstUpdates, @Nullable String againstDeletes) {}

    /** The operator's off-heap memory, which the job frees. */
    StateStore store();

    /**
     * Declares, from a constructor, that the store will hold rows of this schema, and returns their stored schema. The
     * two differ only in an operator that is restored just to be read as a {@code StateSource}.
     */
    Schema stored(Schema schema);

    /** Generates this step's classes. */
    StepCompiler compiler();

    /** A row of the operator's own, under the job's size limit. */
    FlatRow newRow(Schema schema);

    /**
     * Reports that the operator's own work on a row failed, and left its state unchanged. It returns if the failure policy
     * lets the job go on, and throws otherwise. Never call it for what a later operator threw.
     */
    void reject(FlatRow row, Throwable cause);

    /** Like {@link #reject}, for work that is not the current row's, such as a timer's. Earlier steps keep that row. */
    default void rejectApart(FlatRow row, Throwable cause) {
        reject(row, cause);
    }

    /** What later steps say of each row that this one passes on; null where none can take a row back. Ask from a constructor. */
    default @Nullable Outcome outcome() {
        return null;
    }

    /** For a commit step. */
    default Decider decider() {
        return Decider.BY_CONDITION;
    }

    /** For a step of rules. */
    default RuleHits ruleHits() {
        return RuleHits.IGNORED;
    }

    /** The outcomes of the earlier steps that keep a row only if this one confirms it. */
    default List<Outcome> guarded() {
        return List.of();
    }

    /** What to fire timers within; null where no earlier step or caller waits for a row's fate. Ask from a constructor. */
    default @Nullable TimerScope timerScope() {
        return null;
    }

    /** Whether its results go on to a reply, so that a row may have only one. */
    default boolean answersChecks() {
        return false;
    }

    /** Reports a row that came too late to count. */
    void late(FlatRow row, long timeNs);

    /** Reports a row of a join's right stream that came too late to count. */
    void lateOnRight(FlatRow row, long timeNs);

    /** Sets how often the window of the next result has fired before. Set it back to 0 after that result. */
    void revision(int firings);

    /** Where to report changes to this aggregate's groups, for aggregates over its results; null if there are none. */
    default @Nullable Operator changes() {
        return null;
    }

    /** Which changes the steps after a table of changes can't take. */
    default ChangeLimits changeLimits() {
        return new ChangeLimits(null, null);
    }

    /** The function to call in place of one that may be a user's. Only a test job gives another, which checks its use of rows. */
    default <T> T callable(Class<T> type, T function) {
        return function;
    }

    /** Where to tell what a user's code stores in the part of the state that has this name; null in a job that can't be updated. Ask from a constructor. */
    default @Nullable StateWrites writesOf(String part) {
        return null;
    }

    /** Ends every input after the current entry. */
    void endInputs();

    /** The current row's number, above 0. Later rows have higher ones, across all of a step's partitions. */
    long rowNumber();

    /**
     * Whether the current row is dated well ahead of its feed. Only a step with a time to live, or one that reorders,
     * may ask.
     */
    default boolean isEarly() {
        return false;
    }

    /** Whether the current row comes from inputs with no bound on disorder. Only a step that reorders may ask. */
    default boolean isPrompt() {
        return false;
    }

    /** Whether a caller waits for the current row's result. Only a step that reorders, or one after it, may ask. */
    default boolean isAwaited() {
        return false;
    }

    /** Whether the current row is one of several of its time, which a reorder buffer releases together. */
    default boolean isTied() {
        return false;
    }

    /** Sets {@link #isTied} for the rows that follow. Only a step that is firing may call it. */
    default void tied(boolean isTied) {}

    /** Whether the current entry comes from a file with no stated disorder. Only a step that reorders may ask. */
    default boolean isOfFile() {
        return false;
    }

    /**
     * Whether the current row was itself read from a file with no stated disorder. {@link #late} then makes it a bad
     * row, which is better than a wrong result.
     */
    default boolean mustNotBeLate() {
        return false;
    }

    /** Whether the operator sees only some of the keys. */
    boolean isPartition();

    /**
     * Sets the sort key of the results that follow, by which all partitions' results for the current watermark or clock
     * time are merged. The pair never decreases within one such call, and two keys never share one.
     */
    default void firing(long timeNs, long rowNumber) {
        firing(timeNs, FIRST_ROUND, rowNumber);
    }

    /**
     * Like {@link #firing(long, long)}, where keys fire in several rounds at one time. The round sorts after the time.
     */
    void firing(long timeNs, long round, long rowNumber);
}
