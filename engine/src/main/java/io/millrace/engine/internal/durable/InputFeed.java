package io.millrace.engine.internal.durable;

import io.millrace.engine.PartitionedSource;
import io.millrace.engine.internal.adapt.RotatingSource;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.internal.entry.RowDigest;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.operators.internal.RowWidener;
import io.millrace.row.Field;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.SavedFields;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One input's {@link ReadMark}, kept up with its entries. The sequencer's thread owns it. */
final class InputFeed {
    private static final Column[] TEXT = {Column.of(EntryKind.TEXT)};

    final InputNode input;
    final @Nullable RotatingSource rotating;

    /** Any thread may read it. */
    final AtomicLong accepted = new AtomicLong(EntryKind.NO_POSITION);

    ReadMark mark = new ReadMark();

    private final boolean isDigested;

    /** Digests are of the fields that the input had in its first version, in that order, so that they outlive a field that is added or moved. */
    private final Schema firstSchema;

    private final @Nullable RowWidener reorderer;
    private final Column[] columns;

    InputFeed(InputNode input, Schema firstSchema) {
        List<Field> first = firstSchema.fields();
        List<Field> own = input.schema().fields();
        boolean isMoved = first.stream()
                        .allMatch(field -> own.stream()
                                .anyMatch(other -> other.name().equals(field.name())
                                        && other.type().equals(field.type())))
                && first.stream()
                        .anyMatch(field -> !own.get(field.index()).name().equals(field.name()));
        this.input = input;
        this.rotating = input.source() instanceof RotatingSource source ? source : null;
        this.isDigested = input.source() != null && !(input.source() instanceof PartitionedSource);
        this.firstSchema = firstSchema;
        this.reorderer = isMoved ? new RowWidener(input.schema(), firstSchema) : null;
        this.columns = Arrays.stream(Column.allOf(isMoved ? firstSchema : input.schema()))
                .limit(first.size())
                .toArray(Column[]::new);
    }

    /** Another of the same input, at its start. */
    InputFeed anew() {
        return new InputFeed(input, firstSchema);
    }

    void take(int kind, long value, @Nullable FlatRow row) {
        ReadMark now = mark;
        if (EntryKind.isRecord(kind)) {
            if (rotating != null) {
                now.sample(rotating.fileOf(value), digestOf(0, kind, Objects.requireNonNull(row)));
            }
            now.records++;
            now.position = value == EntryKind.NO_POSITION ? now.position : value;
            if (isDigested) {
                now.digest = digestOf(now.digest, kind, Objects.requireNonNull(row));
            }
        } else if (kind == EntryKind.TABLE_RELOAD) {
            mark = new ReadMark();
        } else {
            now.ended = true;
            now.exhausted |= kind == EntryKind.WATERMARK;
        }
    }

    long[] save() {
        mark.isFollowed = rotating != null;
        mark.optionsHash = rotating == null ? 0 : rotating.optionsHash();
        return SavedFields.save(mark);
    }

    /** Carries a digest on over the row of a record's entry. */
    long digestOf(long before, int kind, FlatRow row) {
        return kind == EntryKind.ROW
                ? RowDigest.of(before, reorderer == null ? row : reorderer.widen(row), columns)
                : RowDigest.of(before, row, TEXT);
    }
}
