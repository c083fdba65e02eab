package io.millrace.engine.internal.adapt;

import io.millrace.row.BadRowException;
import io.millrace.row.Field;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Converts between rows and objects. Any thread may use it.
 *
 * @param <T> the objects
 */
public interface ObjectCodec<T> {
    /** The schema of the rows that it writes. */
    Schema schema();

    /** Fills a row of NULLs, or throws {@link BadRowException}. */
    void write(T value, RowWriter row);

    /** Reads rows of any schema that has what an object needs, and throws {@link IllegalArgumentException} for another. */
    Function<Row, T> reader(Schema rows);

    /** Writes a source's value, so that a bad one shows in dead letters. */
    default void writeAt(long number, @Nullable T value, RowWriter row) {
        try {
            if (value == null) {
                throw new BadRowException("it is null: leave it out");
            }
            write(value, row);
        } catch (BadRowException misfit) {
            throw new BadRowException("value " + number + ": " + misfit.getMessage(), String.valueOf(value))
                    .withPlainCause(misfit.plainCause());
        }
    }

    /** Maps from names to values. */
    record OfMaps(Schema schema) implements ObjectCodec<Map<String, @Nullable Object>> {
        @Override
        public void write(Map<String, @Nullable Object> values, RowWriter row) {
            values.forEach((name, value) -> row.setValue(fieldOf(name), value));
        }

        @Override
        public Function<Row, Map<String, @Nullable Object>> reader(Schema rows) {
            return Row::toMap;
        }

        private Field fieldOf(String name) {
            try {
                return schema.field(String.valueOf(name));
            } catch (IllegalArgumentException unknown) {
                throw new BadRowException(String.valueOf(unknown.getMessage()));
            }
        }
    }

    /** Copies of rows. */
    record OfRows(Schema schema) implements ObjectCodec<Row> {
        @Override
        public void write(Row value, RowWriter row) {
            if (!value.schema().equals(schema)) {
                throw new BadRowException("the row has (" + value.schema() + "), not (" + schema
                        + "): give the adapter the rows' own schema");
            }
            schema.fields().forEach(field -> row.setFrom(field, value, field));
        }

        @Override
        public Function<Row, Row> reader(Schema rows) {
            return Row::copy;
        }
    }
}
