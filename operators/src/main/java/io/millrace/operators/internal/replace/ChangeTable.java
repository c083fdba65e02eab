package io.millrace.operators.internal.replace;

import static io.millrace.state.internal.StateStore.NONE;

import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.OperatorContext.ChangeLimits;
import io.millrace.operators.internal.descriptor.ChangeFields;
import io.millrace.operators.internal.descriptor.GroupChanges;
import io.millrace.operators.internal.key.KeyCodec;
import io.millrace.operators.internal.logical.KeyedValues;
import io.millrace.operators.internal.logical.SingleKeyMap;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.spec.ChangeTableSpec;
import io.millrace.row.BadRowException;
import io.millrace.row.Field;
import io.millrace.row.StringField;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.RowText;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateLimitException;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Applies a table's changes. With the current rows at hand it completes an update that leaves values out, turns a truncation into deletes, and
 * passes on only what differs where a snapshot is read again. A delete gives no row: a {@link ReplacingAggregate} hears of it by {@link
 * GroupChanges}. Only in a log is it a row like any other. One thread owns it, since one change can touch any key.
 */
public final class ChangeTable implements Operator, SingleKeyMap {
    /** So many of a truncation's deletes are one change to later steps, which hold them all on the heap. */
    private static final int DELETES_AT_ONCE = 4096;

    /** PostgreSQL's COPY gives a page's rows one position, equal ones too. They are sent at once, and a repeat only after a restart. */
    private static final long EQUAL_ROWS_WITHIN_MS = 1000;

    private final OperatorContext context;
    private final Operator next;
    private final @Nullable Operator listeners;
    private final ChangeFields fields;
    private final ChangeLimits limits;
    private final @Nullable KeyCodec previousKeys;
    private final TableRows rows;
    private final ChangedRow changed;
    private final @Nullable FlatRow logged;
    private final FlatRow report;
    private final Column[] ofReport;
    private final Column bits;
    /** The time of the last row, which a change with no time of its own takes. */
    private long lastNs = NO_TIME;

    public ChangeTable(OperatorContext context, ChangeTableSpec spec, Operator next) {
        this.context = context;
        this.next = next;
        this.listeners = context.changes();
        this.fields = spec.fields();
        this.limits = context.changeLimits();
        StringField previousKey = fields.previousKey();
        this.previousKeys = previousKey == null ? null : KeyCodec.of(List.of(Column.of(previousKey)));
        this.rows = new TableRows(context, spec.keyings().get(0), fields);
        this.changed = new ChangedRow(context, spec);
        this.logged =
                fields.form() == ChangeFields.Form.LOG ? FlatRow.allocate(fields.output(), FlatRow.MAX_BYTES) : null;
        this.report = FlatRow.allocate(spec.changes(), FlatRow.MAX_BYTES);
        this.ofReport = Column.allOf(spec.changes());
        this.bits = GroupChanges.bits(spec.changes());
    }

    @Override
    public void onRow(FlatRow change, long timeNs) {
        ChangeFields.Kind kind = fields.kindOf(change);
        long atNs = timeNs == NO_TIME ? lastNs : timeNs;
        if (kind == null) {
            reject(
                    change,
                    "'" + fields.kind().name() + "' is " + RowText.value(change, Column.of(fields.kind()))
                            + ": give insert, update, delete, truncate, snapshot_start or snapshot_end");
        } else if (kind == ChangeFields.Kind.SNAPSHOT_START) {
            rows.beginSnapshot();
        } else if (kind == ChangeFields.Kind.SNAPSHOT_END || kind == ChangeFields.Kind.TRUNCATE) {
            deleteAll(change, rows.first(), NONE, kind == ChangeFields.Kind.SNAPSHOT_END, atNs);
        } else if (change.isNull(fields.key())) {
            reject(change, "the change has no key to find its row by: give the table a primary key");
        } else if (!isRepeat(change, kind)) {
            apply(change, kind, atNs);
        }
    }

    private void apply(FlatRow change, ChangeFields.Kind kind, long atNs) {
        if (kind == ChangeFields.Kind.DELETE) {
            long entry = rows.find(change);
            if (entry != NONE) {
                deleteAll(change, entry, rows.after(entry), false, atNs);
            } else if (logged != null && changed.hasValues(change)) {
                try {
                    noteSent(change);
                } catch (StateLimitException full) {
                    context.reject(change, full);
                    return;
                }
                // A log that starts late still shows the delete, with what that says of its row.
                next.onRow(log(logged, changed.of(change, null), kind), atNs);
            }
        } else {
            upsert(change, kind, atNs);
        }
    }

    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        next.onWatermark(watermarkNs, silenceNs);
    }

    @Override
    public boolean needsWatermarks() {
        return next.needsWatermarks();
    }

    @Override
    public void persist(SavedFields saved) {
        rows.persist(saved);
        lastNs = saved.keep(lastNs);
    }

    @Override
    public StateValues stepValues() {
        return rows.stepValues().with("last", lastNs);
    }

    @Override
    public void loadStep(StateValues step, Predicate<FlatRow> share) {
        rows.loadStep(step);
        lastNs = step.number("last");
    }

    @Override
    public KeyedValues keyedValues() {
        return rows.keyedValues();
    }

    private void upsert(FlatRow change, ChangeFields.Kind kind, long timeNs) {
        long entry = rows.find(change);
        long moved = movedFrom(change, entry);
        long before = moved == NONE ? entry : moved;
        FlatRow row;
        try {
            row = changed.of(change, before == NONE ? null : rows.row(before));
            // A log has even the updates that change nothing. A row that is inserted again is a repeat.
            if (entry != NONE
                    && moved == NONE
                    && (logged == null || kind == ChangeFields.Kind.INSERT)
                    && changed.isSameAs(rows.row(entry))) {
                rows.confirm(entry);
                return;
            }
            if ((before != NONE && !isTaken(change, limits.againstUpdates(), "updates a row"))
                    || (moved != NONE && !isTaken(change, limits.againstDeletes(), "gives a row another key"))) {
                return;
            }
            noteSent(change);
            rows.put(entry, change, row);
        } catch (BadRowException | StateLimitException refused) {
            context.reject(change, refused);
            return;
        }
        lastNs = timeNs;
        if (moved != NONE) {
            delete(moved, timeNs);
        }
        next.onRow(logged == null ? row : log(logged, row, entry == NONE ? kind : ChangeFields.Kind.UPDATE), timeNs);
        if (listeners != null) {
            report.reset();
            report.putFrom(ofReport[0], change, Column.of(fields.key()));
            report(listeners, 0, timeNs);
        }
        endChange(timeNs);
    }

    /** The entry that a row leaves for another key, or NONE. */
    private long movedFrom(FlatRow change, long entry) {
        StringField previousKey = fields.previousKey();
        if (previousKeys == null || previousKey == null || change.isNull(previousKey)) {
            return NONE;
        }
        long previous = rows.find(previousKeys, change);
        return previous == entry || (previous != NONE && rows.isHeading(previous)) ? NONE : previous;
    }

    private boolean isRepeat(FlatRow change, ChangeFields.Kind kind) {
        long sentAtMs = changed.sentAtMs(change);
        long first = sentAtMs < 0 || previousKeys == null ? NONE : rows.find(previousKeys, change);
        return first != NONE
                && (kind != ChangeFields.Kind.INSERT
                        || Math.abs(sentAtMs - rows.sentAtMs(first)) > EQUAL_ROWS_WITHIN_MS);
    }

    private void noteSent(FlatRow change) {
        long sentAtMs = changed.sentAtMs(change);
        if (sentAtMs >= 0 && previousKeys != null) {
            rows.noteSent(previousKeys, change, sentAtMs);
        }
    }

    /** Deletes the entries from the first up to the other. */
    private void deleteAll(FlatRow change, long from, long to, boolean onlyStale, long timeNs) {
        long deletes = 0;
        for (long entry = from; entry != to; ) {
            long following = rows.next(entry);
            if (!onlyStale || rows.isStale(entry)) {
                if (deletes == 0 && !isTaken(change, limits.againstDeletes(), "deletes a row")) {
                    return;
                }
                delete(entry, timeNs);
                if (++deletes % DELETES_AT_ONCE == 0) {
                    endChange(timeNs);
                }
            }
            entry = following;
        }
        endChange(timeNs);
    }

    private void delete(long entry, long timeNs) {
        if (rows.isHeading(entry)) {
            rows.remove(entry);
            return;
        }
        if (logged != null) {
            log(logged, rows.row(entry), ChangeFields.Kind.DELETE);
            rows.remove(entry);
            next.onRow(logged, timeNs);
            return;
        }
        report.reset();
        rows.writeKey(entry, report, ofReport);
        rows.remove(entry);
        if (listeners != null) {
            report(listeners, GroupChanges.GONE, timeNs);
        }
    }

    /** Rejects the change if there is a step that can't follow it. */
    private boolean isTaken(FlatRow change, @Nullable String step, String deed) {
        if (step != null) {
            reject(
                    change,
                    "the change " + deed + ", and " + step + " can't take back what it made of that row:"
                            + " read the changes as events, with changes=log in the address (Changes.logOf), and choose those that count by "
                            + ChangeFields.RESULT_KIND);
        }
        return step == null;
    }

    private void endChange(long timeNs) {
        if (listeners != null) {
            report.reset();
            report(listeners, GroupChanges.END, timeNs);
        }
    }

    private void report(Operator to, long what, long timeNs) {
        report.putSlot(bits, what);
        to.onRow(report, timeNs);
    }

    private void reject(FlatRow change, String problem) {
        context.reject(change, new BadRowException(problem));
    }

    private static FlatRow log(FlatRow out, FlatRow row, ChangeFields.Kind kind) {
        List<Field> all = out.schema().fields();
        out.loadFirstFields(row);
        return out.set((StringField) all.get(all.size() - 1), kind.word);
    }
}
