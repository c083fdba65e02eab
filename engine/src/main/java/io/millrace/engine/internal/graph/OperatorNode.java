package io.millrace.engine.internal.graph;

import io.millrace.operators.RowPredicate;
import io.millrace.operators.internal.descriptor.ResultOrigin;
import io.millrace.row.Schema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A step that turns rows into rows. */
public final class OperatorNode extends Node {
    /**
     * A checked step.
     *
     * @param traits those that it gives its stream
     * @param badRows its own failure policy, if it has one
     */
    public record Step(
            Schema output,
            String detail,
            Set<Trait> traits,
            @Nullable BadRowSpec badRows,
            StepWork work) {
        public Step(Schema output, String detail, StepWork work) {
            this(output, detail, Set.of(), null, work);
        }
    }

    private final Step step;
    private int workers;
    private List<Subscription> subscriptions = List.of();
    private @Nullable ResultOrigin origin;
    private boolean passesResults;
    private boolean canFail = true;
    /** Stands for its SELECT; null for a step of none. */
    private @Nullable Object statement;

    private List<Transactions.Link> guarded = List.of();
    private final Map<Integer, Supplier<RowPredicate>> necessary = new HashMap<>();

    OperatorNode(String name, List<Node> upstream, Step step) {
        // A step that never waits gives rows for its first stream alone.
        super(
                name,
                upstream,
                step.traits().contains(Trait.DELAYED) ? upstream : upstream.subList(0, 1),
                step.output(),
                step.traits());
        this.step = step;
        this.workers = step.work() instanceof StepWork.Keyed keyed ? keyed.partitions() : 1;
    }

    public StepWork work() {
        return step.work();
    }

    /** The number of workers that the user wants it spread over. */
    public int workers() {
        return workers;
    }

    public @Nullable BadRowSpec badRows() {
        return step.badRows();
    }

    @Override
    public String detail() {
        return step.detail();
    }

    /** Its subscriptions to earlier steps. Their ports follow those of its streams. */
    public List<Subscription> subscriptions() {
        return subscriptions;
    }

    @Override
    public Schema schemaAt(int port) {
        return subscriptions.stream()
                .filter(heard -> heard.port() == port)
                .map(Subscription::schema)
                .findFirst()
                .orElseGet(() -> super.schemaAt(port));
    }

    public void listen(List<Subscription> all) {
        subscriptions = all;
    }

    /** Null unless its rows are running results. */
    @Nullable
    ResultOrigin origin() {
        return origin;
    }

    public void giveResults(ResultOrigin how) {
        origin = how;
    }

    boolean passesResults() {
        return passesResults;
    }

    public void passResults() {
        passesResults = true;
    }

    /** Notes a condition on the rows at a port that a later filter implies: nothing comes of a row that fails it. */
    public void noteNecessary(int port, Supplier<RowPredicate> condition) {
        necessary.put(port, condition);
    }

    public Optional<Supplier<RowPredicate>> necessaryAt(int port) {
        return Optional.ofNullable(necessary.get(port));
    }

    public void spreadOver(int threads) {
        workers = StepWork.checkWorkers("the parallelism", threads);
    }

    boolean canFail() {
        return canFail;
    }

    /** Says that it finds no row bad, so that earlier steps need not be ready to take one back. */
    public void neverFails() {
        canFail = false;
    }

    /** Makes it one of the steps for which a row is one transaction. */
    public void joinStatement(Object identity) {
        statement = identity;
    }

    boolean sharesStatementWith(Node other) {
        return statement != null && other instanceof OperatorNode step && statement.equals(step.statement);
    }

    /** For a commit step, the earlier ones that keep only the rows which it confirms. */
    public List<Transactions.Link> guarded() {
        return guarded;
    }

    public void guard(List<Transactions.Link> steps) {
        guarded = steps;
    }
}
