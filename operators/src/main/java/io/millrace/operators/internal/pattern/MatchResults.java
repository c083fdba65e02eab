package io.millrace.operators.internal.pattern;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.automaton.Automaton;
import io.millrace.operators.internal.automaton.MatchRules;
import io.millrace.operators.internal.automaton.MatchWatcher;
import io.millrace.operators.internal.automaton.PatternDefinition;
import io.millrace.operators.internal.transaction.Outcome;
import io.millrace.operators.internal.transaction.TimerScope;
import io.millrace.row.BadRowException;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import org.jspecify.annotations.Nullable;

/** Gives the results of one key's searches once they are decided, and moves its front past them. The step's thread owns it. */
final class MatchResults implements Persistent {
    /** Whether the next result answers the row that is being matched. All others go apart from that row. */
    boolean awaitsAnswer;

    /** Whether the answer could not be made, or a later step refused it. Nothing more is given then, and the row has to be taken back. */
    boolean isRefused;

    private final OperatorContext context;
    private final MatchRules rules;
    private final KeptRows rows;
    private final Starts starts;
    private final MatchLabels labels;
    private final MatchMeasures measures;
    private final @Nullable MatchWatcher watcher;
    private final Edge next;
    private final @Nullable Outcome outcome;
    private final @Nullable TimerScope scope;

    MatchResults(
            OperatorContext context,
            Schema input,
            PatternDefinition pattern,
            KeptRows rows,
            Starts starts,
            MatchLabels labels,
            @Nullable MatchWatcher watcher,
            Edge next) {
        this.watcher = watcher;
        this.context = context;
        this.rules = pattern.rules();
        this.rows = rows;
        this.starts = starts;
        this.labels = labels;
        this.measures = new MatchMeasures(context, input, pattern, rows, labels);
        this.next = next;
        this.outcome = context.outcome();
        this.scope = context.timerScope();
    }

    /** The first time that is too late for a match that begins at this row. */
    long deadlineNs(long start) {
        return rules.withinNs() == MatchRules.NO_BOUND
                ? Operator.END_OF_TIME
                : Durations.plus(rows.word(start, KeptRows.TIME), rules.withinNs());
    }

    /** Decides the searches from the front on that are finished, or whose deadline is this time or earlier. */
    void decideBy(long timeNs) {
        long first = rows.front;
        moveFront(timeNs);
        for (long index = first; watcher != null && !isRefused && index < rows.front; index++) {
            watcher.onDecided(rows.copyOf(index));
        }
    }

    private void moveFront(long timeNs) {
        while (rows.hasUndecided() && !isRefused) {
            long start = rows.front;
            if (starts.isGiven(start)) {
                rows.front++;
                continue;
            }
            starts.resolve(start);
            if (!starts.isFinished && deadlineNs(start) > timeNs) {
                return;
            }
            if (starts.end != Starts.NO_MATCH) {
                rows.front = giveMatch(start, starts.end);
                continue;
            }
            if (!starts.isFinished && rules.showsTimeouts()) {
                give(start, rows.next, MatchMeasures.TIMED_OUT);
            } else if (rules.rows() == MatchRules.Rows.ALL_AND_UNMATCHED && start >= rows.matchedUntil) {
                giveUnmatched(start);
            }
            rows.front++;
        }
    }

    /** Gives the matches of finished runs ahead of those that began earlier, for a pattern whose matches are independent. */
    void giveFinished(WordList runs) {
        for (int at = 0; at < runs.size; at += 2) {
            long root = runs.words[at + 1];
            for (long start = Math.max(rows.front, runs.words[at]); start <= root && !isRefused; start++) {
                if (starts.isGiven(start)) {
                    continue;
                }
                starts.resolve(start);
                if (starts.root != root) {
                    continue;
                }
                if (starts.end != Starts.NO_MATCH) {
                    giveMatch(start, starts.end);
                }
                starts.markGiven(start);
            }
        }
    }

    /** Whether the first search that may still give a match has one that can't change. */
    boolean isFirstMatchFinal() {
        for (long start = rows.front; start < rows.next; start++) {
            starts.resolve(start);
            if (!starts.isFinished || starts.end != Starts.NO_MATCH) {
                return starts.isFinished;
            }
        }
        return true;
    }

    @Override
    public void persist(SavedFields fields) {
        measures.persist(fields);
    }

    /** Returns the row at which the search goes on. */
    private long giveMatch(long start, long end) {
        rows.matchedUntil = Math.max(rows.matchedUntil, end);
        boolean isLabelled = give(start, end, ++rows.matches);
        if (end == start || rules.skip() == MatchRules.Skip.TO_NEXT_ROW) {
            return start + 1;
        }
        if (rules.skip() == MatchRules.Skip.PAST_LAST_ROW) {
            return end;
        }
        return start + (isLabelled ? skipTarget() : 1);
    }

    /** Returns false if the match could not be labelled, or can't be skipped from. */
    private boolean give(long start, long end, long number) {
        try {
            labels.find(start, end, number != MatchMeasures.TIMED_OUT);
            if (rules.skipsToVariable() && end > start && number != MatchMeasures.TIMED_OUT) {
                skipTarget();
            }
        } catch (Throwable cause) {
            fail(start, end, cause);
            return false;
        }
        if (watcher != null) {
            watcher.onMatch(labels.copyOf(
                    start,
                    number == MatchMeasures.TIMED_OUT
                            ? MatchWatcher.Progress.TIMED_OUT
                            : MatchWatcher.Progress.MATCHED));
        }
        giveLabelled(start, end, number);
        if (watcher != null) {
            watcher.onMatchEnd(isRefused);
        }
        return true;
    }

    private void giveLabelled(long start, long end, long number) {
        try {
            measures.begin(start, number);
        } catch (Throwable cause) {
            fail(start, end, cause);
            return;
        }
        int size = labels.size();
        if (rules.rows() == MatchRules.Rows.ONE) {
            giveAfter(start, size, number == MatchMeasures.TIMED_OUT ? deadlineNs(start) : timeAfter(start, size));
        } else if (size == 0 && rules.rows() != MatchRules.Rows.ALL_BUT_EMPTY) {
            giveAfter(start, 0, timeAfter(start, 0));
        }
        for (int nth = 0; rules.rows() != MatchRules.Rows.ONE && nth < size; nth++) {
            if (!labels.isExcluded(nth) && !giveAfter(start, nth + 1, timeAfter(start, nth + 1))) {
                break;
            }
        }
    }

    private boolean giveAfter(long start, int rowCount, long timeNs) {
        FlatRow result;
        try {
            result = measures.resultAfter(rowCount, timeNs);
        } catch (Throwable cause) {
            fail(start, start + rowCount, cause);
            return false;
        }
        send(result, start + Math.max(0, rowCount - 1), timeNs);
        return true;
    }

    private void giveUnmatched(long index) {
        FlatRow result;
        try {
            result = measures.unmatched(index);
        } catch (Throwable cause) {
            fail(index, index, cause);
            return;
        }
        send(result, index, timeAfter(index, 0));
    }

    private long timeAfter(long start, int rowCount) {
        return rows.word(start + Math.max(0, rowCount - 1), KeptRows.TIME);
    }

    /** Which of the labelled match's rows the search goes on at. */
    private int skipTarget() {
        int target = -1;
        for (int nth = 0; nth < labels.size(); nth++) {
            if (Automaton.has(rules.skipTo(), labels.variable(nth))
                    && (target < 0 || rules.skip() == MatchRules.Skip.TO_LAST)) {
                target = nth;
            }
        }
        if (target <= 0) {
            throw new BadRowException(
                    "the search can't go on after a match that ends at this row, since the variable that it skips to "
                            + (target == 0 ? "is at the match's first row" : "has no row in it")
                            + ": skip to a variable that every match has after its first row, or to the next row");
        }
        return target;
    }

    private void send(FlatRow result, long index, long timeNs) {
        if (watcher != null) {
            watcher.onResult(index);
        }
        if (awaitsAnswer) {
            awaitsAnswer = false;
            if (outcome != null) {
                outcome.begin();
            }
            next.onRow(result, timeNs);
            isRefused = outcome != null && !outcome.isKept();
        } else if (scope == null) {
            next.onRow(result, timeNs);
        } else {
            scope.begin();
            next.onRow(result, timeNs);
            scope.end();
        }
    }

    /** Reports the last row of a match that gives no result. */
    private void fail(long start, long end, Throwable cause) {
        long last = Math.max(start, end - 1);
        if (watcher != null) {
            watcher.onResult(last);
        }
        FlatRow row = rows.current(last);
        if (awaitsAnswer) {
            awaitsAnswer = false;
            isRefused = true;
            context.reject(row, cause);
        } else {
            context.rejectApart(row, cause);
        }
    }
}
