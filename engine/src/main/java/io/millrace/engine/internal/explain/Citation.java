package io.millrace.engine.internal.explain;

import io.millrace.engine.Explanation;
import io.millrace.engine.Explanation.Evidence;
import io.millrace.engine.internal.graph.Node;
import io.millrace.row.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows behind some values, before they are looked for.
 *
 * @param clues the latest of them, oldest first
 * @param held for a join, its row as the state has it
 */
record Citation(
        Evidence.Kind kind,
        List<String> names,
        long count,
        List<Clue> clues,
        @Nullable Row held,
        RowSearch search) {
    /** Whether a longer replay is worth it. A table's row is shown without its entry, which may be as old as the journal. */
    boolean isOpen() {
        return kind != Evidence.Kind.TABLE && clues.stream().anyMatch(clue -> !clue.origin.isKnown());
    }

    Evidence evidence(int mostRows) {
        List<Explanation.Cited> found = clues.stream()
                .filter(clue -> clue.origin.isKnown())
                .map(Clue::cited)
                .toList();
        if (held != null && (kind == Evidence.Kind.TABLE || found.isEmpty())) {
            Explanation.Cited row = found.isEmpty()
                    ? new Explanation.Cited(0, String.join(", ", rightInputsOf(search.step)), held)
                    : new Explanation.Cited(
                            found.get(0).sequence(), found.get(0).origin(), held);
            return new Evidence(kind, names, count, List.of(row), 0);
        }
        int listed = Math.min(found.size(), kind == Evidence.Kind.LAG || kind == Evidence.Kind.AS_OF ? 1 : mostRows);
        return new Evidence(
                kind,
                names,
                count,
                List.copyOf(found.subList(found.size() - listed, found.size())),
                clues.size() - found.size());
    }

    static List<String> rightInputsOf(Node join) {
        return join.upstream().get(1).roots().stream().map(Node::name).sorted().toList();
    }
}
