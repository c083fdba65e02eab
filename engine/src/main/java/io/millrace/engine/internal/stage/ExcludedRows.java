package io.millrace.engine.internal.stage;

import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.graph.UnionNode;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.operators.RowFlatMapper;
import io.millrace.operators.RowMapper;
import io.millrace.operators.RowPredicate;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.RowBuffer;
import io.millrace.operators.internal.spec.FilterSpec;
import io.millrace.operators.internal.spec.FlatMapSpec;
import io.millrace.operators.internal.spec.MapSpec;
import io.millrace.operators.internal.spec.OperatorSpec;
import io.millrace.operators.internal.spec.ProbeSpec;
import io.millrace.operators.internal.spec.RetimeSpec;
import io.millrace.operators.internal.spec.RulesSpec;
import io.millrace.operators.internal.spec.TimeShiftSpec;
import io.millrace.operators.internal.transform.RulesOperator;
import io.millrace.row.internal.FlatRow;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Says whether every reader of a stream would filter a row out before it reaches state or a sink, so that it needs no time. It tries the row on
 * instances of its own of the stateless steps that a query compiled, so rows that do have a time pay nothing. One thread owns it.
 */
public final class ExcludedRows implements Predicate<FlatRow> {
    private final Plan plan;
    private final Node stream;
    private final Map<Node, Predicate<FlatRow>> byStream = new HashMap<>();
    private @Nullable Predicate<FlatRow> isKept;

    public ExcludedRows(Plan plan, Node stream) {
        this.plan = plan;
        this.stream = stream;
    }

    @Override
    public boolean test(FlatRow row) {
        if (isKept == null) {
            isKept = keptByReaders(stream);
        }
        try {
            return !isKept.test(row);
        } catch (RuntimeException failure) {
            // It would have been a bad row with a time too.
            return false;
        }
    }

    private Predicate<FlatRow> keptByReaders(Node node) {
        Predicate<FlatRow> known = byStream.get(node);
        if (known == null) {
            known = row -> false;
            for (Node reader : plan.readersOf(node)) {
                for (int port = 0; port < reader.upstream().size(); port++) {
                    known = reader.upstream().get(port).equals(node) ? known.or(keptBy(reader, port)) : known;
                }
            }
            byStream.put(node, known);
        }
        return known;
    }

    private Predicate<FlatRow> keptBy(Node reader, int port) {
        if (!(reader instanceof OperatorNode step)) {
            return reader instanceof UnionNode ? keptByReaders(reader) : row -> true;
        }
        Optional<Supplier<RowPredicate>> necessary = step.necessaryAt(port);
        if (necessary.isPresent()) {
            return necessary.get().get()::test;
        }
        if (step.work() instanceof StepWork.Pace || step.work() instanceof StepWork.Exchange) {
            return keptByReaders(step);
        }
        return step.work() instanceof StepWork.Stateless work ? keptBy(step, work.spec()) : row -> true;
    }

    private Predicate<FlatRow> keptBy(OperatorNode step, OperatorSpec spec) {
        if (spec instanceof ProbeSpec) {
            return row -> false;
        }
        // A program's own function may have effects, or belong to another thread.
        if (step.provenance().scope() == null) {
            return row -> true;
        }
        Predicate<FlatRow> later = keptByReaders(step);
        if (spec instanceof FilterSpec filter) {
            RowPredicate condition = filter.predicates().get();
            return row -> condition.test(row) && later.test(row);
        }
        FlatRow scratch = FlatRow.allocate(step.schema(), FlatRow.MAX_BYTES);
        RowMapper mapper = spec instanceof MapSpec map
                ? map.mappers().get()
                : spec instanceof RulesSpec rules ? RulesOperator.mapperOf(rules) : null;
        if (mapper != null) {
            return row -> later.test(FlatRow.of(Objects.requireNonNull(mapper.map(row, scratch.clear()))));
        }
        return spec instanceof FlatMapSpec flatMap
                ? new AnyResult(flatMap.mappers().get(), new RowBuffer(scratch), later)
                : spec instanceof RetimeSpec || spec instanceof TimeShiftSpec ? later : row -> true;
    }

    /** Whether any row that a function makes of a row is kept. */
    private static final class AnyResult implements Predicate<FlatRow>, Operator {
        private final RowFlatMapper mapper;
        private final RowBuffer results;
        private final Predicate<FlatRow> later;
        private boolean found;

        AnyResult(RowFlatMapper mapper, RowBuffer results, Predicate<FlatRow> later) {
            this.mapper = mapper;
            this.results = results;
            this.later = later;
        }

        @Override
        public boolean test(FlatRow row) {
            found = false;
            results.clear(NO_TIME);
            try {
                mapper.flatMap(row, results);
            } catch (Exception failure) {
                return true;
            }
            results.sendTo(this);
            return found;
        }

        @Override
        public void onRow(FlatRow row, long timeNs) {
            found = found || later.test(row);
        }

        @Override
        public void onWatermark(long watermarkNs, long silenceNs) {}
    }
}
