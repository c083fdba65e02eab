package io.millrace.operators.internal.automaton;

import io.millrace.row.internal.FlatRow;
import java.util.List;
import java.util.function.IntFunction;

/** Looks on as a pattern is matched in a replay, and changes no result. It may keep all that it is given. The step's thread calls it. */
public interface MatchWatcher {
    /**
     * A row as its key keeps it.
     *
     * @param number its place among the key's rows, which starts again once the key holds none
     * @param values those that are read later, the key's among them. The others are NULL.
     */
    record KeptRow(long number, long timeNs, FlatRow values) {}

    /** A row, and the variable that has taken it. */
    record LabelledRow(KeptRow row, String variable) {}

    /** How far a search has come. */
    enum Progress {
        MATCHED,
        TIMED_OUT,
        OPEN
    }

    /** A match or a partial match. */
    record Match(Progress progress, List<LabelledRow> rows) {}

    /** The row that the step has been given is about to be matched. One that can't be in any match may not be kept at all. */
    default void onKept(KeptRow row) {}

    /** Before a match's results. */
    default void onMatch(Match match) {}

    /** The next result, or the report of a bad match, stands for the key's row of this number. */
    default void onResult(long number) {}

    /** After a match's results. A refused one is taken back, with the row that completed it. */
    default void onMatchEnd(boolean isRefused) {}

    /** No further match can have this row. */
    default void onDecided(KeptRow row) {}

    /** The step has taken its row. During this call the function gives up to so many of that key's partial matches. */
    default void onTaken(IntFunction<List<Match>> partialMatches) {}
}
