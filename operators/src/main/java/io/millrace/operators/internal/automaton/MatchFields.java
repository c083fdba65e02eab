package io.millrace.operators.internal.automaton;

import io.millrace.operators.internal.RowTrimmer;
import io.millrace.operators.internal.aggregate.Grouping;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import java.util.List;
import java.util.function.Supplier;

/** A row of values that are read from a match, whole or so far, for a condition or for the results. Each field is a cell or an aggregate of the totals. */
public record MatchFields(Schema schema, List<Cell> cells, List<Totals> totals) {
    public static final MatchFields NONE = new MatchFields(RowTrimmer.NO_FIELDS, List.of(), List.of());

    /** What a cell holds. */
    public enum Kind {
        /** A field of the row. */
        FIELD,
        /** TRUE if there is such a row, and else NULL. */
        EXISTS,
        /** The name of the row's variable. */
        CLASSIFIER,
        /** The match's number among its key's, from 1; NULL for one that timed out. */
        MATCH_NUMBER,
        TIMED_OUT,
        /** The time of the result. */
        TIME;

        /** Given the type of the input's field, which only {@link #FIELD} asks for. */
        public FieldType typeOf(Supplier<FieldType> field) {
            return switch (this) {
                case FIELD -> field.get();
                case EXISTS, TIMED_OUT -> FieldType.BOOLEAN;
                case CLASSIFIER -> FieldType.STRING;
                case MATCH_NUMBER -> FieldType.BIGINT;
                case TIME -> FieldType.TIMESTAMP;
            };
        }
    }

    /** A value of one row. Only a {@link Kind#FIELD} names a field of the input. */
    public record Cell(String name, Kind kind, Navigation row, String field) {}

    /** Aggregates over the rows of some variables. Their grouping has no keys. */
    public record Totals(long variables, boolean isFinal, Grouping grouping) {}

    public boolean has(Kind kind) {
        return cells.stream().anyMatch(cell -> cell.kind == kind);
    }

    /** How many rows before a match's first it may read. */
    public int rowsBack() {
        return cells.stream().mapToInt(cell -> cell.row.back()).max().orElse(0);
    }

    /** Whether partial matches can differ in them, as a row is tested for this variable. */
    public boolean readsHistory(int variable) {
        return !totals.isEmpty() || cells.stream().anyMatch(cell -> !cell.row.startsAtTestedRow(variable));
    }
}
