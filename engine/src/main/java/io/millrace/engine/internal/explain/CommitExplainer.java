package io.millrace.engine.internal.explain;

import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.trace.Passage;
import io.millrace.engine.internal.trace.Tracer;
import io.millrace.operators.internal.transaction.Outcome;
import java.util.List;

/** Sees whether a commit step confirms the row. That is the journal's decision, where it has one, whatever the condition says now. */
record CommitExplainer(OperatorNode step, Tracer tracer) implements StepExplainer {
    @Override
    public Account begin(Passage passage) {
        Outcome guarded = tracer.outcomeOf(step.guarded().get(0).step());
        int missingBefore = guarded.save();
        return new Account() {
            private boolean isRefused;

            @Override
            public void onResult(List<Account> earlier) {
                isRefused = guarded.save() == missingBefore;
            }

            @Override
            public boolean isRefused() {
                return isRefused;
            }
        };
    }
}
