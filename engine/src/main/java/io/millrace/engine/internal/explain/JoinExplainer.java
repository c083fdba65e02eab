package io.millrace.engine.internal.explain;

import io.millrace.engine.Explanation;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.trace.Passage;
import io.millrace.engine.internal.trace.RowContent;
import io.millrace.engine.internal.trace.Tracer;
import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.keyedstate.StateTtl;
import io.millrace.operators.internal.logical.StateSource;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.spec.AsOfJoinSpec;
import io.millrace.operators.internal.spec.JoinSpec;
import io.millrace.operators.internal.spec.LookupJoinSpec;
import io.millrace.row.Row;
import io.millrace.row.internal.FlatRow;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Cites the table's row that a lookup found, and the right row of an as-of join. */
final class JoinExplainer implements StepExplainer {
    private final Node step;
    private final JoinSpec spec;
    private final Tracer tracer;
    private final StepKeys leftKeys;
    private final StepKeys rightKeys;

    JoinExplainer(Node step, JoinSpec spec, Tracer tracer) {
        this.step = step;
        this.spec = spec;
        this.tracer = tracer;
        this.leftKeys = new StepKeys(spec.pairing().left());
        this.rightKeys = new StepKeys(spec.pairing().right());
    }

    @Override
    public Account begin(Passage passage) {
        if (passage.port > 0) {
            return Account.NONE;
        }
        List<@Nullable Object> key = leftKeys.keyIn(passage.row());
        StateValues held = tracer.stateOf(step).find(StateSource.ONLY_NAMESPACE, passage.row());
        RowSearch search = new RowSearch(passage, tracer.version(), 0, key);
        if (spec instanceof AsOfJoinSpec asOf) {
            return new Match(asOf, passage, key, search, held == null ? List.of() : held.list("right"));
        }
        FlatRow row = held == null ? null : held.row("row").copy();
        List<Clue> clues = row == null ? List.of() : List.of(new Clue(null, RowContent.of(row)));
        clues.forEach(search::add);
        Citation citation = new Citation(
                Explanation.Evidence.Kind.TABLE,
                row == null ? Citation.rightInputsOf(step) : List.of(),
                clues.size(),
                clues,
                shown(row),
                search);
        return new Account() {
            @Override
            public List<Citation> citations() {
                return List.of(citation);
            }
        };
    }

    @Override
    public List<Remembered> memoriesOf(Passage passage) {
        if (passage.port == 0) {
            return List.of();
        }
        Map<String, @Nullable Object> values = RowContent.of(passage.row());
        if (spec instanceof LookupJoinSpec lookup && lookup.updates().keepsLastValues()) {
            values.values().removeIf(Objects::isNull);
        }
        return List.of(new Remembered(0, rightKeys.keyIn(passage.row()), values));
    }

    private @Nullable Row shown(@Nullable FlatRow right) {
        return right == null
                ? null
                : step.upstream().get(1).rowLabels().show(right).orElse(right);
    }

    /** @param passage null for a row that the join held when the left one came */
    private record Candidate(
            long timeNs, FlatRow row, Clue clue, @Nullable Passage passage) {}

    /** Of the right rows that the join held and those that come while the left one waits, the one that it picks. */
    private final class Match implements Account {
        private final AsOfJoinSpec join;
        private final long leftNs;
        private final List<@Nullable Object> key;
        private final RowSearch search;
        private @Nullable Candidate best;

        /** The last right row, which may yet turn out to be late. */
        private @Nullable Candidate newest;

        private boolean isAnswered;

        Match(AsOfJoinSpec join, Passage left, List<@Nullable Object> key, RowSearch search, List<StateValues> rights) {
            this.join = join;
            this.leftNs = left.timeNs;
            this.key = key;
            this.search = search;
            List<Candidate> held = rights.stream()
                    .map(right -> new Candidate(
                            right.number("time"),
                            right.row("row").copy(),
                            new Clue(right.number("time"), RowContent.of(right.row("row"))),
                            null))
                    .toList();
            held.forEach(this::consider);
            held.stream()
                    .filter(each -> best != null && each.timeNs == best.timeNs)
                    .forEach(each -> search.add(each.clue));
        }

        @Override
        public void onLaterRow(Passage other) {
            if (!isAnswered && other.port > 0 && !key.contains(null) && rightKeys.hasKey(other.row(), key)) {
                settleNewest();
                newest = new Candidate(other.timeNs, other.row().copy(), Clue.of(other), other);
            }
        }

        @Override
        public void onResult(List<Account> earlier) {
            settleNewest();
            isAnswered = true;
        }

        @Override
        public List<Citation> citations() {
            List<Clue> clues = best == null ? List.of() : List.of(best.clue);
            return isAnswered
                    ? List.of(new Citation(
                            Explanation.Evidence.Kind.AS_OF,
                            List.of(),
                            clues.size(),
                            clues,
                            shown(best == null ? null : best.row),
                            search))
                    : List.of();
        }

        private void settleNewest() {
            if (newest != null && Objects.requireNonNull(newest.passage).isKept()) {
                consider(newest);
            }
            newest = null;
        }

        /** They come in order of arrival, at least among those of one time. */
        private void consider(Candidate right) {
            boolean wins = join.looksForward()
                    ? right.timeNs >= Durations.plus(leftNs, join.horizonNs().getAsLong())
                            && right.timeNs <= Durations.plus(leftNs, join.reachNs())
                            && (best == null || right.timeNs < best.timeNs)
                    : right.timeNs <= leftNs
                            && (join.ttlNs() == StateTtl.FOREVER_NS
                                    || leftNs <= Durations.plus(right.timeNs, join.ttlNs()))
                            && (best == null || right.timeNs >= best.timeNs);
            best = wins ? right : best;
        }
    }
}
