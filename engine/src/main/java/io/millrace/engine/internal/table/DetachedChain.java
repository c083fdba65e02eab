package io.millrace.engine.internal.table;

import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.operators.internal.Counter;
import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.TwoInputOperator;
import io.millrace.operators.internal.codegen.StepCompiler;
import io.millrace.operators.internal.factory.OperatorFactory;
import io.millrace.operators.internal.spec.OperatorSpec;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.PagePool;
import io.millrace.state.internal.StateLimitException;
import io.millrace.state.internal.StateStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A copy of the steps that lead to a node, and one more after it, apart from any job. A row that they fail on is passed over, since the job
 * meets it too. One thread at a time owns it.
 */
final class DetachedChain implements AutoCloseable {
    // It holds about as much as the job's own copy of the same rows, which is under the job's limit.
    private final PagePool pool = new PagePool(Long.MAX_VALUE);
    private final List<StateStore> stores = new ArrayList<>();
    private final Map<Node, Readers> readers = new HashMap<>();

    DetachedChain(Node end, OperatorSpec last) {
        readersOf(end).all.add(create(last, new Readers(new ArrayList<>())));
    }

    void onRow(Node input, FlatRow row) {
        readersOf(input).onRow(row, 0);
    }

    @Override
    public void close() {
        stores.forEach(StateStore::close);
        pool.close();
    }

    private Readers readersOf(Node node) {
        Readers known = readers.get(node);
        if (known != null) {
            return known;
        }
        Readers own = new Readers(new ArrayList<>());
        readers.put(node, own);
        Operator step = node instanceof OperatorNode operator && operator.work() instanceof StepWork.ByOperator work
                ? create(work.spec(), own)
                : own;
        for (int i = 0; i < node.upstream().size(); i++) {
            readersOf(node.upstream().get(i))
                    .all
                    .add(i == 1 && step instanceof TwoInputOperator join ? join.right() : step);
        }
        return own;
    }

    private Operator create(OperatorSpec spec, Operator next) {
        StateStore store = new StateStore("the check of a table's keys", pool);
        stores.add(store);
        StepCompiler compiler = new StepCompiler();
        return OperatorFactory.create(spec, new Context(store, compiler), Edge.of(compiler, new Counter(), next));
    }

    private record Readers(List<Operator> all) implements Operator {
        @Override
        public void onRow(FlatRow row, long timeNs) {
            for (Operator reader : all) {
                reader.onRow(row, timeNs);
            }
        }

        @Override
        public void onWatermark(long watermarkNs, long silenceNs) {}
    }

    private record Context(StateStore store, StepCompiler compiler) implements OperatorContext {
        @Override
        public Schema stored(Schema schema) {
            return schema;
        }

        @Override
        public FlatRow newRow(Schema schema) {
            return FlatRow.allocate(schema, FlatRow.MAX_BYTES);
        }

        /** With no room for its keys, the check would pass whatever came. */
        @Override
        public void reject(FlatRow row, Throwable cause) {
            if (cause instanceof Error || cause instanceof StateLimitException) {
                throw new IllegalStateException("can't check the table's keys: " + cause.getMessage(), cause);
            }
        }

        @Override
        public void late(FlatRow row, long timeNs) {}

        @Override
        public void lateOnRight(FlatRow row, long timeNs) {}

        @Override
        public void revision(int firings) {}

        @Override
        public void endInputs() {}

        /** It orders only firings, and nothing fires here. */
        @Override
        public long rowNumber() {
            return 1;
        }

        @Override
        public boolean isPartition() {
            return false;
        }

        @Override
        public void firing(long timeNs, long round, long rowNumber) {}
    }
}
