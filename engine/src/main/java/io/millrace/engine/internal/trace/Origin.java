package io.millrace.engine.internal.trace;

import io.millrace.engine.Explanation;
import io.millrace.engine.internal.graph.Node;
import io.millrace.row.Row;
import io.millrace.row.internal.FlatRow;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a row in a pipeline comes of: a row of an input, or a result that a step made of many. The replay's thread owns it. */
public final class Origin {
    /** For a row that has waited since before the replay's start. */
    public static final Origin UNKNOWN = new Origin(new Id(0, "", 0), null, null);

    private final Id id;
    private final @Nullable Node giver;
    private @Nullable FlatRow row;
    private boolean isCopied;

    /**
     * The same in every replay.
     *
     * @param step empty for an input's row
     * @param number for a result, how many that step had given at the same entry
     */
    public record Id(long sequence, String step, long number) {
        public static Id ofRow(long sequence) {
            return new Id(sequence, "", 0);
        }

        public boolean isResult() {
            return !step.isEmpty();
        }
    }

    Origin(Id id, @Nullable Node giver, @Nullable FlatRow row) {
        this.id = id;
        this.giver = giver;
        this.row = row;
    }

    public Id id() {
        return id;
    }

    public boolean isKnown() {
        return giver != null;
    }

    /** The input or step that gave the row, if it is known. */
    public @Nullable Node giver() {
        return giver;
    }

    /** For one that is known, while the row is on its way or if it is {@link #kept}. */
    public FlatRow row() {
        return Objects.requireNonNull(row);
    }

    /** Call it while the row is on its way, if it is needed after that. Most rows never are. */
    public Origin kept() {
        if (row != null && !isCopied) {
            row = row.copy();
            isCopied = true;
        }
        return this;
    }

    /** For one that is known and {@link #kept}. */
    public Explanation.Cited cited() {
        Node node = Objects.requireNonNull(giver);
        Row own = Objects.requireNonNull(row);
        return new Explanation.Cited(
                id.sequence, node.name(), node.rowLabels().show(own).orElse(own));
    }
}
