package io.millrace.operators.internal.replace;

import static io.millrace.state.internal.StateStore.NONE;

import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.descriptor.ChangeFields;
import io.millrace.operators.internal.descriptor.GroupChanges;
import io.millrace.operators.internal.spec.ReplacingSpec;
import io.millrace.row.StringField;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import java.util.Objects;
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
    /** Null unless each result says what it changes. */
    private final @Nullable StringField kind;
    /** Null unless the results are the changes of single rows, and not of groups. */
    private final @Nullable FlatRow logged;

    GroupOutput(OperatorContext context, ReplacingSpec spec, Operator next) {
        this.next = next;
        this.downstream = context.changes();
        this.front = spec.front();
        this.isDistinct = spec.grouping().aggregates().isEmpty() && front != ReplacingSpec.Front.CHANGE;
        this.kind = front == ReplacingSpec.Front.CHANGE ? spec.output().stringField(ChangeFields.RESULT_KIND) : null;
        this.logged = kind != null && spec.grouping().keys().isEmpty()
                ? FlatRow.allocate(spec.output(), FlatRow.MAX_BYTES)
                : null;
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
        if (!isChanged || logged != null || (byExpiry && downstream == null)) {
            return;
        }
        if (front != ReplacingSpec.Front.KEY) {
            long entry = has && front != ReplacingSpec.Front.CAUSE ? groups.contents.last(body) : touch.entry;
            touch.result.loadFirstFields(groups.contents.entries.row(entry));
        } else {
            touch.result.reset();
            groups.writeKey(touch.group, touch.result, columns);
        }
        groups.contents.write(body, touch.result);
        if (kind != null) {
            ChangeFields.Kind ofRow = touch.rowsBefore == 0 ? ChangeFields.Kind.INSERT : ChangeFields.Kind.UPDATE;
            touch.result.set(kind, (has ? ofRow : ChangeFields.Kind.DELETE).word);
        }
        touch.hasResult = true;
    }

    /** Where results are the changes of single rows, gives those of one key's chain that has replaced another. */
    void sendRows(GroupEntries entries, long oldChain, long newChain, long timeNs) {
        if (logged == null) {
            return;
        }
        boolean isUpdate = oldChain != NONE
                && newChain != NONE
                && entries.next(oldChain) == NONE
                && entries.next(newChain) == NONE;
        if (!isUpdate) {
            sendChain(entries, oldChain, ChangeFields.Kind.DELETE, timeNs);
        }
        sendChain(entries, newChain, isUpdate ? ChangeFields.Kind.UPDATE : ChangeFields.Kind.INSERT, timeNs);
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

    private void sendChain(GroupEntries entries, long chain, ChangeFields.Kind what, long timeNs) {
        FlatRow out = Objects.requireNonNull(logged);
        for (long entry = chain; entry != NONE; entry = entries.next(entry)) {
            out.loadFirstFields(entries.row(entry));
            next.onRow(out.set(Objects.requireNonNull(kind), what.word), timeNs);
        }
    }
}
