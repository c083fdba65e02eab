package io.millrace.operators.internal.window;

import io.millrace.operators.internal.logical.StateSource;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.agrona.collections.MutableLong;

/** The order in which a tumbling window's groups began, which is the order of their results. */
public final class GroupOrder {
    /**
     * The number of a group's first row. Where that was not recorded, it is negative: the group's index minus the
     * window's group count.
     */
    public static final String FIRST_ROW = "firstRow";

    private GroupOrder() {}

    private record Head(long firstRow, StateSource.Entry group, Iterator<StateSource.Entry> rest) {}

    /** Gives each of a window's groups, which come in order, a negative {@link #FIRST_ROW} from its index. */
    public static Stream<StateSource.Entry> byPlace(Stream<StateSource.Entry> groups, long count) {
        MutableLong place = new MutableLong(-count);
        return groups.map(
                group -> new StateSource.Entry(group.key(), group.values().with(FIRST_ROW, place.getAndIncrement())));
    }

    /** Visits a window's groups from all sources in order, by merging the sources' own ordered lists. */
    public static void merge(List<? extends StateSource> sources, long window, Consumer<StateSource.Entry> action) {
        PriorityQueue<Head> heads = new PriorityQueue<>(Comparator.comparingLong(Head::firstRow));
        sources.forEach(source -> advance(source.entries(window).iterator(), heads));
        while (!heads.isEmpty()) {
            Head head = heads.remove();
            action.accept(head.group);
            advance(head.rest, heads);
        }
    }

    private static void advance(Iterator<StateSource.Entry> groups, PriorityQueue<Head> heads) {
        if (groups.hasNext()) {
            StateSource.Entry group = groups.next();
            heads.add(new Head(group.values().number(FIRST_ROW), group, groups));
        }
    }
}
