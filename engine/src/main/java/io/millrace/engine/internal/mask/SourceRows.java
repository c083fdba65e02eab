package io.millrace.engine.internal.mask;

import io.millrace.engine.Source;
import io.millrace.engine.UnavailableException;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.row.BadRowException;
import io.millrace.row.internal.FlatRow;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads a source's records as its input takes them, which is with tokens for masked values. One thread at a time owns it. */
public final class SourceRows {
    private final FlatRow filled;
    private final @Nullable InputMask mask;
    private final ClearCopies copies;
    private final ShiftedCards shifts;
    private FlatRow row;

    public SourceRows(InputNode input, int maxRowBytes) {
        this.filled = FlatRow.allocate(input.declared(), maxRowBytes);
        this.mask = InputMask.of(input, maxRowBytes);
        this.copies = new ClearCopies(input.declared());
        this.shifts = new ShiftedCards(input.declared());
        this.row = filled;
    }

    /** As {@link Source#next}. No exception of a masked input quotes the record. */
    public boolean next(Source source) throws IOException {
        if (mask == null) {
            return source.next(filled.clear());
        }
        try {
            if (!source.next(filled.clear())) {
                return false;
            }
            copies.check(filled);
            shifts.check(filled);
            row = mask.apply(filled);
            return true;
        } catch (BadRowException unreadable) {
            throw InputMask.unreadable(unreadable, source.describe(source.position()));
        } catch (UnavailableException unavailable) {
            throw unavailable;
        } catch (IOException | RuntimeException failure) {
            throw InputMask.failure(failure);
        }
    }

    /** The row that was last read. */
    public FlatRow row() {
        return row;
    }
}
