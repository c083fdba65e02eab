package io.millrace.engine.internal.explain;

import io.millrace.engine.Explanation;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.trace.Passage;
import io.millrace.engine.internal.trace.Tracer;
import io.millrace.operators.internal.spec.AsOfJoinSpec;
import io.millrace.operators.internal.spec.CommitSpec;
import io.millrace.operators.internal.spec.JoinSpec;
import io.millrace.operators.internal.spec.LagSpec;
import io.millrace.operators.internal.spec.LookBackSpec;
import io.millrace.operators.internal.spec.LookupJoinSpec;
import io.millrace.operators.internal.spec.OperatorSpec;
import io.millrace.operators.internal.spec.PatternSpec;
import io.millrace.operators.internal.spec.PeersSpec;
import io.millrace.operators.internal.spec.RulesSpec;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What one kind of step can say of its answers, beyond the values that it adds. A step with more to tell gets one of these, and a line in
 * {@link #of}. The replay's thread owns it.
 */
interface StepExplainer {
    /**
     * What a step keeps of a row, by which that row is recognised in its state.
     *
     * @param part tells apart the states of one step, such as its lags
     */
    record Remembered(int part, List<@Nullable Object> key, Map<String, @Nullable Object> values) {}

    /** What became of a row for which its step gave no result, and why. */
    record Ending(Explanation.Fate fate, String reason) {}

    /** The explanation of one row at one step, while it is made. */
    interface Account {
        Account NONE = new Account() {};

        /** A later row is about to enter the same step. */
        default void onLaterRow(Passage other) {}

        /** The step has given a result for the row. {@code earlier} is what the steps before have to say of it. */
        default void onResult(List<Account> earlier) {}

        /** Once the row's way has ended. The rows that they cite are looked for afterwards. */
        default List<Citation> citations() {
            return List.of();
        }

        default List<Explanation.RuleOutcome> rules() {
            return List.of();
        }

        /** Between entries: whether the step holds the row in a way that the tracer doesn't see. */
        default boolean isWaiting() {
            return false;
        }

        /** Empty to have it told by the kind of step. */
        default Optional<Ending> withNoResult(boolean waits) {
            return Optional.empty();
        }

        /** Whether a commit step has refused the row. */
        default boolean isRefused() {
            return false;
        }
    }

    /** {@code mostRows} bounds the rows that one value cites. */
    static StepExplainer of(Node step, Tracer tracer, int mostRows) {
        OperatorSpec spec = StepWork.specOf(step);
        if (spec instanceof LookBackSpec lookBack) {
            return new LookBackExplainer(step, lookBack, tracer, mostRows);
        }
        if (spec instanceof PeersSpec peers) {
            return new PeersExplainer(peers);
        }
        if (spec instanceof LagSpec lag) {
            return new LagExplainer(step, lag, tracer);
        }
        if (spec instanceof LookupJoinSpec || spec instanceof AsOfJoinSpec) {
            return new JoinExplainer(step, (JoinSpec) spec, tracer);
        }
        if (spec instanceof PatternSpec pattern) {
            return new PatternExplainer(step, pattern, tracer, mostRows);
        }
        if (spec instanceof RulesSpec rules) {
            return new RulesExplainer(rules);
        }
        return spec instanceof CommitSpec ? new CommitExplainer((OperatorNode) step, tracer) : passage -> Account.NONE;
    }

    /** The row to explain is about to enter the step, whose state may be read. */
    Account begin(Passage passage);

    /** What the step has kept of any row, whose call has just returned. */
    default List<Remembered> memoriesOf(Passage passage) {
        return List.of();
    }
}
