package io.millrace.operators.internal.aggregate;

import io.millrace.operators.CustomAggregate;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.accumulator.Accumulator;
import io.millrace.row.Field;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.state.internal.StateStore;
import java.util.List;
import java.util.Optional;

/**
 * What an aggregate computes, before it has a schema or a store. Its {@code toString} is a call such as {@code sum(x)},
 * which enters stored signatures. Immutable.
 */
public interface Computation {
    /** How a state grows with its rows. */
    enum Footprint {
        /** The size is bounded, so merging is cheap. */
        BOUNDED,
        /** The state grows, and any row can be removed from it. */
        BAG,
        /** The state grows, and only the last row can be removed from it. */
        LIST
    }

    /** How much of a result a state covers, and where it is stored. */
    enum Storage {
        /** The state covers part of a result, and will be merged. */
        PARTIAL,
        /** The state covers a whole result, and is stored outside any key table slot. */
        BLOCK,
        /** The state covers a whole result, and is stored in its key's slot. A small state row is kept there too. */
        SLOT
    }

    /**
     * Where an accumulator is to run.
     *
     * @param name the result's name
     */
    record Site(OperatorContext context, Schema input, String name, Storage storage) {
        StateStore store() {
            return context.store();
        }

        public Column column(String field) {
            return Column.of(input.field(field));
        }
    }

    /**
     * Adds the result's fields, the first under this name. Throws {@link IllegalArgumentException} for an invalid
     * argument.
     */
    void declare(Schema input, String name, Schema.Builder output);

    /** The fields that it reads. */
    default List<String> fields(Schema input) {
        return input.fields().stream().map(Field::name).toList();
    }

    /** Whether a row that has its {@link #fields} counts towards its result. Most pass over one with a NULL there, which is also how SQL applies FILTER. */
    default boolean counts(Row row) {
        return custom().isPresent()
                || fields(row.schema()).stream()
                        .noneMatch(field -> row.isNull(row.schema().field(field)));
    }

    default Footprint footprint() {
        return Footprint.BOUNDED;
    }

    /** Whether its result for no rows is 0, and not NULL. */
    default boolean isCount() {
        return false;
    }

    /** Whether the order of its rows can change the result by more than rounding. */
    default boolean followsOrder() {
        return footprint() != Footprint.BAG;
    }

    /** How many aggregates it counts as towards a step's limit: one for each 32 bytes that its state may have. */
    default int places() {
        return 1;
    }

    /** The most rows from which a BOUNDED state keeps values. */
    default int keptRows() {
        return 1;
    }

    /** The user's function, if it runs a {@link CustomAggregate}. */
    default Optional<CustomAggregate> custom() {
        return Optional.empty();
    }

    Accumulator accumulator(Site site);
}
