package io.millrace.engine.internal.explain;

import io.millrace.engine.Explanation;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.trace.Passage;
import io.millrace.engine.internal.trace.RowContent;
import io.millrace.engine.internal.trace.Tracer;
import io.millrace.operators.internal.Projection;
import io.millrace.operators.internal.logical.StateSource;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.spec.LagSpec;
import io.millrace.row.Field;
import io.millrace.row.internal.FlatRow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Cites the row from which each lag took its value. */
final class LagExplainer implements StepExplainer {
    private final Node step;
    private final LagSpec spec;
    private final Tracer tracer;
    private final StepKeys keys;
    private final @Nullable Projection arguments;

    LagExplainer(Node step, LagSpec spec, Tracer tracer) {
        this.step = step;
        this.spec = spec;
        this.tracer = tracer;
        this.keys = new StepKeys(spec.keying());
        this.arguments = StepKeys.projection(spec.values(), spec.arguments());
    }

    @Override
    public Account begin(Passage passage) {
        StateValues held = tracer.stateOf(step).find(StateSource.ONLY_NAMESPACE, passage.row());
        List<Citation> all = IntStream.range(0, spec.fields().size())
                .mapToObj(lag -> cite(
                        passage,
                        lag,
                        held == null || StepKeys.outlives(passage, held, spec.ttlNs())
                                ? List.of()
                                : held.values("states")
                                        .values(LagSpec.stateName(lag))
                                        .list("list")))
                .toList();
        return new Account() {
            private boolean isAnswered;

            @Override
            public void onResult(List<Account> earlier) {
                isAnswered = true;
            }

            @Override
            public List<Citation> citations() {
                return isAnswered ? all : List.of();
            }
        };
    }

    @Override
    public List<Remembered> memoriesOf(Passage passage) {
        FlatRow values = StepKeys.project(arguments, passage.row());
        List<Remembered> all = new ArrayList<>();
        for (int lag = 0; values != null && lag < spec.fields().size(); lag++) {
            LagSpec.Field field = spec.fields().get(lag);
            if (field.remembers(values)) {
                Map<String, @Nullable Object> value = new HashMap<>();
                value.put(
                        field.kept().fields().get(0).name(),
                        RowContent.keyOf(values, List.of(field.value())).get(0));
                all.add(new Remembered(lag, keys.keyIn(passage.row()), value));
            }
        }
        return all;
    }

    /** The rows after the cited one are looked for too, since they may have the same value. */
    private Citation cite(Passage passage, int lag, List<StateValues> remembered) {
        List<StateValues> before = remembered.stream()
                .filter(each -> !spec.isByTime() || each.number("time") <= passage.timeNs)
                .toList();
        int first = before.size() - spec.fields().get(lag).rows();
        List<Clue> clues = first < 0
                ? List.of()
                : before.stream()
                        .skip(first)
                        .map(each -> new Clue(
                                spec.isByTime() ? Long.valueOf(each.number("time")) : null,
                                RowContent.of(each.row("row"))))
                        .toList();
        RowSearch search = new RowSearch(passage, tracer.version(), lag, keys.keyIn(passage.row()));
        clues.forEach(search::add);
        List<Field> output = spec.output().fields();
        String name = step.rowLabels()
                .of(output.get(output.size() - spec.fields().size() + lag).name());
        List<Clue> cited = clues.stream().limit(1).toList();
        return new Citation(Explanation.Evidence.Kind.LAG, List.of(name), cited.size(), cited, null, search);
    }
}
