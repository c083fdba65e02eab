package io.millrace.engine;

import io.millrace.row.Row;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a pipeline made of one row, and why, from an {@link Explainer}. Values go by the user's own names. Immutable; any thread may read it and its rows.
 *
 * @param sequence that of the row's entry
 * @param version the number of the pipeline's version that took it
 * @param origin the row's input or, for a result of many rows such as a window's, the step that gave it
 * @param requestId that of its check, if it had one
 * @param row as it was journaled; for a record that could not be read, its reason and its text
 * @param fate the first of its steps' fates, in the order in which {@link Fate} lists them
 * @param summary a few sentences that name the step which decided
 * @param steps in the order in which it reached them
 * @param released the first of the earlier rows that had waited, and whose outputs or dead letters have this row's sequence
 * @param notes what else a reader has to know, such as why some earlier rows are missing
 */
public record Explanation(
        long sequence,
        Instant journaled,
        int version,
        String origin,
        @Nullable String requestId,
        Row row,
        Fate fate,
        String summary,
        List<Step> steps,
        List<Long> released,
        List<String> notes) {

    /** What became of a row at a step. */
    public enum Fate {
        /** The step failed on it. */
        BAD,
        /** It came too late to count. */
        LATE,
        /** A commit step passed it on, and did not let the steps that it guards keep it. */
        REFUSED,
        /** It reached a sink or the reply. */
        OUTPUT,
        /** It still waits in the step at the journal's end. */
        WAITING,
        /** It went into the step's state, such as a window or a table, and gave no result at once. */
        STORED,
        /** The step gave nothing for it. */
        FILTERED,
        /** The step answered it, and then took it back out of its state. */
        UNDONE,
        /** A commit step let the steps that it guards keep it. */
        COMMITTED,
        /** The step passed it on. */
        PASSED
    }

    /**
     * What one step made of the row.
     *
     * @param detail what the step does, such as a clause's SQL
     * @param reason why the row has that fate, or how long it waited; empty if there is nothing to add
     * @param sequence that of the entry at which the step was done with it, which is a later one if it waited
     * @param values those that the step computed or, for a sink, the whole output
     */
    public record Step(
            String name,
            String detail,
            Fate fate,
            String reason,
            long sequence,
            @Nullable Row values,
            List<RuleOutcome> rules,
            List<Evidence> evidence) {}

    /**
     * What one rule said.
     *
     * @param condition its SQL; empty for a rule in Java
     * @param holds null where the condition was NULL, or failed
     * @param error why it failed; empty if it didn't
     */
    public record RuleOutcome(
            String name, String condition, @Nullable Boolean holds, String error) {}

    /**
     * The rows behind some of a step's values.
     *
     * @param names those values. A lookup that found no row has its table's inputs, and other joins and patterns have none.
     * @param count how many rows there are, listed or not
     * @param rows the latest of them, oldest first. A look-back's include the row itself, if it counted.
     * @param missing how many can't be listed, for a reason that the explanation's notes give
     */
    public record Evidence(Kind kind, List<String> names, long count, List<Cited> rows, long missing) {
        /** How the rows went into the values. */
        public enum Kind {
            /** Aggregates over a span counted them. */
            LOOK_BACK,
            /** A lag took its value from it. */
            LAG,
            /** A lookup found it in its table. */
            TABLE,
            /** An as-of join paired the row with it. */
            AS_OF,
            /** They are a pattern's match, which the row is in or is the result of. */
            MATCH,
            /** The same for a partial match whose time ran out. */
            TIMEOUT,
            /** They were a partial match of the row's key, just after the row. */
            PARTIAL_MATCH
        }

        /** How many a longer listing would add. */
        public long unlisted() {
            return count - rows.size() - missing;
        }
    }

    /**
     * One row that went into a value.
     *
     * @param sequence that of its entry; 0 for a join's row whose entry is not known
     * @param origin as for the explanation's own row
     * @param row the input's row; for a table, and where the sequence is 0, the row as the join holds it
     * @param variable the pattern's variable that took it; empty for any other step
     */
    public record Cited(long sequence, String origin, Row row, String variable) {
        /** One that no pattern took. */
        public Cited(long sequence, String origin, Row row) {
            this(sequence, origin, row, "");
        }
    }

    /** The outcomes of all the rules that the row met, in order. */
    public List<RuleOutcome> rules() {
        return steps.stream().flatMap(step -> step.rules.stream()).toList();
    }

    /** The rows behind the first value of this name, if its step can tell them. */
    public Optional<Evidence> evidenceOf(String name) {
        return steps.stream()
                .flatMap(step -> step.evidence.stream())
                .filter(evidence -> evidence.names.contains(name))
                .findFirst();
    }
}
