package io.millrace.operators.internal.replace;

import static io.millrace.state.internal.StateStore.NONE;

import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.descriptor.ResultOrigin;
import io.millrace.operators.internal.spec.ReplacingSpec;
import io.millrace.operators.internal.transaction.Outcome;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateStore;
import java.util.ArrayList;
import java.util.List;
import org.agrona.collections.LongArrayList;
import org.jspecify.annotations.Nullable;

/**
 * All that one row changes in a {@link ReplacingAggregate}. It gives one result for each group that it touched, or is undone whole. None
 * is open between two entries of the job's sequence. One thread owns it.
 */
final class GroupTransaction {
    private final OperatorContext context;
    private final StateStore store;
    private final GroupTable groups;
    private final GroupContents contents;
    private final GroupEntries entries;
    private final GroupOutput results;
    private final Schema output;
    private final boolean takesPlain;
    private final FlatRow rejected;
    private final @Nullable Outcome outcome;

    private final List<TouchedGroup> touches = new ArrayList<>();
    private int touched;

    // One element for each replacement: the holder of the key's chain or NONE, and the chains before and after.
    private final LongArrayList holders = new LongArrayList();
    private final LongArrayList oldChains = new LongArrayList();
    private final LongArrayList newChains = new LongArrayList();

    /** Pairs of a body and an entry number after which plain entries may have become neighbours. */
    private final LongArrayList gaps = new LongArrayList();

    private boolean byExpiry = true;
    private long timeNs;

    GroupTransaction(OperatorContext context, ReplacingSpec spec, GroupTable groups, GroupOutput results) {
        this.context = context;
        this.store = context.store();
        this.groups = groups;
        this.contents = groups.contents;
        this.entries = contents.entries;
        this.results = results;
        this.output = spec.output();
        this.takesPlain = spec.origins().contains(new ResultOrigin.Plain());
        this.outcome = context.outcome();
        this.rejected = context.newRow(spec.input());
    }

    boolean isOpen() {
        return !holders.isEmpty();
    }

    /** Replaces the chain in a holder with a chain of new entries. For plain entries, the holder is NONE. */
    void replace(long holder, long chain, long rowTimeNs, boolean isExpiry) {
        byExpiry &= isExpiry;
        timeNs = rowTimeNs;
        long old = holder == NONE ? NONE : store.getLong(holder);
        for (long entry = old; entry != NONE; entry = entries.next(entry)) {
            if (entries.body(entry) != NONE) {
                TouchedGroup touch = touch(contents.group(entries.body(entry)));
                touch.entry = touch.isJoined ? touch.entry : entry;
                contents.takeOut(entry);
            }
        }
        for (long entry = chain; entry != NONE; entry = entries.next(entry)) {
            TouchedGroup touch = touch(groups.findOrInsert(entries.arguments(entry)));
            touch.entry = entry;
            touch.isJoined = true;
            contents.add(groups.body(touch.group), entry, entry == chain ? old : NONE);
        }
        if (holder != NONE) {
            store.putLong(holder, chain);
        }
        holders.addLong(holder);
        oldChains.addLong(old);
        newChains.addLong(chain);
    }

    /** Emits the results and commits. Groups that only lost rows come first. */
    void finish() {
        if (writeResults()) {
            if (outcome != null) {
                outcome.begin();
            }
            for (int i = 0; i < holders.size() && !byExpiry; i++) {
                results.sendRows(entries, oldChains.getLong(i), newChains.getLong(i), timeNs);
            }
            send(false);
            send(true);
            results.sendEnd(timeNs);
            if (outcome == null || byExpiry || outcome.isKept()) {
                commit();
            } else {
                undo();
            }
        }
    }

    /**
     * Returns false if a result failed and the transaction was undone. An expiry can't be undone, so it only omits that
     * result.
     */
    private boolean writeResults() {
        for (int i = 0; i < touched; i++) {
            try {
                results.write(groups, touches.get(i), byExpiry);
            } catch (Throwable cause) {
                rejected.load(entries.row(entryToBlame(touches.get(i))));
                context.reject(rejected, cause);
                if (!byExpiry) {
                    undo();
                    return false;
                }
            }
        }
        return true;
    }

    /** The entry to blame for a failed result: a new one, if there is any. */
    private long entryToBlame(TouchedGroup failed) {
        long last = newChains.getLong(newChains.size() - 1);
        return failed.isJoined || last == NONE ? failed.entry : last;
    }

    private void send(boolean joined) {
        for (int i = 0; i < touched; i++) {
            if (touches.get(i).isJoined == joined) {
                results.send(groups, touches.get(i), timeNs, byExpiry);
            }
        }
    }

    private TouchedGroup touch(long group) {
        if (groups.touch(group) > 0) {
            return touches.get(groups.touch(group) - 1);
        }
        if (touched == touches.size()) {
            touches.add(new TouchedGroup(context.newRow(output)));
        }
        TouchedGroup touch = touches.get(touched++);
        touch.group = group;
        touch.expired = !byExpiry && groups.isExpired(group, timeNs) ? groups.body(group) : NONE;
        if (touch.expired != NONE || groups.body(group) == NONE) {
            groups.setBody(group, contents.allocate(group));
        }
        touch.rowsBefore = contents.rows(groups.body(group));
        touch.lastNumberBefore = contents.lastNumber(groups.body(group));
        touch.isJoined = false;
        touch.hasResult = false;
        groups.setTouch(group, touched);
        return touch;
    }

    private void commit() {
        for (int i = 0; i < holders.size(); i++) {
            if (takesPlain) {
                noteGaps(holders.getLong(i) == NONE ? newChains.getLong(i) : oldChains.getLong(i));
            }
            entries.freeChain(oldChains.getLong(i));
        }
        for (int i = 0; i < gaps.size(); i += 2) {
            contents.joinPlainAt(gaps.getLong(i), gaps.getLong(i + 1));
        }
        for (int i = 0; i < touched; i++) {
            TouchedGroup touch = touches.get(i);
            if (touch.expired != NONE) {
                contents.free(touch.expired);
            }
            if (!byExpiry || touch.rowsBefore == 0) {
                groups.expiry.use(touch.group, timeNs);
            }
        }
        close();
    }

    private void noteGaps(long chain) {
        for (long entry = chain; entry != NONE; entry = entries.next(entry)) {
            if (entries.body(entry) != NONE) {
                gaps.addLong(entries.body(entry));
                gaps.addLong(contents.number(entry) - 1);
            }
        }
    }

    private void undo() {
        for (int i = holders.size() - 1; i >= 0; i--) {
            for (long entry = newChains.getLong(i); entry != NONE; entry = entries.next(entry)) {
                contents.takeOut(entry);
            }
            entries.freeChain(newChains.getLong(i));
            for (long entry = oldChains.getLong(i); entry != NONE; entry = entries.next(entry)) {
                if (entries.body(entry) != NONE) {
                    contents.putBack(entry);
                }
            }
            if (holders.getLong(i) != NONE) {
                store.putLong(holders.getLong(i), oldChains.getLong(i));
            }
        }
        for (int i = 0; i < touched; i++) {
            TouchedGroup touch = touches.get(i);
            contents.setLastNumber(groups.body(touch.group), touch.lastNumberBefore);
            if (touch.expired != NONE) {
                contents.free(groups.body(touch.group));
                groups.setBody(touch.group, touch.expired);
            }
        }
        close();
    }

    /** Frees the groups that have no rows. */
    private void close() {
        for (int i = 0; i < touched; i++) {
            long group = touches.get(i).group;
            groups.setTouch(group, 0);
            if (contents.rows(groups.body(group)) == 0) {
                contents.free(groups.body(group));
                groups.expiry.remove(group);
            }
        }
        touched = 0;
        holders.clear();
        oldChains.clear();
        newChains.clear();
        gaps.clear();
        byExpiry = true;
    }
}
