package io.millrace.operators.internal.replace;

import static io.millrace.state.internal.StateStore.NONE;

import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.aggregate.AggregateSpec;
import io.millrace.operators.internal.aggregate.Aggregator;
import io.millrace.operators.internal.aggregate.Computation;
import io.millrace.operators.internal.aggregate.Grouping;
import io.millrace.operators.internal.aggregate.UserComputations;
import io.millrace.operators.internal.logical.StateCodecs;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.spec.ReplacingSpec;
import io.millrace.row.BadRowException;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import java.util.List;

/**
 * What each group holds: its {@link GroupEntries}, and the aggregates over them. The store's thread owns it.
 *
 * <pre>
 * body   | its group | rows | the last entry's number | root of the entries | bags |
 * </pre>
 */
final class GroupContents implements Persistent {
    private static final int GROUP = 0;
    private static final int ROWS = 8;
    private static final int LAST_NUMBER = 16;
    private static final int ROOT = 24;
    private static final int BAGS = 32;

    final GroupEntries entries;

    private final StateStore store;
    private final TotalsTree tree;
    private final Aggregator merged;
    private final Aggregator bags;
    private final Aggregator folded;
    private final Column[] counts;
    private final boolean followsOrder;
    private final long scratch;

    /** How an aggregate handles a row that is retracted. */
    private enum Retraction {
        /** The tree merges the remaining rows again. */
        MERGED,
        /** The row is removed from the aggregate's bag. */
        BAG,
        /** Each result is recomputed from all the rows. */
        FOLDED;

        static Retraction of(Computation computation) {
            if (computation.footprint() == Computation.Footprint.BAG) {
                return BAG;
            }
            return computation.footprint() == Computation.Footprint.LIST
                            || computation instanceof UserComputations.Reduce
                    ? FOLDED
                    : MERGED;
        }
    }

    GroupContents(OperatorContext context, ReplacingSpec spec) {
        Grouping grouping = spec.grouping();
        this.store = context.store();
        this.merged = aggregator(context, spec, Retraction.MERGED);
        this.bags = aggregator(context, spec, Retraction.BAG);
        this.folded = aggregator(context, spec, Retraction.FOLDED);
        this.tree = new TotalsTree(store, merged);
        this.entries =
                new GroupEntries(context, tree, grouping.input(), grouping.arguments() == null ? null : spec.input());
        this.counts = grouping.aggregates().stream()
                .filter(aggregate -> aggregate.computation().isCount())
                .map(aggregate -> Column.of(spec.output().field(aggregate.name())))
                .toArray(Column[]::new);
        this.followsOrder = spec.front() == ReplacingSpec.Front.LAST_ROW
                || (spec.front() == ReplacingSpec.Front.CHANGE
                        && !grouping.keys().isEmpty())
                || grouping.aggregates().stream()
                        .anyMatch(aggregate -> aggregate.computation().followsOrder());
        this.scratch = store.allocate(Math.max(tree.stateBytes(), folded.sizeBytes()));
    }

    /**
     * Creates an entry that is in no group yet, or throws and creates none. Adding it to a body then can't be refused.
     */
    long entryOf(FlatRow row, FlatRow values, long timeNs, boolean isPlain) {
        bags.prepare(values);
        return entries.of(row, values, timeNs, isPlain);
    }

    long allocate(long group) {
        long body = store.allocate(BAGS + Math.max(Long.BYTES, bags.sizeBytes()));
        store.putLong(body + GROUP, group);
        return body;
    }

    long group(long body) {
        return store.getLong(body + GROUP);
    }

    long rows(long body) {
        return store.getLong(body + ROWS);
    }

    long lastNumber(long body) {
        return store.getLong(body + LAST_NUMBER);
    }

    void setLastNumber(long body, long number) {
        store.putLong(body + LAST_NUMBER, number);
    }

    long number(long entry) {
        return tree.number(entry);
    }

    /** The body's entry of this number. */
    long entry(long body, long number) {
        return tree.after(body + ROOT, number - 1);
    }

    long last(long body) {
        return tree.before(body + ROOT, lastNumber(body) + 1);
    }

    /**
     * Adds a new entry. Where order doesn't matter it reuses the number of {@code left}, an entry that has just left
     * this body, so that only one path of the tree changes.
     */
    void add(long body, long entry, long left) {
        if (!followsOrder && left != NONE && entries.body(left) == body) {
            store.putLong(entry + TotalsTree.NUMBER, number(left));
        } else {
            setLastNumber(body, lastNumber(body) + 1);
            store.putLong(entry + TotalsTree.NUMBER, lastNumber(body));
        }
        entries.setBody(entry, body);
        putBack(entry);
    }

    void takeOut(long entry) {
        long body = entries.body(entry);
        tree.remove(body + ROOT, entry);
        store.putLong(body + ROWS, rows(body) - 1);
        if (bags.sizeBytes() > 0) {
            bags.remove(body + BAGS, prepared(entry));
        }
    }

    void putBack(long entry) {
        long body = entries.body(entry);
        tree.insert(body + ROOT, entry);
        store.putLong(body + ROWS, rows(body) + 1);
        if (bags.sizeBytes() > 0) {
            bags.add(prepared(entry), entries.timeNs(entry), body + BAGS);
        }
    }

    /** Writes the results to a row in which they are NULL so far. */
    void write(long body, FlatRow out) {
        if (rows(body) == 0) {
            for (Column count : counts) {
                out.putSlot(count, 0);
            }
            return;
        }
        if (merged.sizeBytes() > 0) {
            merged.write(tree.total(body + ROOT), out);
        }
        if (bags.sizeBytes() > 0) {
            bags.write(body + BAGS, out);
        }
        if (folded.sizeBytes() > 0) {
            fold(body, out);
        }
    }

    /**
     * Merges the entries on either side of this number, if both are plain. Otherwise plain entries would pile up for
     * ever.
     */
    void joinPlainAt(long body, long number) {
        long earlier = tree.before(body + ROOT, number + 1);
        long later = tree.after(body + ROOT, number);
        if (folded.sizeBytes() > 0 || !entries.isPlain(earlier) || !entries.isPlain(later)) {
            return;
        }
        try {
            merged.merge(scratch, earlier + TotalsTree.STATE);
            merged.merge(scratch, later + TotalsTree.STATE);
        } catch (BadRowException overflow) {
            merged.clear(scratch); // Keep them separate: other entries may still bring the total back into range.
            return;
        }
        tree.remove(body + ROOT, earlier);
        entries.free(earlier);
        tree.remove(body + ROOT, later);
        merged.release(later + TotalsTree.STATE);
        store.copy(scratch, later + TotalsTree.STATE, merged.sizeBytes());
        store.zero(scratch, merged.sizeBytes());
        tree.insert(body + ROOT, later);
    }

    /**
     * Frees a body. An entry that is in a source key's chain stays there, with no body, until that key's next result.
     */
    void free(long body) {
        for (long entry = entry(body, 1); entry != NONE; entry = entry(body, 1)) {
            tree.remove(body + ROOT, entry);
            entries.setBody(entry, NONE);
            if (entries.isPlain(entry)) {
                entries.free(entry);
            }
        }
        bags.release(body + BAGS);
        store.free(body);
    }

    @Override
    public void persist(SavedFields fields) {
        merged.persist(fields);
        bags.persist(fields);
        folded.persist(fields);
    }

    /** Describes an allocated body for the logical form. */
    StateStruct struct() {
        StateStruct ofEntry = entries.struct();
        return new StateStruct(store)
                .word("rows", ROWS)
                .word("lastNumber", LAST_NUMBER)
                .field("bags", BAGS, bags.struct())
                .readOnly(
                        "entries",
                        body -> StateCodecs.addresses(entry(body, 1), each -> entry(body, number(each) + 1))
                                .mapToObj(ofEntry::read)
                                .toList())
                .onLoad((values, body, group) -> {
                    for (StateValues saved : values.list("entries")) {
                        long entry = entries.allocate();
                        ofEntry.load(saved, entry, group);
                        entries.setBody(entry, body);
                        tree.insert(body + ROOT, entry);
                    }
                });
    }

    private void fold(long body, FlatRow out) {
        try {
            for (long entry = entry(body, 1); entry != NONE; entry = entry(body, number(entry) + 1)) {
                folded.add(entries.arguments(entry), entries.timeNs(entry), scratch);
            }
            folded.write(scratch, out);
        } finally {
            folded.clear(scratch);
        }
    }

    private FlatRow prepared(long entry) {
        FlatRow values = entries.arguments(entry);
        bags.prepare(values);
        return values;
    }

    private static Aggregator aggregator(OperatorContext context, ReplacingSpec spec, Retraction retraction) {
        Grouping grouping = spec.grouping();
        List<AggregateSpec> own = grouping.aggregates().stream()
                .filter(aggregate -> Retraction.of(aggregate.computation()) == retraction)
                .toList();
        return new Aggregator(
                context, grouping.input(), grouping.keyColumns(), own, spec.output(), retraction == Retraction.MERGED);
    }
}
