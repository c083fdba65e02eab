package io.millrace.engine.internal.flow;

import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import org.jspecify.annotations.Nullable;

/** Holds the answer to the check at hand. The thread whose turn it is owns it. */
public final class Reply implements RowTarget {
    private final Schema schema;
    private final Counter taken = new Counter();
    private @Nullable FlatRow answer;

    public Reply(Schema schema) {
        this.schema = schema;
    }

    public Schema schema() {
        return schema;
    }

    public long rowsTaken() {
        return taken.get();
    }

    /** The next row that arrives goes into this one. */
    public void expect(FlatRow callersRow) {
        answer = callersRow;
    }

    /** Ends the check, and says whether a row arrived. */
    public boolean finish() {
        boolean answered = answer == null;
        answer = null;
        return answered;
    }

    @Override
    public void accept(FlatRow row, long sequence) {
        if (answer != null) {
            answer.load(row);
            answer = null;
            taken.increment();
        }
    }
}
