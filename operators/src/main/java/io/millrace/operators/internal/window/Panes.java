package io.millrace.operators.internal.window;

import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.key.BlockChain;
import io.millrace.operators.internal.logical.StateCodecs;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.row.BadRowException;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateLimitException;
import io.millrace.state.internal.StateStore;

/**
 * The rows of each key of a sliding window, aggregated by pane: a stretch of time in which no window starts or ends.
 *
 * <p>A window's result is two merges, however many panes it has. Panes before the key's pivot each hold the total from themselves up to the
 * pivot, and the key holds the total since. When a window starts past the pivot, or a row lands before it, the
 * totals are made afresh around that window's middle, which leaves room for rows that lag. Nothing is ever subtracted, so an expired value leaves no trace. States that grow with their rows are merged pane by pane instead, since totals of those would take quadratic memory.
 *
 * <pre>
 * key     | chain holder | pivot | totalled up to | total since the pivot | result |
 * pane    | chain header | own total | total up to the pivot |
 * total   | number of its first row, or 0 | aggregates |
 * </pre>
 */
final class Panes {
    private static final int ADDING = 0;
    private static final int AT_START = 1;
    private static final int AT_END = 2;
    private static final int FINGERS = 3;

    private static final int PIVOT = BlockChain.holderBytes(FINGERS);
    private static final int TOTALLED_UP_TO = PIVOT + Long.BYTES;
    private static final int SINCE_PIVOT = TOTALLED_UP_TO + Long.BYTES;
    private static final int OWN = BlockChain.HEADER_BYTES;
    private static final int AGGREGATES = Long.BYTES;

    private final WindowGroups groups;
    private final StateStore store;
    private final BlockChain chain;
    private final int totalBytes;
    private final int result;
    private final int upToPivot;

    // A total of the panes in a time range that several windows are about to share.
    private final long shared;
    private long sharedFromNs;
    private long sharedToNs;

    Panes(WindowGroups groups) {
        this.groups = groups;
        this.store = groups.store;
        this.chain = new BlockChain(store, FINGERS);
        this.totalBytes = AGGREGATES + groups.aggregator.sizeBytes();
        this.result = SINCE_PIVOT + totalBytes;
        this.upToPivot = OWN + totalBytes;
        this.shared = store.allocate(totalBytes);
    }

    /** The bytes that this needs at the start of each key's value. */
    int keyBytes() {
        return result + totalBytes;
    }

    /** Adds a row, whose number is above 0 and above all before it. */
    void add(long key, long paneStartNs, FlatRow values, long timeNs, long rowNumber) {
        boolean newKey = isEmpty(key);
        long pane = chain.lastBy(key, ADDING, paneStartNs);
        boolean newPane = pane == StateStore.NONE || chain.startNs(pane) != paneStartNs;
        if (newPane) {
            long previous = pane;
            pane = store.allocate(upToPivot + totalBytes);
            chain.insert(key, previous, pane, paneStartNs);
            store.putLong(pane + OWN, rowNumber);
        }
        try {
            groups.add(values, timeNs, pane + OWN + AGGREGATES);
        } catch (RuntimeException refused) {
            if (newPane) {
                chain.remove(key, pane);
            }
            throw refused;
        }
        long pivotNs = store.getLong(key + PIVOT);
        if (newKey
                || paneStartNs < pivotNs
                || (pivotNs != Operator.NO_TIME
                        && paneStartNs < store.getLong(key + TOTALLED_UP_TO)
                        && !addTo(key + SINCE_PIVOT, values, timeNs, rowNumber))) {
            store.putLong(key + PIVOT, Operator.NO_TIME);
        }
    }

    /** Computes the key's result for its next window, which must hold a pane and be later than the previous one. */
    void totalNext(long key, long startNs, long endNs) {
        if (groups.aggregator.grows()) {
            totalAfresh(key, startNs, endNs);
            return;
        }
        long pivotNs = store.getLong(key + PIVOT);
        store.putLong(key + PIVOT, Operator.NO_TIME); // Invalid until the end, in case a sum overflows.
        if (startNs >= pivotNs) {
            pivotNs = endNs - (endNs - startNs) / 2;
            totalUpTo(key, startNs, pivotNs);
            mergePanes(key + SINCE_PIVOT, key, pivotNs, endNs);
        } else {
            mergePanes(key + SINCE_PIVOT, key, store.getLong(key + TOTALLED_UP_TO), endNs);
        }
        store.putLong(key + TOTALLED_UP_TO, endNs);
        store.putLong(key + PIVOT, pivotNs);
        clear(key + result);
        long first = chain.firstFrom(key, AT_START, startNs);
        if (chain.startNs(first) < pivotNs) {
            merge(key + result, first + upToPivot);
        }
        merge(key + result, key + SINCE_PIVOT);
    }

    /** Computes the key's result for any window, pane by pane. */
    void totalAfresh(long key, long startNs, long endNs) {
        clear(key + result);
        mergePanes(key + result, key, startNs, endNs);
    }

    /** Totals a time range for {@link #totalAround}. The total is kept until {@link #dropShared}. */
    void share(long key, long fromNs, long toNs) {
        sharedFromNs = fromNs;
        sharedToNs = toNs;
        try {
            mergePanes(shared, key, fromNs, toNs);
        } catch (BadRowException overflow) {
            // Share nothing, so that each window overflows, or not, by itself.
            clear(shared);
            sharedToNs = fromNs;
        }
    }

    /** Computes the key's result for a window that contains the shared range. */
    void totalAround(long key, long startNs, long endNs) {
        clear(key + result);
        mergePanes(key + result, key, sharedToNs, endNs);
        merge(key + result, shared);
        for (long pane = chain.lastBefore(key, AT_START, sharedFromNs);
                startsFrom(pane, startNs);
                pane = chain.previous(pane)) {
            merge(key + result, pane + OWN);
        }
    }

    void dropShared() {
        clear(shared);
    }

    /** Frees what the key's result points at, once it has been sent. */
    void dropResult(long key) {
        if (groups.aggregator.ownsBlocks()) {
            clear(key + result);
        }
    }

    long resultState(long key) {
        return key + result + AGGREGATES;
    }

    long resultFirstRow(long key) {
        return store.getLong(key + result);
    }

    boolean isEmpty(long key) {
        return chain.isEmpty(key);
    }

    long lastStartNs(long key) {
        return chain.startNs(chain.last(key));
    }

    /** The start of the first pane from this time on; the end of time if there is none. */
    long firstStartFromNs(long key, long timeNs) {
        long pane = chain.firstFrom(key, AT_START, timeNs);
        return pane == StateStore.NONE ? Operator.END_OF_TIME : chain.startNs(pane);
    }

    /** Frees the panes that start before this time and, if that is all, whatever the key's value points at. */
    void dropBefore(long key, long timeNs) {
        for (long pane = chain.first(key);
                pane != StateStore.NONE && chain.startNs(pane) < timeNs;
                pane = chain.first(key)) {
            groups.aggregator.release(pane + OWN + AGGREGATES);
            groups.aggregator.release(pane + upToPivot + AGGREGATES);
            chain.remove(key, pane);
        }
        if (isEmpty(key)) {
            clear(key + SINCE_PIVOT);
            clear(key + result);
        }
    }

    /**
     * Describes its part of a key's value. The totals are saved with the state, since recomputing them could round
     * differently.
     */
    StateStruct struct() {
        StateStruct total =
                new StateStruct(store).word("firstRow", 0).field("aggregates", AGGREGATES, groups.aggregator.struct());
        StateStruct pane = new StateStruct(store).field("own", OWN, total).field("upToPivot", upToPivot, total);
        return new StateStruct(store)
                .word("pivot", PIVOT)
                .word("totalledUpTo", TOTALLED_UP_TO)
                .field("sincePivot", SINCE_PIVOT, total)
                .field("panes", 0, StateCodecs.chain(chain, values -> store.allocate(upToPivot + totalBytes), pane));
    }

    /** Returns false if the total refuses the row, which its window will report. */
    private boolean addTo(long total, FlatRow values, long timeNs, long rowNumber) {
        try {
            groups.add(values, timeNs, total + AGGREGATES);
        } catch (StateLimitException full) {
            throw full;
        } catch (RuntimeException refused) {
            return false;
        }
        if (store.getLong(total) == 0) {
            store.putLong(total, rowNumber);
        }
        return true;
    }

    private void totalUpTo(long key, long startNs, long pivotNs) {
        clear(key + SINCE_PIVOT);
        long later = StateStore.NONE;
        for (long pane = chain.lastBefore(key, AT_END, pivotNs);
                startsFrom(pane, startNs);
                pane = chain.previous(pane)) {
            clear(pane + upToPivot);
            merge(pane + upToPivot, pane + OWN);
            if (later != StateStore.NONE) {
                merge(pane + upToPivot, later + upToPivot);
            }
            later = pane;
        }
    }

    private void mergePanes(long total, long key, long startNs, long endNs) {
        for (long pane = chain.lastBefore(key, AT_END, endNs); startsFrom(pane, startNs); pane = chain.previous(pane)) {
            merge(total, pane + OWN);
        }
    }

    private boolean startsFrom(long pane, long timeNs) {
        return pane != StateStore.NONE && chain.startNs(pane) >= timeNs;
    }

    private void merge(long total, long other) {
        long firstRow = store.getLong(total);
        long otherFirstRow = store.getLong(other);
        if (otherFirstRow != 0) {
            store.putLong(total, firstRow == 0 ? otherFirstRow : Math.min(firstRow, otherFirstRow));
            groups.aggregator.merge(total + AGGREGATES, other + AGGREGATES);
        }
    }

    private void clear(long total) {
        store.putLong(total, 0);
        groups.aggregator.clear(total + AGGREGATES);
    }
}
