package io.millrace.operators.internal.pattern;

import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.automaton.MatchRules;
import io.millrace.operators.internal.automaton.MatchWatcher;
import io.millrace.operators.internal.automaton.PatternDefinition;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.row.BadRowException;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Matches a pattern to the rows of one key at a time, which its caller finds and keeps in order. The step's thread owns it. */
abstract class KeyMatcher implements Persistent {
    private static final int MAX_ROWS = 1_000_000;

    final KeptRows rows;
    final ResultHolds holds;

    private final OperatorContext context;
    private final Starts starts;
    private final MatchStepper stepper;
    private final MatchRuns runs;
    private final MatchResults results;
    private final PartialMatchView view;
    private final @Nullable MatchWatcher watcher;
    private final boolean keepsEveryRow;
    private final boolean hasIndependentMatches;

    /** Whether a caller or a commit step waits to hear of each row's match. */
    private final boolean answersAtOnce;

    KeyMatcher(
            OperatorContext context,
            Schema input,
            PatternDefinition pattern,
            @Nullable MatchWatcher watcher,
            Edge next) {
        this.watcher = watcher;
        this.context = context;
        StateStore store = context.store();
        this.rows = new KeptRows(context, input, pattern);
        this.holds = new ResultHolds(store, rows, pattern.rules());
        this.starts = new Starts(rows);
        this.stepper = new MatchStepper(context, input, pattern, rows);
        this.runs = new MatchRuns(store, pattern, rows, starts, stepper);
        MatchLabels labels = new MatchLabels(pattern.automaton(), rows, stepper);
        this.results = new MatchResults(context, input, pattern, rows, starts, labels, watcher, next);
        this.view = new PartialMatchView(pattern.automaton(), rows, starts, runs, labels, stepper.width);
        this.keepsEveryRow = pattern.rowsBack() > 0 || pattern.rules().rows() == MatchRules.Rows.ALL_AND_UNMATCHED;
        this.hasIndependentMatches = pattern.hasIndependentMatches();
        this.answersAtOnce =
                pattern.obstacleToAnswering().isEmpty() && (context.answersChecks() || context.outcome() != null);
    }

    static KeyMatcher of(
            OperatorContext context,
            Schema input,
            PatternDefinition pattern,
            @Nullable MatchWatcher watcher,
            Edge next) {
        return context.compiler()
                .newInstance(MethodHandles.lookup(), KeyMatcher.class, null, context, input, pattern, watcher, next);
    }

    /** Call it for each row, once the searches that the row's time ends have ended. */
    void beginRow() {
        stepper.beginNewRow();
    }

    /** Whether the open key's next row changes nothing, since no search is open and none begins with it. It throws what a condition does. */
    boolean passesOver(FlatRow row, long timeNs) {
        return !keepsEveryRow && !rows.hasUndecided() && !runs.canBeginAt(row, timeNs);
    }

    /** Matches the open key's next row. Returns false if that was bad or refused, and has left no trace. */
    @PerStep(inlined = false)
    boolean take(FlatRow row, long timeNs) {
        long blockBefore = rows.block;
        try {
            if (passesOver(row, timeNs)) {
                return true;
            }
            rows.add(row, timeNs, context.rowNumber());
        } catch (Throwable cause) {
            context.reject(row, cause);
            return false;
        }
        if (watcher != null) {
            watcher.onKept(rows.copyOf(rows.next - 1));
        }
        try {
            advance(row, timeNs);
            if (rows.next - rows.front > MAX_ROWS) {
                requireFirstSearchOver();
            }
            if (answersAtOnce
                    && runs.hasMatch
                    && (hasIndependentMatches ? runs.hasOpenMatch : !results.isFirstMatchFinal())) {
                throw undecided();
            }
        } catch (Throwable cause) {
            takeBack(blockBefore);
            context.reject(row, cause);
            return false;
        }
        results.awaitsAnswer = answersAtOnce;
        results.decideBy(Operator.NO_TIME);
        if (hasIndependentMatches) {
            results.giveFinished(runs.finished);
        }
        results.awaitsAnswer = false;
        if (results.isRefused) {
            results.isRefused = false;
            takeBack(blockBefore);
            return false;
        }
        runs.save();
        save();
        if (watcher != null) {
            showRuns(watcher);
        }
        return true;
    }

    @PerStep(inlined = false)
    void advance(FlatRow row, long timeNs) {
        runs.advance(row, timeNs);
        Memory.putLong(rows.element(rows.next - 1) + KeptRows.TRUTHS, stepper.truths);
    }

    /** The deadline of the open key's first search, of which it must have one. */
    long deadlineNs() {
        return results.deadlineNs(rows.front);
    }

    /** Ends the searches whose deadline is this time or earlier. The end of time ends all. */
    void endSearchesBy(long timeNs) {
        results.decideBy(timeNs);
        save();
    }

    /** Ends the open key's rows, as if its next were its first. */
    void forget() {
        if (rows.block != StateStore.NONE) {
            results.decideBy(Operator.END_OF_TIME);
            starts.commit();
            release();
        }
    }

    @Override
    public void persist(SavedFields fields) {
        holds.persist(fields);
        results.persist(fields);
    }

    StateValues values(long block) {
        return rows.values(block).with("runs", runs.bytes()).with("hold", holds.holdNs(block));
    }

    /** Makes a block of such values, and leaves it open. */
    void load(StateValues values) {
        rows.load(values);
        runs.load((byte[]) Objects.requireNonNull(values.get("runs")));
        holds.begin(values.number("hold"));
    }

    /** What a user is shown of a key's block. */
    List<FlatRow> partialMatches(long block) {
        rows.open(block);
        return view.rows();
    }

    @PerStep(inlined = false)
    void save() {
        starts.commit();
        rows.save();
        if (rows.isBlank()) {
            release();
        } else {
            holds.update();
        }
    }

    /** A row that ends a search at the limit is taken, or its key could never go on. */
    private void requireFirstSearchOver() {
        starts.resolve(rows.front);
        if (!starts.isFinished) {
            throw new BadRowException(
                    "a partial match of this row's key has " + MAX_ROWS
                            + " rows, which is the most that one can have: bound the pattern with WITHIN, or its repeats with a count");
        }
    }

    private void showRuns(MatchWatcher to) {
        to.onTaken(view::labelled);
    }

    private void release() {
        holds.release();
        rows.release();
    }

    private void takeBack(long blockBefore) {
        starts.rollBack();
        rows.takeBack(blockBefore);
    }

    private static BadRowException undecided() {
        return new BadRowException(
                "this row completes a match, but a later row could still replace that, so it can't be answered at once:"
                        + " make the conditions of the pattern's last parts exclude each other, or their quantifiers reluctant;"
                        + " or let matches overlap, by skipping to the next row");
    }
}
