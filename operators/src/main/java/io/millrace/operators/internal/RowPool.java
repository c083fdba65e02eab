package io.millrace.operators.internal;

import io.millrace.row.Row;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * Lends rows to a user's function, all valid until that call returns. Past a limit it allocates new rows and doesn't
 * keep them, which bounds its heap. One thread owns it.
 */
public final class RowPool {
    private static final int MAX_KEPT = 4096;

    private final Supplier<FlatRow> maker;
    private final List<FlatRow> kept = new ArrayList<>();
    private int lent;

    public RowPool(Supplier<FlatRow> maker) {
        this.maker = maker;
    }

    public static RowPool ofViews(Schema schema) {
        return new RowPool(() -> FlatRow.view(schema));
    }

    /** A row with any content. */
    public FlatRow lend() {
        if (lent == MAX_KEPT) {
            return maker.get();
        }
        if (lent == kept.size()) {
            kept.add(maker.get());
        }
        return kept.get(lent++);
    }

    public void takeAllBack() {
        lent = 0;
    }

    /** Fills a row with a copy of one that a user gave, which has to be of its schema. */
    public static FlatRow copyInto(FlatRow target, Row given) {
        target.load(checked(given, target.schema()));
        return target;
    }

    public static FlatRow checked(Row given, Schema wanted) {
        if (!given.schema().equals(wanted)) {
            throw new IllegalArgumentException("a row of (" + given.schema() + ") was given for one of (" + wanted
                    + "): fill a new row field by field");
        }
        return FlatRow.of(given).requireLive();
    }
}
