package io.millrace.operators.internal.key;

import io.millrace.operators.RowMapper;
import io.millrace.operators.internal.Projection;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.KeyedHashes;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * How a step finds the key of a stream's rows.
 *
 * @param schema the schema that the keys are fields of
 * @param arguments if not null, makes rows of that schema from the stream's own
 */
public record KeySelector(
        Schema schema, List<String> keys, @Nullable Supplier<RowMapper> arguments) {
    /** Fixed, so that a key is in the same partition in every run. */
    private static final long SEED = KeyedHashes.expandSeed(0);

    public KeySelector(Schema schema, List<String> keys) {
        this(schema, keys, null);
    }

    public List<Column> columns() {
        return keys.stream().map(schema::field).map(Column::of).toList();
    }

    /** Gives each row the number of its key's partition, for one thread. */
    public ToIntFunction<FlatRow> partitioner(int partitions, int maxRowBytes) {
        KeyBytes bytes = new KeyBytes(columns());
        ToIntFunction<FlatRow> byKey = row -> {
            int length = bytes.encode(row);
            return (int) (((KeyedHashes.stir(KeyedHashes.ofBytes(bytes.buffer(), 0, length, SEED)) >>> 32) * partitions)
                    >>> 32);
        };
        if (arguments == null) {
            return byKey;
        }
        Projection projection = new Projection(FlatRow.allocate(schema, maxRowBytes), arguments.get());
        return row -> {
            try {
                FlatRow values = projection.apply(row);
                return values == null ? 0 : byKey.applyAsInt(values);
            } catch (RuntimeException bad) {
                return 0; // The step hits the same error, and reports it.
            }
        };
    }

    /** Gives each row a hash of its key and of the key's names, for one thread. It throws where a key can't be computed. */
    public ToLongFunction<FlatRow> hasher() {
        KeyBytes bytes = new KeyBytes(columns());
        long seed = KeyedHashes.expandSeed(keys.hashCode());
        Projection projection =
                arguments == null ? null : new Projection(FlatRow.allocate(schema, FlatRow.MAX_BYTES), arguments.get());
        return row -> {
            int length = bytes.encode(projection == null ? row : Objects.requireNonNull(projection.apply(row)));
            return KeyedHashes.ofBytes(bytes.buffer(), 0, length, seed);
        };
    }

    /** Tests whether a row of this selector's own schema has its key in a partition, for one thread. */
    public Predicate<FlatRow> share(int partition, int partitions) {
        ToIntFunction<FlatRow> partitioner = new KeySelector(schema, keys).partitioner(partitions, FlatRow.MAX_BYTES);
        return row -> partitioner.applyAsInt(row) == partition;
    }
}
