package io.millrace.query.internal.relation;

import io.millrace.engine.internal.fluent.GraphRules;
import io.millrace.engine.internal.fluent.GraphStream;
import io.millrace.operators.RowMapper;
import io.millrace.operators.internal.spec.RulesSpec;
import io.millrace.query.internal.bind.Operation;
import io.millrace.query.internal.bind.Term;
import io.millrace.query.internal.codegen.Programs;
import io.millrace.query.internal.codegen.TermLayout;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Adds the step of one call of {@code rules}. */
final class RulePlanner {
    private static final Schema OUTCOME = Schema.builder().bool("holds").build();

    private RulePlanner() {}

    static void add(SelectStream rows, Term call) {
        Operation.Rules rules = (Operation.Rules) call.operation();
        List<Term> conditions = call.arguments();
        List<RulesSpec.Entry> entries = IntStream.range(0, conditions.size())
                .mapToObj(i -> new RulesSpec.Entry(
                        rules.names().get(i), rules.conditions().get(i), outcomes(conditions.get(i), rows.layout())))
                .toList();
        GraphStream next = GraphRules.add(
                rows.stream(),
                GeneratedNames.detail(call.span().text()),
                GeneratedNames.after(rows.stream().schema()).free("rules()"),
                entries,
                Programs.ruleBits(conditions, rows.layout()));
        rows.widen(next.failing(rows.canFail(conditions)).noting(rows.meaning(List.of(call))), List.of(call));
    }

    private static Supplier<Function<Row, @Nullable Boolean>> outcomes(Term condition, TermLayout layout) {
        Supplier<RowMapper> mappers = Programs.mapper(List.of(condition), OUTCOME, layout);
        return () -> {
            RowMapper mapper = mappers.get();
            return row -> {
                FlatRow outcome = FlatRow.allocate(OUTCOME, FlatRow.MAX_BYTES);
                mapper.map(row, outcome);
                return (Boolean) outcome.value(OUTCOME.fields().get(0));
            };
        };
    }
}
