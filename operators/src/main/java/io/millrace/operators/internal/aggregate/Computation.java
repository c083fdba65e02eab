package io.millrace.operators.internal.aggregate;

import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.accumulator.Accumulator;
import io.millrace.row.Field;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.state.internal.StateStore;
import java.util.List;

/** What an aggregate computes, before it has a schema or a store. Its {@code toString} spells it as a call. Immutable. */
public interface Computation {
    /** How a state grows with its rows. */
    enum Footprint {
        /** It doesn't, so merging is cheap. */
        BOUNDED,
        /** It does, and any row can be taken back out. */
        BAG,
        /** It does, and only the last row can be taken back out. */
        LIST
    }

    /** What a state is, and where it lies. */
    enum Home {
        /** It covers only part of a result, and will be merged. */
        PART,
        /** It is a whole result's. */
        BLOCK,
        /** It is a whole result's and lies beside its key, where a small row is best kept too. */
        SLOT
    }

    /**
     * Where an accumulator is to run.
     *
     * @param name the result's name
     */
    record Site(OperatorContext context, Schema input, String name, Home home) {
        StateStore store() {
            return context.store();
        }

        public Column column(String field) {
            return Column.of(input.field(field));
        }
    }

    /** Adds the result's fields, the first under this name. It throws {@link IllegalArgumentException} for an argument that won't do. */
    void declare(Schema input, String name, Schema.Builder output);

    /** The fields that it reads. */
    default List<String> fields(Schema input) {
        return input.fields().stream().map(Field::name).toList();
    }

    default Footprint footprint() {
        return Footprint.BOUNDED;
    }

    /** Whether its result for no rows is 0, and not NULL. */
    default boolean isCount() {
        return false;
    }

    /** Whether the order of its rows can change more than a rounding. */
    default boolean followsOrder() {
        return footprint() != Footprint.BAG;
    }

    /** The most rows that a BOUNDED state keeps a part of. */
    default int keptRows() {
        return 1;
    }

    Accumulator accumulator(Site site);
}
