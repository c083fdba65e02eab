package io.millrace.engine.internal.graph;

import io.millrace.operators.AsyncMapper;
import io.millrace.operators.internal.spec.KeyedSpec;
import io.millrace.operators.internal.spec.OperatorSpec;
import io.millrace.operators.internal.spec.TakeSpec;
import org.jspecify.annotations.Nullable;

/** What an {@link OperatorNode} does, as far as that decides where it can run. */
public sealed interface StepWork {
    /** The most workers that one step is spread over. */
    int MAX_WORKERS = 64;

    static int checkWorkers(String what, int workers) {
        if (workers < 1 || workers > MAX_WORKERS) {
            throw new IllegalArgumentException(what + " is " + workers + ": give 1 to " + MAX_WORKERS);
        }
        return workers;
    }

    /** The spec of a node whose work an operator does; null for any other. */
    static @Nullable OperatorSpec specOf(Node node) {
        return node instanceof OperatorNode step && step.work() instanceof ByOperator work ? work.spec() : null;
    }

    /** Work that an operator does by itself. */
    sealed interface ByOperator extends StepWork {
        OperatorSpec spec();
    }

    /** It remembers nothing, so any thread can take any row. */
    record Stateless(OperatorSpec spec) implements ByOperator {}

    /** A step with separate state for each key, so its keys can be divided among threads. */
    record Keyed(KeyedSpec spec, int partitions) implements ByOperator {}

    /** It remembers nothing between two entries, but needs all the rows of one, in their order. */
    record Serial(OperatorSpec spec) implements ByOperator {}

    /** It ends the inputs, which only the stage that reads them can do at an exact row. */
    record Ending(TakeSpec spec) implements ByOperator {}

    /** It only starts a new stage. */
    record Exchange() implements StepWork {}

    /** It lets one row pass in each interval. */
    record Pace(double rowsPerSecond) implements StepWork {
        private static final double NS_PER_SECOND = 1e9;
        private static final double MIN_ROWS_PER_SECOND = 1e-5;

        public static double checkRate(double rowsPerSecond) {
            if (!(rowsPerSecond >= MIN_ROWS_PER_SECOND && rowsPerSecond <= NS_PER_SECOND)) {
                throw new IllegalArgumentException(
                        "the rate is " + rowsPerSecond + " rows a second: give 0.00001 to 1,000,000,000");
            }
            return rowsPerSecond;
        }

        public long intervalNs() {
            return (long) Math.ceil(NS_PER_SECOND / rowsPerSecond);
        }
    }

    /** It calls out, and the replies enter the sequence. */
    record Async(AsyncMapper mapper, int maxInFlight, long timeoutNs) implements StepWork {
        /** A call may block, and then needs a thread. */
        public static final int MAX_IN_FLIGHT = 4096;
    }
}
