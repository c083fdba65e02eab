package io.millrace.engine.internal.explain;

import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.trace.Passage;
import io.millrace.engine.internal.trace.Tracer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Looks for all the rows that one explanation cites, in passes over ever more of the journal. The replay's thread owns it. */
public final class Inquiry {
    private final List<Citation> citations;
    private final List<RowSearch> searches;

    Inquiry(List<Citation> citations) {
        this.citations = citations;
        this.searches = citations.stream()
                .filter(citation -> citation.clues().stream().anyMatch(clue -> !clue.origin.isKnown()))
                .map(Citation::search)
                .distinct()
                .toList();
    }

    /** The last entry that a pass has to play; 0 if there is nothing to look for. */
    public long lastSequence() {
        return searches.stream().mapToLong(RowSearch::sequence).max().orElse(0);
    }

    /** Whether a pass from further back could add to it. */
    public boolean isOpen() {
        return citations.stream().anyMatch(Citation::isOpen);
    }

    /** The tracer for one pass, after which comes {@link #conclude}. */
    public Tracer newPass() {
        return new Pass().tracer;
    }

    public void conclude() {
        searches.forEach(RowSearch::conclude);
    }

    private final class Pass implements Tracer.Listener {
        final Tracer tracer = new Tracer(this);
        private final Map<Node, StepExplainer> explainers = new HashMap<>();

        @Override
        public void onSettled(Passage passage) {
            List<StepExplainer.Remembered> memories = null;
            for (RowSearch search : searches) {
                if (passage.isKept() && search.mayWant(tracer.version(), passage)) {
                    if (memories == null) {
                        memories = explainers
                                .computeIfAbsent(passage.step(), step -> StepExplainer.of(step, tracer, 0))
                                .memoriesOf(passage);
                    }
                    memories.forEach(memory -> search.note(tracer.version(), passage, memory));
                }
            }
        }
    }
}
