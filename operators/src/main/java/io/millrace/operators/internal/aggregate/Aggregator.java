package io.millrace.operators.internal.aggregate;

import io.millrace.operators.internal.Projection;
import io.millrace.operators.internal.Specializer;
import io.millrace.operators.internal.key.KeyCodec;
import io.millrace.row.BadRowException;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.RowText;
import io.millrace.state.internal.StateStore;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Runs several aggregates over groups whose state lies side by side at one off-heap address. A row goes into all of them or
 * into none. One thread owns it.
 */
public final class Aggregator {
    private static final int MAX_SHOWN_CHARS = 200;

    record Part(AggregateSpec spec, Accumulator accumulator, int offset, Column target) {}

    private final StateStore store;
    private final List<Column> keys;
    private final Part[] parts;
    private final Part[] partsWithBlocks;
    private final TextArgument[] textArguments;
    private final int sizeBytes;
    private final boolean partial;

    /** The results go to the fields of {@code output} that bear their names. The keys serve error messages. {@code partial} says that a state
     * covers only part of a result, so that its BIGINT sums may pass 64 bits on the way. */
    public Aggregator(
            StateStore store,
            Schema input,
            List<Column> keys,
            List<AggregateSpec> specs,
            Schema output,
            boolean partial) {
        this.store = store;
        this.partial = partial;
        this.keys = keys;
        List<Part> all = new ArrayList<>();
        int offset = 0;
        for (AggregateSpec spec : specs) {
            Accumulator accumulator = create(spec, input);
            all.add(new Part(spec, accumulator, offset, Column.of(output.field(spec.name()))));
            offset += accumulator.sizeBytes();
        }
        // Those that can refuse a row go first, since only they can take one back.
        all.sort(Comparator.comparing(part -> !part.accumulator.canOverflow()));
        sizeBytes = offset;
        parts = all.toArray(Part[]::new);
        partsWithBlocks =
                all.stream().filter(part -> part.accumulator.ownsBlocks()).toArray(Part[]::new);
        textArguments = all.stream()
                .map(Part::accumulator)
                .filter(TextArgument.class::isInstance)
                .toArray(TextArgument[]::new);
    }

    /** The bytes of one group's state. */
    public int sizeBytes() {
        return sizeBytes;
    }

    /** An adder for maps that the codec made, with values of {@link #sizeBytes}. */
    public Adder adder(KeyCodec codec, @Nullable Projection arguments) {
        Adder rest = null;
        for (int from = Math.max(0, parts.length - 1) / AdderTemplate.PARTS * AdderTemplate.PARTS;
                from >= 0;
                from -= AdderTemplate.PARTS) {
            rest = Specializer.copyOf(
                    MethodHandles.lookup(),
                    AdderTemplate.class,
                    Adder.class,
                    new AdderTemplate.Constants(
                            this,
                            store,
                            codec,
                            arguments,
                            textArguments.length > 0,
                            part(from),
                            part(from + 1),
                            part(from + 2),
                            part(from + 3),
                            rest));
        }
        return Objects.requireNonNull(rest);
    }

    /** Reads text arguments before the row's group is looked up, so that a bad row leaves no empty group. */
    public void prepare(FlatRow row) {
        for (TextArgument argument : textArguments) {
            argument.parse(row);
        }
    }

    private @Nullable Part part(int index) {
        return index < parts.length ? parts[index] : null;
    }

    /** Writes a group's results to a row in which they are NULL so far. */
    public void write(long group, FlatRow out) {
        UnsafeBuffer page = store.read(group);
        for (Part part : parts) {
            part.accumulator.write(page, group + part.offset, out, part.target);
        }
    }

    /** Adds one state to another. It throws {@link BadRowException} on overflow, and the target is then only to be cleared. */
    public void merge(long target, long source) {
        UnsafeBuffer page = store.write(target);
        UnsafeBuffer sourcePage = store.read(source);
        for (Part part : parts) {
            if (!part.accumulator.merge(page, target + part.offset, sourcePage, source + part.offset)) {
                throw new BadRowException(
                        "'" + part.spec.name() + "' overflows " + part.target.type() + ": declare the field as DOUBLE");
            }
        }
    }

    /** Whether {@link #release} has anything to do. */
    public boolean ownsBlocks() {
        return partsWithBlocks.length > 0;
    }

    /** Makes a state that of no rows. */
    public void clear(long group) {
        release(group);
        StateStore.zero(store.write(group), StateStore.offset(group), sizeBytes);
    }

    /** Frees what a group's state points at, before the state itself goes. */
    public void release(long group) {
        for (Part part : partsWithBlocks) {
            part.accumulator.release(group + part.offset);
        }
    }

    /** Takes the row back out of the parts before the one that refused it. */
    BadRowException overflow(Part part, FlatRow row, UnsafeBuffer page, long group) {
        for (int i = 0; !parts[i].equals(part); i++) {
            parts[i].accumulator.undo(row, page, group + parts[i].offset);
        }

        boolean narrow = part.accumulator instanceof LongSum;
        return new BadRowException("'" + part.spec.name() + "' overflows " + (narrow ? "BIGINT" : "38 digits")
                + (keys.isEmpty() ? "" : " for key " + RowText.shorten(RowText.of(row, keys), MAX_SHOWN_CHARS))
                + " on adding " + RowText.value(row, row.schema().field(Objects.requireNonNull(part.spec.field())))
                + ": declare the field as " + (narrow ? "DECIMAL or DOUBLE" : "DOUBLE"));
    }

    private Accumulator create(AggregateSpec spec, Schema input) {
        if (spec.field() == null) {
            return new Count(null);
        }
        Column column = Column.of(input.field(spec.field()));
        return spec.function().readsAsNumber(column.type())
                ? new TextArgument(column, spec, number -> create(spec.function(), number))
                : create(spec.function(), column);
    }

    private Accumulator create(AggregateFunction function, Column column) {
        return switch (function) {
            case COUNT -> new Count(column);
            case SUM -> column.is(FieldType.Kind.BIGINT) && !partial ? new LongSum(column) : sum(column, false);
            case AVG -> sum(column, true);
            case MIN -> new Extreme(column, false);
            case MAX -> new Extreme(column, true);
            case FIRST_VALUE -> new EdgeValue(store, column, false);
            case LAST_VALUE -> new EdgeValue(store, column, true);
        };
    }

    private static Accumulator sum(Column column, boolean mean) {
        return column.is(FieldType.Kind.DOUBLE) ? new DoubleSum(column, mean) : new WideSum(column, mean);
    }
}
