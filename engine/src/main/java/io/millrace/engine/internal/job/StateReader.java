package io.millrace.engine.internal.job;

import io.millrace.engine.Job;
import io.millrace.engine.KeyState;
import io.millrace.engine.internal.flow.CopiedState;
import io.millrace.engine.internal.flow.JobParts;
import io.millrace.engine.internal.flow.StateQuery;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.Work;
import io.millrace.engine.internal.metrics.Metrics;
import io.millrace.operators.internal.KeyCopy;
import io.millrace.operators.internal.key.Keying;
import io.millrace.row.BadRowException;
import io.millrace.row.internal.FlatRow;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Answers {@link Job#readState}. Any thread may use it. */
record StateReader(JobParts parts, Driver driver) {
    /** How often a waiting reader looks whether the job is still there. */
    static final long PATIENCE_MS = 10;

    KeyState read(String name, @Nullable Object[] key) {
        Node node = Metrics.named(
                "step",
                name,
                parts.plan().nodes(),
                each -> parts.counters().step(each).name());
        if (!(node instanceof OperatorNode step && step.work() instanceof Work.Keyed work && work.shows())) {
            throw new IllegalArgumentException(
                    "'" + name
                            + "' has no state to read: name a running aggregate, reduce, window, look-back, keyed process or lookup join");
        }
        StateQuery query = new StateQuery(step, keyRow(name, work.keyings().get(0), key), new CompletableFuture<>());
        driver.ask(sequencer -> sequencer.inspect(query));
        return new CopiedState(name, await(name, query.answer()));
    }

    private static FlatRow keyRow(String name, Keying keying, @Nullable Object[] key) {
        if (key.length != keying.keys().size()) {
            throw new IllegalArgumentException("the key of '" + name + "' is " + keying.columns() + ": give "
                    + keying.keys().size() + " values, not " + key.length);
        }
        FlatRow row = FlatRow.allocate(keying.schema(), FlatRow.MAX_BYTES);
        try {
            for (int i = 0; i < key.length; i++) {
                row.setValue(keying.columns().get(i), key[i]);
            }
        } catch (BadRowException misfit) {
            throw new IllegalArgumentException("in the key of '" + name + "', " + misfit.getMessage(), misfit);
        }
        return row;
    }

    private KeyCopy await(String name, CompletableFuture<KeyCopy> answer) {
        while (answer.isDone() || !parts.lifecycle().hasEnded()) {
            try {
                return answer.get(PATIENCE_MS, TimeUnit.MILLISECONDS);
            } catch (TimeoutException notYet) {
                driver.wake();
            } catch (ExecutionException e) {
                throw new IllegalStateException(
                        "the state of '" + name + "' can't be shown: " + e.getCause(), e.getCause());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new IllegalStateException(
                        "the thread was interrupted while it waited for the state of '" + name + "'", e);
            }
        }
        parts.lifecycle().throwIfFailed();
        throw new IllegalStateException(
                "job '" + parts.plan().name() + "' has stopped and freed its state: read it before close()");
    }
}
