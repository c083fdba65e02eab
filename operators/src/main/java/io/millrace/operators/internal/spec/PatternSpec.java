package io.millrace.operators.internal.spec;

import io.millrace.operators.internal.automaton.MatchWatcher;
import io.millrace.operators.internal.automaton.PatternDefinition;
import io.millrace.operators.internal.descriptor.StateLayout;
import io.millrace.operators.internal.key.KeySelector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds a pattern's matches in each key's rows, which come in order of time.
 *
 * @param runsUsersCode whether its conditions are a user's, so that its text doesn't say what they are
 * @param watcher null but in a replay that explains a row
 */
public record PatternSpec(
        KeySelector keying,
        PatternDefinition pattern,
        long ttlNs,
        boolean runsUsersCode,
        @Nullable MatchWatcher watcher)
        implements KeyedSpec {
    public PatternSpec(KeySelector keying, PatternDefinition pattern, long ttlNs, boolean runsUsersCode) {
        this(keying, pattern, ttlNs, runsUsersCode, null);
    }

    public PatternSpec watchedBy(MatchWatcher other) {
        return new PatternSpec(keying, pattern, ttlNs, runsUsersCode, other);
    }

    @Override
    public String definition() {
        return pattern.text() + Signatures.keys(keying.keys(), ttlNs);
    }

    @Override
    public String signature() {
        return definition() + " of " + keying.columns();
    }

    @Override
    public StateLayout layout() {
        return new StateLayout("pattern", 1);
    }

    @Override
    public List<KeySelector> keyings() {
        return List.of(keying);
    }
}
