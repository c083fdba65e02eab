package io.millrace.engine.internal.stage;

import io.millrace.engine.internal.context.Decisions;
import io.millrace.engine.internal.context.EntryContext;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.Transactions;
import io.millrace.engine.internal.lifecycle.JobFailures;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.operators.internal.WrongResultException;
import io.millrace.operators.internal.transaction.Decider;
import io.millrace.operators.internal.transaction.Outcome;
import io.millrace.operators.internal.transaction.TimerScope;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Connects the steps of one stage that can take a row back to the later ones that decide on it. */
final class StageTransactions {
    private final Transactions transactions;
    /** As they would be if the job went on after a bad row. */
    private final Transactions ifTolerant;

    private final EntryContext entryContext;
    private final Decisions decisions;
    private final List<OperatorNode> commits;
    private final Map<Node, Outcome> outcomes = new HashMap<>();
    private final Map<Node, List<Transactions.Link>> guards = new HashMap<>();

    StageTransactions(JobContext jobContext, EntryContext entryContext) {
        Plan plan = jobContext.plan();
        this.entryContext = entryContext;
        // A replay goes past bad rows, as the recorded job may have.
        this.transactions = new Transactions(
                plan.nodes(), plan.badRows().canGoOn() || jobContext.purpose() == JobContext.Purpose.REPLAY);
        this.ifTolerant = new Transactions(plan.nodes(), true);
        List<OperatorNode> steps = plan.nodes().stream()
                .filter(OperatorNode.class::isInstance)
                .map(OperatorNode.class::cast)
                .toList();
        this.decisions = jobContext.decisions();
        this.commits = steps.stream().filter(Transactions::isCommit).toList();
        steps.stream()
                .flatMap(step -> step.guarded().stream())
                .forEach(link -> guards.computeIfAbsent(link.step(), unused -> new ArrayList<>())
                        .add(link));
        guards.forEach((step, links) -> outcomes.put(step, new Outcome(links.size())));
        steps.stream()
                .flatMap(step -> transactions.undoneBy(step).stream())
                .forEach(link -> outcomes.computeIfAbsent(link.step(), unused -> new Outcome(0)));
    }

    @Nullable
    Outcome outcomeOf(Node step) {
        return outcomes.get(step);
    }

    List<Outcome> guardedBy(OperatorNode commit) {
        return commit.guarded().stream()
                .map(link -> Objects.requireNonNull(outcomes.get(link.step())))
                .toList();
    }

    Decider deciderOf(OperatorNode step) {
        return Transactions.isCommit(step) ? decisions.of(step, entryContext) : Decider.BY_CONDITION;
    }

    /** Whether a step's rows reach this later one before they are confirmed. */
    boolean isBeforeCommit(Node step, Node later) {
        return guards.getOrDefault(step, List.of()).stream()
                .anyMatch(link -> link.between().contains(later));
    }

    /** Whether a keyed function's results go on to the reply. */
    boolean answersChecks(OperatorNode step) {
        return step.has(Node.Trait.TIMERS) && transactions.isReplying(step);
    }

    @Nullable
    TimerScope timerScopeOf(OperatorNode step) {
        if (!step.has(Node.Trait.TIMERS)) {
            return null;
        }
        Outcome[] earlier = Transactions.before(step.upstream().get(0)).stream()
                .map(link -> outcomes.get(link.step()))
                .filter(Objects::nonNull)
                .toArray(Outcome[]::new);
        return earlier.length > 0 || answersChecks(step) ? new Scope(earlier, answersChecks(step)) : null;
    }

    /** What to run when a step finds its row bad. */
    Runnable onBadRowOf(OperatorNode step) {
        Outcome[] always = undoneBy(step, false);
        Outcome[] untied = undoneBy(step, true);
        Decisions.Step[] later =
                commitsThat(commit -> Transactions.upstreamOf(commit).contains(step));
        Decisions.Step[] overruled = commitsThat(commit -> !commit.equals(step) && takesBack(step, commit));
        return () -> {
            for (Decisions.Step commit : later) {
                commit.onFailureBefore();
            }
            for (Decisions.Step commit : overruled) {
                commit.onFailureAfter();
            }
            refuse(always);
            if (entryContext.timing() != EntryContext.TIED) {
                refuse(untied);
            }
        };
    }

    /**
     * What to report for the cause of a step's bad row. A row that ties in time is in its peers' results before any of them goes on, so it can't be
     * taken back. That stops the job under any policy, and is said under each, since advice to drop the row would not work.
     */
    UnaryOperator<Throwable> causesOf(OperatorNode step) {
        if (ifTolerant.undoneBy(step).stream().noneMatch(Transactions.Link::passesTies)) {
            return UnaryOperator.identity();
        }
        return cause -> entryContext.timing() != EntryContext.TIED
                        || entryContext.repeatsRecordedRun()
                        || BadRowHandler.isAlwaysFatal(cause)
                ? cause
                : new WrongResultException(
                        JobFailures.reason(cause)
                                + ". The row ties in time with others, and OVER has counted it already, so it can't be left out:"
                                + " compute what can fail in a subquery before OVER, or have it give NULL, as with TRY_CAST or nullif");
    }

    /** What to run when a step finds its row late. */
    Runnable onLateRowOf(OperatorNode step) {
        return transactions.isReplying(step) ? onBadRowOf(step) : () -> {};
    }

    private Decisions.Step[] commitsThat(Predicate<OperatorNode> isWanted) {
        return commits.stream()
                .filter(isWanted)
                .map(commit -> decisions.of(commit, entryContext))
                .toArray(Decisions.Step[]::new);
    }

    /** Whether a step's failure undoes all that a commit step before it has confirmed. */
    private boolean takesBack(OperatorNode step, OperatorNode commit) {
        return transactions.undoneBy(step).stream()
                .filter(link -> link.between().contains(commit) && !link.passesTies())
                .map(Transactions.Link::step)
                .toList()
                .containsAll(
                        commit.guarded().stream().map(Transactions.Link::step).toList());
    }

    private Outcome[] undoneBy(OperatorNode step, boolean passingTies) {
        return transactions.undoneBy(step).stream()
                .filter(link -> link.passesTies() == passingTies)
                .map(link -> outcomes.get(link.step()))
                .toArray(Outcome[]::new);
    }

    private static void refuse(Outcome[] all) {
        for (Outcome outcome : all) {
            outcome.refuse();
        }
    }

    private final class Scope implements TimerScope {
        private final Outcome[] earlier;
        private final int[] saved;
        private final boolean replies;
        private boolean wasFiring;

        Scope(Outcome[] earlier, boolean replies) {
            this.earlier = earlier;
            this.saved = new int[earlier.length];
            this.replies = replies;
        }

        @Override
        public void begin() {
            for (int i = 0; i < earlier.length; i++) {
                saved[i] = earlier[i].save();
            }
            wasFiring = entryContext.isFiring();
            entryContext.firing(wasFiring || replies);
        }

        @Override
        public void end() {
            for (int i = 0; i < earlier.length; i++) {
                earlier[i].restore(saved[i]);
            }
            entryContext.firing(wasFiring);
        }
    }
}
