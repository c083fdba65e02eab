package io.millrace.operators.internal.automaton;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The names that stand for a pattern's rows: its own variables, and unions of those. Letter case doesn't matter. Immutable. */
public final class PatternVariables {
    private final Automaton automaton;
    private final Map<String, Long> subsets = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    public PatternVariables(Automaton automaton) {
        this.automaton = automaton;
    }

    public Automaton automaton() {
        return automaton;
    }

    /** These names and a union. Throws {@link IllegalArgumentException} for a name that is taken, or an unknown member. */
    public PatternVariables with(String subset, List<String> members) {
        if (has(subset)) {
            throw new IllegalArgumentException(
                    "the pattern has a variable '" + subset + "' already: give the subset another name");
        }
        PatternVariables more = new PatternVariables(automaton);
        more.subsets.putAll(subsets);
        more.subsets.put(
                subset,
                members.stream()
                        .mapToLong(name -> 1L << automaton.variable(name))
                        .reduce(0, (one, other) -> one | other));
        return more;
    }

    public boolean has(String name) {
        return subsets.containsKey(name) || automaton.find(name).isPresent();
    }

    /** The set of variables that a name stands for. Throws {@link IllegalArgumentException} for an unknown one. */
    public long setOf(String name) {
        Long subset = subsets.get(name);
        return subset == null ? 1L << automaton.variable(name) : subset;
    }
}
