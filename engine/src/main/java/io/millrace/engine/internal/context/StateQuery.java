package io.millrace.engine.internal.context;

import io.millrace.engine.KeyState;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.PipelineKey;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.operators.internal.descriptor.ChangeFields;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.operators.internal.logical.Stateful;
import io.millrace.row.BadRowException;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A request for one key's state or, with no key, for that of up to {@code limit} keys, on its way to the thread that holds it. */
public record StateQuery(
        String name, OperatorNode step, @Nullable FlatRow keyRow, int limit, CompletableFuture<List<KeyState>> answer) {
    public static StateQuery ofKey(JobContext jobContext, String name, @Nullable Object[] key) {
        OperatorNode step = stepOf(jobContext, name);
        return new StateQuery(
                name,
                step,
                keyRow(name, keyingOf(step), key, jobContext.plan().maskKey()),
                1,
                new CompletableFuture<>());
    }

    public static StateQuery ofKeys(JobContext jobContext, String name, int limit) {
        OperatorNode step = stepOf(jobContext, name);
        if (limit < 0) {
            throw new IllegalArgumentException("the limit is " + limit + " keys: give 0 or more");
        }
        if (jobContext.plan().workersHeadedBy(step).isPresent()) {
            throw new IllegalArgumentException("'" + name
                    + "' is partitioned, so its keys can't be listed: ask for one key, or leave partitions() out");
        }
        return new StateQuery(name, step, null, limit, new CompletableFuture<>());
    }

    /** For the operator's thread, between entries. */
    List<KeyState> read(Stateful operator) {
        return (keyRow == null ? operator.keys().limit(limit) : Stream.of(keyRow))
                .map(key -> KeyStateCopy.of(name, step.stateLabels(), operator, key))
                .toList();
    }

    private static OperatorNode stepOf(JobContext jobContext, String name) {
        if (jobContext.node(name) instanceof OperatorNode step
                && step.work() instanceof StepWork.Keyed work
                && work.spec().showsState()) {
            return step;
        }
        throw new IllegalArgumentException(
                "'" + name
                        + "' has no state to read: name a running aggregate, reduce, window, look-back, keyed process, pattern or lookup join");
    }

    private static KeySelector keyingOf(OperatorNode step) {
        return ((StepWork.Keyed) step.work()).spec().keyings().get(0);
    }

    private static FlatRow keyRow(String name, KeySelector keying, @Nullable Object[] key, PipelineKey maskKey) {
        if (key.length != keying.keys().size()) {
            throw new IllegalArgumentException("the key of '" + name + "' is " + keying.columns() + ": give "
                    + keying.keys().size() + " values, not " + key.length);
        }
        FlatRow row = FlatRow.allocate(keying.schema(), FlatRow.MAX_BYTES);
        try {
            for (int i = 0; i < key.length; i++) {
                Column column = keying.columns().get(i);
                boolean isMasked = column.type().isMasked()
                        || (column.name().equals(ChangeFields.KEY)
                                && keying.schema().hasMaskedFields());
                row.setValue(
                        column,
                        isMasked && key[i] instanceof CharSequence value
                                ? maskKey.tokenOf(column.name(), value)
                                : key[i]);
            }
        } catch (BadRowException misfit) {
            throw new IllegalArgumentException("in the key of '" + name + "', " + misfit.getMessage(), misfit);
        }
        return row;
    }
}
