package io.millrace.operators.internal.aggregate;

import io.millrace.operators.CustomAggregate;
import io.millrace.operators.Reducer;
import io.millrace.operators.internal.RowCells;
import io.millrace.operators.internal.logical.Codecs;
import io.millrace.operators.internal.logical.Struct;
import io.millrace.row.Field;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Blobs;
import io.millrace.state.internal.PageView;
import io.millrace.state.internal.StateStore;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An accumulator whose state is a row that a user's code changes. The code works on a copy, so that its failure changes nothing. State: a blob's holder. */
abstract class UserState implements Accumulator {
    final String name;
    final FlatRow view;

    private final StateStore store;
    private final RowCells cells;
    private final FlatRow before;
    private final FlatRow after;
    private boolean hadState;
    private @Nullable RuntimeException refusal;

    UserState(Computation.Site site, Schema schema) {
        this.name = site.name();
        this.store = site.store();
        this.cells = RowCells.blobs(store);
        this.view = FlatRow.view(site.context().stored(schema));
        this.before = site.context().newRow(schema);
        this.after = site.context().newRow(schema);
    }

    /** Copies a row's fields to those of a result, from this one on. */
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
        return Blobs.HOLDER_BYTES;
    }

    @Override
    public final boolean add(FlatRow row, long timeNs, PageView page, long address) {
        hadState = Blobs.isSet(store, address);
        after.reset();
        if (hadState) {
            before.load(cells.read(address, view));
            after.load(before);
        }
        try {
            take(hadState ? view : null, row, after);
        } catch (RuntimeException cause) {
            refusal = cause;
            return false;
        }
        cells.put(address, after);
        return true;
    }

    @Override
    public final void undo(FlatRow row, PageView page, long address) {
        if (hadState) {
            cells.put(address, before);
        } else {
            cells.release(address);
        }
    }

    @Override
    public final boolean merge(PageView page, long address, PageView otherPage, long other) {
        if (!Blobs.isSet(store, other)) {
            return true;
        }
        boolean combines = Blobs.isSet(store, address);
        after.load(cells.read(combines ? address : other, view));
        try {
            if (combines) {
                combine(after, cells.read(other, view));
            }
        } catch (RuntimeException cause) {
            throw UserComputations.failed(name, cause);
        }
        cells.put(address, after);
        return true;
    }

    @Override
    public final void write(PageView page, long address, FlatRow out, Column target) {
        try {
            copyOut(result(cells.read(address, view)), out, target);
        } catch (RuntimeException cause) {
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
        cells.release(address);
    }

    @Override
    public final Struct struct(StateStore store) {
        return new Struct(store).field("row", 0, Codecs.row(cells, view.schema()));
    }

    static final class OfCustom extends UserState {
        private final CustomAggregate function;
        private final FlatRow result;

        OfCustom(Computation.Site site, CustomAggregate function) {
            super(site, function.stateSchema());
            this.function = function;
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
            this.reducer = reducer;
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
