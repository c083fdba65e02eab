package io.millrace.operators.internal.aggregate;

import io.millrace.operators.CustomAggregate;
import io.millrace.operators.Reducer;
import io.millrace.operators.internal.StateWrites;
import io.millrace.operators.internal.accumulator.Accumulator;
import io.millrace.operators.internal.logical.OptionalRows;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.row.Field;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.PageView;
import io.millrace.state.internal.StateStore;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An accumulator whose state is a row that a user's code changes. The code works on a copy, so that its failure changes nothing. State: a cell of {@link OptionalRows}. */
abstract class UserState implements Accumulator {
    final String name;
    final FlatRow view;

    private final OptionalRows cells;
    private final int sizeBytes;
    private final FlatRow before;
    private final FlatRow after;
    private final @Nullable StateWrites writes;
    private boolean hadState;
    private @Nullable RuntimeException refusal;

    UserState(Computation.Site site, Schema schema) {
        this.name = site.name();
        this.view = FlatRow.view(site.context().stored(schema));
        this.cells = site.storage() == Computation.Storage.SLOT
                ? OptionalRows.of(site.store(), view.schema(), 1)
                : OptionalRows.apart(site.store());
        this.sizeBytes = cells.cellBytes();
        this.writes = site.context().writesOf(name);
        this.before = site.context().newRow(schema);
        this.after = site.context().newRow(schema);
    }

    /** Copies a row's fields into a result, starting at column {@code first}. */
    static void copyOut(FlatRow row, FlatRow out, Column first) {
        List<Field> fields = row.schema().fields();
        for (int i = 0; i < fields.size(); i++) {
            out.putFrom(Column.of(out.schema().fields().get(first.index() + i)), row, Column.of(fields.get(i)));
        }
    }

    abstract void take(@Nullable FlatRow previous, FlatRow row, FlatRow next);

    abstract void combine(FlatRow state, FlatRow other);

    abstract FlatRow result(FlatRow state);

    @Override
    public final int sizeBytes() {
        return sizeBytes;
    }

    @Override
    public final boolean add(FlatRow row, long timeNs, PageView page, long address) {
        long pointer = page.pointer(address, sizeBytes);
        hadState = OptionalRows.isSet(pointer);
        after.reset();
        if (hadState) {
            before.load(cells.read(pointer, address, view));
            after.load(before);
        }
        try {
            take(hadState ? view : null, row, after);
        } catch (Exception cause) {
            refusal = UserComputations.unchecked(name, cause);
            return false;
        }
        if (writes != null && writes.isOn()) {
            writes.addKeyOf(row);
            writes.add(timeNs);
            writes.add(hadState ? before : null);
            writes.add(after);
            writes.end();
        }
        cells.put(pointer, address, after);
        return true;
    }

    @Override
    public final void undo(FlatRow row, PageView page, long address) {
        if (hadState) {
            cells.put(page.pointer(address, sizeBytes), address, before);
        } else {
            cells.clear(address);
        }
    }

    @Override
    public final boolean merge(PageView page, long address, PageView otherPage, long other) {
        long pointer = page.pointer(address, sizeBytes);
        long otherPointer = otherPage.pointer(other, sizeBytes);
        if (!OptionalRows.isSet(otherPointer)) {
            return true;
        }
        boolean combines = OptionalRows.isSet(pointer);
        after.load(combines ? cells.read(pointer, address, view) : cells.read(otherPointer, other, view));
        try {
            if (combines) {
                combine(after, cells.read(otherPointer, other, view));
            }
        } catch (Exception cause) {
            throw UserComputations.failed(name, cause);
        }
        if (combines && writes != null && writes.isOn()) {
            writes.add(cells.read(pointer, address, view));
            writes.add(cells.read(otherPointer, other, view));
            writes.add(after);
            writes.end();
        }
        cells.put(pointer, address, after);
        return true;
    }

    @Override
    public final void write(PageView page, long address, FlatRow out, Column target) {
        try {
            copyOut(result(cells.read(page.pointer(address, sizeBytes), address, view)), out, target);
        } catch (Exception cause) {
            throw UserComputations.failed(name, cause);
        }
    }

    @Override
    public final boolean canRefuse() {
        return true;
    }

    @Override
    public final @Nullable RuntimeException refusal() {
        return refusal;
    }

    @Override
    public final boolean ownsBlocks() {
        return true;
    }

    @Override
    public final void release(long address) {
        cells.clear(address);
    }

    @Override
    public final StateStruct struct(StateStore store) {
        return new StateStruct(store).field("row", 0, cells.codec(view.schema()));
    }

    static final class OfCustom extends UserState {
        private final CustomAggregate function;
        private final FlatRow result;

        OfCustom(Computation.Site site, CustomAggregate function) {
            super(site, function.stateSchema());
            this.function = site.context().callable(CustomAggregate.class, function);
            this.result = site.context().newRow(function.resultSchema());
        }

        @Override
        void take(@Nullable FlatRow previous, FlatRow row, FlatRow next) {
            function.add(next, row);
        }

        @Override
        void combine(FlatRow state, FlatRow other) {
            function.merge(state, other);
        }

        @Override
        FlatRow result(FlatRow state) {
            function.finish(state, result.clear());
            return result;
        }
    }

    static final class OfReducer extends UserState {
        private final Reducer reducer;

        OfReducer(Computation.Site site, Schema schema, Reducer reducer) {
            super(site, schema);
            this.reducer = site.context().callable(Reducer.class, reducer);
        }

        @Override
        void take(@Nullable FlatRow previous, FlatRow row, FlatRow next) {
            reducer.reduce(previous, row, next);
        }

        @Override
        void combine(FlatRow state, FlatRow other) {
            throw new IllegalStateException("a window that merges its states keeps a reducer's rows instead");
        }

        @Override
        FlatRow result(FlatRow state) {
            return state;
        }
    }
}
