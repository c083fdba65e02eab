package io.millrace.operators.internal.spec;

import io.millrace.operators.internal.aggregate.Grouping;
import io.millrace.operators.internal.descriptor.GroupChanges;
import io.millrace.operators.internal.descriptor.ResultOrigin;
import io.millrace.operators.internal.descriptor.StateLayout;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.operators.internal.keyedstate.StateTtl;
import io.millrace.row.Schema;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Gives each group's result over the current results of running aggregates. With no aggregate, it gives the row that
 * creates a group. Besides its input, its operator has a port for the rows that steps in between reject, and two for
 * each origin: one called before each of the origin's rows, and one after.
 */
public record ReplacingSpec(
        Grouping grouping, Schema input, Front front, Schema output, long ttlNs, List<ResultOrigin> origins)
        implements GroupingSpec {
    public static final int REJECTIONS_PORT = 1;

    /** Which fields come before the aggregates in a result. */
    public enum Front {
        KEY,
        /** The row that joined the group or, if none did, that left it. */
        CAUSE,
        /** The last to come of the group's current rows or, if it has none, the one that left. */
        LAST_ROW,
        /**
         * With keys, as {@link #LAST_ROW}. With none, each row that comes or goes. In place of aggregates, a last field says whether that
         * is an insert, an update or a delete.
         */
        CHANGE
    }

    public static int portBefore(int origin) {
        return 2 + 2 * origin;
    }

    public static int portAfter(int origin) {
        return portBefore(origin) + 1;
    }

    /** The schema of its {@link GroupChanges}. */
    public Schema changes() {
        return GroupChanges.schemaOf(grouping.keyColumns());
    }

    @Override
    public String definition() {
        return (front == Front.CHANGE ? "changes" : "result") + Signatures.grouping(grouping, ttlNs) + " over "
                + origins.stream().map(ReplacingSpec::definitionOf).collect(Collectors.joining(" and "));
    }

    /** What a sink was given last is no result. */
    @Override
    public boolean showsState() {
        return front != Front.CHANGE;
    }

    @Override
    public StateLayout layout() {
        return new StateLayout("replacing", 1);
    }

    private static String definitionOf(ResultOrigin origin) {
        if (origin instanceof ResultOrigin.Running running) {
            return current(running.keying(), running.ttlNs());
        }
        if (origin instanceof ResultOrigin.Ranked ranked) {
            return current(ranked.keying(), ranked.ttlNs());
        }
        return origin instanceof ResultOrigin.Replacing lower
                ? current(GroupChanges.keying(lower.changes()), StateTtl.FOREVER_NS)
                : "rows";
    }

    private static String current(KeySelector keying, long ttlNs) {
        return "current results by " + keying.columns() + Signatures.keys(List.of(), ttlNs);
    }
}
