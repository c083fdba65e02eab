package io.millrace.operators.internal.replace;

import static io.millrace.state.internal.StateStore.NONE;

import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.descriptor.GroupChanges;
import io.millrace.operators.internal.spec.ReplacingSpec;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import org.jspecify.annotations.Nullable;

/**
 * Writes a {@link ReplacingAggregate}'s results, and reports its {@link GroupChanges} to the aggregates over them. One
 * thread owns it.
 */
final class GroupOutput {
    private final Operator next;
    private final @Nullable Operator downstream;
    private final ReplacingSpec.Front front;
    private final boolean isDistinct;
    private final boolean hasKeys;
    private final Column[] columns;
    private final FlatRow change;
    private final Column[] ofChange;
    private final Column bits;

    GroupOutput(OperatorContext context, ReplacingSpec spec, Operator next) {
        this.next = next;
        this.downstream = context.changes();
        this.front = spec.front();
        this.isDistinct = spec.grouping().aggregates().isEmpty();
        this.hasKeys = !spec.grouping().keys().isEmpty();
        this.columns = Column.allOf(spec.output());
        this.change = FlatRow.allocate(spec.changes(), FlatRow.MAX_BYTES);
        this.ofChange = Column.allOf(spec.changes());
        this.bits = GroupChanges.bits(spec.changes());
    }

    /** Writes the group's result, if it should have one. Expiry gives none, unless a downstream aggregate needs it. */
    void write(GroupTable groups, TouchedGroup touch, boolean byExpiry) {
        long body = groups.body(touch.group);
        boolean has = groups.contents.rows(body) > 0;
        boolean isChanged =
                isDistinct ? has && touch.rowsBefore == 0 : has || touch.rowsBefore > 0 || touch.expired != NONE;
        if (!isChanged || (byExpiry && downstream == null)) {
            return;
        }
        if (front != ReplacingSpec.Front.KEY) {
            long entry = has && front == ReplacingSpec.Front.LAST_ROW ? groups.contents.last(body) : touch.entry;
            touch.result.loadFirstFields(groups.contents.entries.row(entry));
        } else {
            touch.result.reset();
            groups.writeKey(touch.group, touch.result, columns);
        }
        groups.contents.write(body, touch.result);
        touch.hasResult = true;
    }

    void send(GroupTable groups, TouchedGroup touch, long timeNs, boolean byExpiry) {
        if (touch.hasResult) {
            next.onRow(touch.result, timeNs);
        }
        // With no key, the one group exists even when it has no rows.
        boolean isGone = hasKeys && groups.contents.rows(groups.body(touch.group)) == 0;
        if (touch.hasResult || isGone) {
            reportChange(
                    groups,
                    touch.group,
                    (isGone ? GroupChanges.GONE : 0) | (byExpiry ? GroupChanges.EXPIRY : 0),
                    timeNs);
        }
    }

    void sendEnd(long timeNs) {
        if (downstream != null) {
            change.reset();
            change.putSlot(bits, GroupChanges.END);
            downstream.onRow(change, timeNs);
        }
    }

    void reportChange(GroupTable groups, long group, long what, long timeNs) {
        if (downstream != null) {
            change.reset();
            groups.writeKey(group, change, ofChange);
            change.putSlot(bits, what);
            downstream.onRow(change, timeNs);
        }
    }
}
