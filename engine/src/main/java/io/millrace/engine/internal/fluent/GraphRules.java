package io.millrace.engine.internal.fluent;

import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.operators.RowMapper;
import io.millrace.operators.Rule;
import io.millrace.operators.internal.spec.RulesSpec;
import io.millrace.operators.internal.transform.RulePredicates;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Adds a step that names the rules which hold for each row. */
public final class GraphRules {
    private GraphRules() {}

    static GraphStream ofJava(GraphStream stream, String field, List<Rule> rules) {
        rules.forEach(rule -> stream.graph().note(rule.condition(), "condition"));
        List<RulesSpec.Entry> entries = rules.stream()
                .map(rule -> new RulesSpec.Entry(rule.name(), "", () -> rule.condition()::test))
                .toList();
        String detail = rules.stream().map(Rule::name).collect(Collectors.joining(", ", "rules ", " as " + field));
        return add(stream, detail, field, entries, RulePredicates.of(rules));
    }

    /** Plans and journals know the step as {@code detail}. */
    public static GraphStream add(
            GraphStream stream, String detail, String field, List<RulesSpec.Entry> rules, Supplier<RowMapper> tests) {
        return stream.then("rules", () -> {
            Schema.Builder builder = Schema.builder();
            stream.schema().fields().forEach(own -> builder.field(own.name(), own.type()));
            Schema output = builder.field(field, FieldType.JSON).build();
            return new OperatorNode.Step(
                    output, detail, new StepWork.Stateless(new RulesSpec(detail, output, rules, tests)));
        });
    }
}
