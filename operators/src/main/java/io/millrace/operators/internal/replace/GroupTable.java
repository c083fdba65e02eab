package io.millrace.operators.internal.replace;

import static io.millrace.state.internal.StateStore.NONE;

import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.key.KeyCodec;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.operators.internal.keyedstate.StateTtl;
import io.millrace.operators.internal.logical.KeyAccess;
import io.millrace.operators.internal.logical.KeyedValues;
import io.millrace.operators.internal.logical.StateCodec;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.spec.ReplacingSpec;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.map.OffHeapMap;
import java.util.List;
import java.util.function.LongConsumer;

/**
 * A {@link ReplacingAggregate}'s groups by their keys. A group's address is stable. The store's thread owns it.
 *
 * <pre>
 * group   | its body | its place among those that the open transaction has touched, from 1 | expiry |
 * </pre>
 */
final class GroupTable implements Persistent {
    private static final int BODY = 0;
    private static final int TOUCH = 8;
    private static final int OWN_BYTES = 16;

    final GroupContents contents;
    final StateTtl expiry;

    private final OperatorContext context;
    private final StateStore store;
    private final ReplacingSpec spec;
    private final KeyCodec keys;
    private final OffHeapMap map;
    private final LongConsumer onExpiry;

    /** {@code onExpiry} gets each group that a watermark expires, while its key can still be read. */
    GroupTable(OperatorContext context, ReplacingSpec spec, LongConsumer onExpiry) {
        this.context = context;
        this.store = context.store();
        this.spec = spec;
        this.onExpiry = onExpiry;
        this.contents = new GroupContents(context, spec);
        this.keys = KeyCodec.of(spec.grouping().keyColumns());
        this.map = keys.newMap(store, OWN_BYTES + StateTtl.bytesFor(spec.ttlNs()));
        this.expiry = new StateTtl(context, map, 0, OWN_BYTES, spec.ttlNs(), this::forget);
    }

    /** The group of a row's key. A new group has no body. */
    long findOrInsert(FlatRow values) {
        return keys.findOrInsert(map, values);
    }

    long body(long group) {
        return store.getLong(group + BODY);
    }

    void setBody(long group, long body) {
        store.putLong(group + BODY, body);
    }

    int touch(long group) {
        return (int) store.getLong(group + TOUCH);
    }

    void setTouch(long group, int place) {
        store.putLong(group + TOUCH, place);
    }

    /** Whether the group is past its time to live for a row of this time. It changes nothing. */
    boolean isExpired(long group, long timeNs) {
        expiry.setAsideIfExpired(group, timeNs);
        return expiry.revive(group);
    }

    /** Writes its key to the first of the columns, which are NULL so far. */
    void writeKey(long group, FlatRow out, Column[] targets) {
        keys.writeKey(store, map, group, out, targets);
    }

    @Override
    public void persist(SavedFields fields) {
        map.persist(fields);
        expiry.persist(fields);
        contents.persist(fields);
    }

    KeyedValues keyedValues() {
        StateStruct ofBody = contents.struct();
        StateCodec body = StateCodec.of(holder -> ofBody.read(store.getLong(holder)), (value, holder, group) -> {
            setBody(group, contents.allocate(group));
            ofBody.load(value, body(group), group);
        });
        StateStruct struct =
                new StateStruct(store).field("body", BODY, body).derived(StateValues.RESULTS, this::currentResult);
        return new KeyedValues(spec.grouping().keying(), KeyAccess.of(keys, map), expiry.addTo(struct));
    }

    /** Identifies an entry in the logical form, by its group's key and its number. */
    StateValues placeOf(long entry) {
        KeySelector keying = spec.grouping().keying();
        FlatRow key = FlatRow.allocate(keying.schema(), FlatRow.MAX_BYTES);
        writeKey(
                contents.group(contents.entries.body(entry)),
                key,
                keying.columns().toArray(Column[]::new));
        return StateValues.NONE.with("group", key).with("number", contents.number(entry));
    }

    long entryAt(StateValues place) {
        return contents.entry(body(keys.find(map, place.row("group"))), place.number("number"));
    }

    private List<FlatRow> currentResult(long group) {
        FlatRow result = context.newRow(spec.output());
        contents.write(body(group), result);
        Schema schema = spec.grouping().runningOutput();
        FlatRow keyed = context.newRow(schema);
        Column[] targets = Column.allOf(schema);
        Column[] sources = Column.allOf(spec.output());
        writeKey(group, keyed, targets);
        for (int i = spec.grouping().keys().size(); i < targets.length; i++) {
            keyed.putFrom(targets[i], result, sources[sources.length - targets.length + i]);
        }
        return List.of(keyed);
    }

    private boolean forget(long group) {
        if (body(group) != NONE) {
            contents.free(body(group));
            setBody(group, NONE);
            onExpiry.accept(group);
        }
        return true;
    }
}
