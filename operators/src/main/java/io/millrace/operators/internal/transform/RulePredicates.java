package io.millrace.operators.internal.transform;

import io.millrace.operators.RowMapper;
import io.millrace.operators.RowPredicate;
import io.millrace.operators.Rule;
import io.millrace.operators.internal.UsersCallback;
import io.millrace.operators.internal.codegen.MethodCode;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.operators.internal.codegen.StepCompiler;
import io.millrace.operators.internal.codegen.Subclass;
import io.millrace.operators.internal.spec.RulesSpec;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The {@linkplain RulesSpec#tests tests} of rules in Java. Generated code calls each from a place of its own, where the JIT can inline it. */
public abstract class RulePredicates implements RowMapper, UsersCallback {
    private final RowPredicate[] conditions;
    private final Column[] words;

    record Shape(int rules) implements StepCompiler.Shape {
        @Override
        public void writeMethods(Subclass subclass) {
            subclass.implement(
                    "testAll",
                    IntStream.range(0, rules)
                            .<Consumer<MethodCode>>mapToObj(rule -> code -> code.when(
                                    code.call(
                                            code.call(code.argument(0), "condition", code.number(rule)),
                                            "test",
                                            code.argument(1)),
                                    () -> code.run(
                                            code.call(code.argument(0), "hold", code.number(rule), code.argument(2)))))
                            .toList());
        }
    }

    RulePredicates(List<Rule> rules) {
        this.conditions = rules.stream().map(Rule::condition).toArray(RowPredicate[]::new);
        this.words = Column.allOf(RulesSpec.bitsSchema(rules.size()));
    }

    public static Supplier<RowMapper> of(List<Rule> rules) {
        StepCompiler compiler = new StepCompiler();
        return () -> compiler.newInstance(MethodHandles.lookup(), RulePredicates.class, new Shape(rules.size()), rules);
    }

    abstract void testAll(RulePredicates own, Row row, FlatRow bits);

    @PerStep
    @Override
    public Row map(Row row, RowWriter bits) {
        testAll(this, row, FlatRow.of(bits));
        return bits;
    }

    public final RowPredicate condition(int rule) {
        return conditions[rule];
    }

    public final void hold(int rule, FlatRow bits) {
        Column word = words[rule / Long.SIZE];
        bits.putSlot(word, bits.slot(word) | 1L << rule);
    }
}
