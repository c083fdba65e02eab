package io.millrace.engine.internal.explain;

import io.millrace.engine.Explanation;
import io.millrace.engine.internal.lifecycle.JobFailures;
import io.millrace.engine.internal.trace.Passage;
import io.millrace.operators.internal.spec.RulesSpec;
import io.millrace.row.Row;
import java.util.List;

/** Asks each rule by itself, so that one which was NULL or failed shows as such. */
record RulesExplainer(RulesSpec spec) implements StepExplainer {
    @Override
    public Account begin(Passage passage) {
        List<Explanation.RuleOutcome> outcomes = spec.rules().stream()
                .map(rule -> outcomeOf(rule, passage.row()))
                .toList();
        return new Account() {
            @Override
            public List<Explanation.RuleOutcome> rules() {
                return outcomes;
            }
        };
    }

    private static Explanation.RuleOutcome outcomeOf(RulesSpec.Entry rule, Row row) {
        try {
            return new Explanation.RuleOutcome(
                    rule.name(), rule.condition(), rule.outcomes().get().apply(row), "");
        } catch (RuntimeException failure) {
            return new Explanation.RuleOutcome(rule.name(), rule.condition(), null, JobFailures.reason(failure));
        }
    }
}
