package io.millrace.query.internal.bind;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Which COMMIT clauses name the column that a function over several rows stands in. The same call under other clauses is another term, with
 * state of its own.
 */
public final class Guards {
    private final Map<Term, Set<Integer>> byTerm = new HashMap<>();
    private Set<Integer> current = Set.of();
    private boolean commits;

    /** Notes that the SELECT has a COMMIT. */
    public void noteCommit() {
        commits = true;
    }

    /** Whether each row is decided by itself, so that no result can wait for later rows of its time. */
    public boolean commits() {
        return commits;
    }

    /** Binds a column that the clauses of these numbers name. */
    public <T> T within(Set<Integer> clauses, Supplier<T> binding) {
        current = clauses;
        try {
            return binding.get();
        } finally {
            current = Set.of();
        }
    }

    public Set<Integer> of(Term term) {
        return byTerm.getOrDefault(term, Set.of());
    }

    /** The clauses for a new term of this operation. */
    Set<Integer> ofNew(Operation operation) {
        return keepsState(operation) ? current : Set.of();
    }

    public static boolean keepsState(Operation operation) {
        return operation instanceof Operation.Aggregation
                || operation instanceof Operation.Over
                || operation instanceof Operation.Lag
                || operation instanceof Operation.Recurrence;
    }

    void note(Term term, Set<Integer> clauses) {
        if (!clauses.isEmpty()) {
            byTerm.put(term, clauses);
        }
    }
}
