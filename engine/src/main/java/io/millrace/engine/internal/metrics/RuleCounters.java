package io.millrace.engine.internal.metrics;

import io.millrace.engine.RuleMetrics;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.plan.PlacedRule;
import io.millrace.operators.internal.Counter;
import io.millrace.operators.internal.transaction.RuleHits;
import io.millrace.row.internal.FlatRow;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The hits of a job's rules. Each is raised by the one thread that runs its step. */
public final class RuleCounters {
    /** Starts the key of a rule's hits in a checkpoint. No step owns such a key, so it stays through renames. */
    private static final String KEY_PREFIX = "hits:";

    private final Map<PlacedRule, Counter> counters = new LinkedHashMap<>();
    private @Nullable Listener listener;

    /** Hears of each hit, with the row that its step gave. That is valid until the call returns. */
    @FunctionalInterface
    public interface Listener {
        void onHit(PlacedRule rule, FlatRow row, long timeNs);
    }

    RuleCounters(List<Node> nodes) {
        PlacedRule.allOf(nodes).forEach(rule -> counters.put(rule, new Counter()));
    }

    /** Whether a checkpoint's count is a rule's hits. */
    public static boolean isKey(String key) {
        return key.startsWith(KEY_PREFIX);
    }

    /** Where a step's hits go. Their counters are added to those that its stage saves. */
    public RuleHits of(Node step, Map<String, Counter> saved) {
        PlacedRule[] rules = counters.keySet().stream()
                .filter(rule -> rule.step().equals(step))
                .toArray(PlacedRule[]::new);
        Counter[] own = Arrays.stream(rules).map(counters::get).toArray(Counter[]::new);
        for (PlacedRule rule : rules) {
            saved.put(keyOf(rule.id()), own[rule.index()]);
        }
        return (rule, row, timeNs) -> {
            own[rule].increment();
            if (listener != null) {
                listener.onHit(rules[rule], row, timeNs);
            }
        };
    }

    /** For a run with no threads. */
    public void listen(Listener added) {
        listener = added;
    }

    /** By their keys in a checkpoint. */
    public Map<String, Counter> byKey() {
        return counters.entrySet().stream()
                .collect(Collectors.toMap(each -> keyOf(each.getKey().id()), Map.Entry::getValue));
    }

    List<RuleMetrics> snapshot(Function<Node, String> stepNames) {
        return counters.entrySet().stream()
                .<RuleMetrics>map(each -> new MetricsSnapshot.Hits(
                        each.getKey().id().name(),
                        stepNames.apply(each.getKey().step()),
                        each.getValue().get()))
                .toList();
    }

    private static String keyOf(PlacedRule.Id rule) {
        return KEY_PREFIX + rule.namesakes() + ":" + rule.name();
    }
}
