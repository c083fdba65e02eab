package io.millrace.state.internal.collection;

import static io.millrace.state.internal.StateStore.NONE;

import io.millrace.state.internal.Page;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;

/** An array of elements that grows and shrinks at its end, a page at a time. A block lists the pages' addresses. */
final class PagedArray {
    private final StateStore store;
    private final int elementShift;
    private final int pageShift;
    private long directory;
    private int pageCount;

    /** {@code elementBytes} is a power of two. */
    PagedArray(StateStore store, int elementBytes) {
        this.store = store;
        elementShift = Integer.numberOfTrailingZeros(elementBytes);
        pageShift = Integer.numberOfTrailingZeros(Page.BYTES) - elementShift;
    }

    void persist(SavedFields fields) {
        directory = fields.keep(directory);
        pageCount = fields.keep(pageCount);
    }

    long address(int index) {
        return store.getLong(row(index >>> pageShift)) + ((index << elementShift) & (Page.BYTES - 1));
    }

    /** Keeps just the pages that this many elements need. New elements have any content. */
    void resize(int length) {
        int pagesNeeded = (length + (1 << pageShift) - 1) >>> pageShift;
        while (pageCount < pagesNeeded) {
            addPage();
        }
        while (pageCount > pagesNeeded) {
            store.free(store.getLong(row(--pageCount)));
        }
        if (length == 0 && directory != NONE) {
            store.free(directory);
            directory = NONE;
        }
    }

    private void addPage() {
        int usedBytes = pageCount * Long.BYTES;
        if (directory == NONE) {
            directory = store.allocateUnzeroed(2 * Long.BYTES);
        } else if (usedBytes == store.blockBytes(directory)) {
            long larger = store.allocateUnzeroed(2 * usedBytes);
            store.write(larger)
                    .putBytes(
                            StateStore.offset(larger), store.read(directory), StateStore.offset(directory), usedBytes);
            store.free(directory);
            directory = larger;
        }
        store.putLong(row(pageCount), store.allocateUnzeroed(Page.BYTES));
        pageCount++;
    }

    private long row(int page) {
        return directory + (long) page * Long.BYTES;
    }
}
