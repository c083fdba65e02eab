package io.millrace.engine.internal.trace;

import io.millrace.engine.internal.graph.Node;
import io.millrace.row.internal.FlatRow;
import org.jspecify.annotations.Nullable;

/** One row's way through one step. The replay's thread owns it. */
public final class Passage {
    public final Origin origin;

    /** The row's way through the step before, if it is known. */
    public final @Nullable Passage previous;

    public final int port;
    public final long timeNs;

    /** The entry at which it came, and how many rows the step had taken at that entry. */
    public final Moment moment;

    /** As {@code EntryContext.timing} gave it. */
    public final int timing;

    /** It changes if the row waits while another version takes over. */
    Node step;

    FlatRow row;
    boolean hasResult;
    boolean isRejected;
    boolean isUndone;

    /** A place among the rows that one step takes. */
    public record Moment(long sequence, long number) {
        public boolean isBefore(Moment other) {
            return sequence != other.sequence ? sequence < other.sequence : number < other.number;
        }
    }

    Passage(
            Origin origin,
            @Nullable Passage previous,
            Node step,
            int port,
            FlatRow row,
            long timeNs,
            Moment moment,
            int timing) {
        this.origin = origin;
        this.previous = previous;
        this.step = step;
        this.port = port;
        this.row = row;
        this.timeNs = timeNs;
        this.moment = moment;
        this.timing = timing;
    }

    /** For a row that waits in a checkpoint. */
    static Passage unknown(Node step, FlatRow row, long timeNs) {
        return new Passage(Origin.UNKNOWN, null, step, 0, row.copy(), timeNs, new Moment(0, 0), 0);
    }

    public Node step() {
        return step;
    }

    /** The row as the step took it. It is valid during that call and, in a step that holds rows, until it leaves. */
    public FlatRow row() {
        return row;
    }

    /** Whether a later step has made this one take it back. */
    public boolean isUndone() {
        return isUndone;
    }

    /** Whether the step has counted it. That is settled when the step's call returns. */
    public boolean isKept() {
        return !isRejected && !isUndone;
    }
}
