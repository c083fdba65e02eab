package io.millrace.engine.internal.tap;

import io.millrace.engine.internal.graph.Node;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * How a new version filters the rows that it plays in silence, so that its kept state gets those that the old version's did.
 *
 * @param bypassed the names of its own filters that let every row through meanwhile
 * @param gates by the {@linkplain #keyOf port} that they stand before, the verdicts that count instead. Each log is of the rows that passed the one before.
 * @param shut the names of its steps that start empty at the switch, and so take no row meanwhile
 * @param isComplete whether no verdict is still to come
 */
public record EarlierFilters(
        Set<String> bypassed, Map<String, List<VerdictLog>> gates, Set<String> shut, BooleanSupplier isComplete) {
    public static final EarlierFilters NONE = new EarlierFilters(Set.of(), Map.of(), Set.of(), () -> true);

    public static String keyOf(Node reader, int port) {
        return port + "/" + reader.name();
    }
}
