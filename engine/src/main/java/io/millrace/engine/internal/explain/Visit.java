package io.millrace.engine.internal.explain;

import io.millrace.engine.Explanation;
import io.millrace.engine.Explanation.Fate;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.trace.Passage;
import io.millrace.engine.internal.trace.RowContent;
import io.millrace.operators.internal.spec.ChangeTableSpec;
import io.millrace.operators.internal.spec.CommitSpec;
import io.millrace.operators.internal.spec.DeduplicateSpec;
import io.millrace.operators.internal.spec.FilterSpec;
import io.millrace.operators.internal.spec.GroupingSpec;
import io.millrace.operators.internal.spec.IntervalJoinSpec;
import io.millrace.operators.internal.spec.JoinSpec;
import io.millrace.operators.internal.spec.LookupJoinSpec;
import io.millrace.operators.internal.spec.MapSpec;
import io.millrace.operators.internal.spec.OperatorSpec;
import io.millrace.operators.internal.spec.PeersSpec;
import io.millrace.row.Field;
import io.millrace.row.Row;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What is known so far of the explained row at one step. The replay's thread owns it. */
final class Visit {
    final Passage passage;
    final StepExplainer.Account account;

    private final FlatRow taken;
    private @Nullable FlatRow result;
    private @Nullable Fate rejection;
    private String cause = "";
    private long sequence;
    private List<Citation> citations = List.of();
    private boolean isWaiting;

    Visit(Passage passage, StepExplainer.Account account) {
        this.passage = passage;
        this.account = account;
        this.taken = passage.row().copy();
        this.sequence = passage.moment.sequence();
    }

    /** Of several results, the last is shown. */
    void onResult(FlatRow row, long atSequence, List<Visit> earlier) {
        result = row.copy();
        sequence = atSequence;
        account.onResult(earlier.stream().map(visit -> visit.account).toList());
        if (StepWork.specOf(passage.step()) instanceof PeersSpec peers) {
            earlier.forEach(visit -> visit.amend(peers.results(), row));
        }
    }

    void onRejected(Fate fate, String why, long atSequence) {
        rejection = fate;
        cause = why;
        sequence = atSequence;
    }

    boolean isOpen() {
        return result == null && rejection == null;
    }

    /** At the end of the row's way, or of the journal. */
    List<Citation> close(boolean stillWaits) {
        isWaiting = stillWaits;
        citations = account.citations();
        return citations;
    }

    /** Empty for a step that has only carried the row on. A projection leaves out the values that are {@code shown} already, to which the others are added. */
    Optional<Explanation.Step> describe(int mostRows, Map<String, @Nullable Object> shown) {
        Node step = passage.step();
        OperatorSpec spec = StepWork.specOf(step);
        Optional<StepExplainer.Ending> ending = isOpen() ? account.withNoResult(isWaiting) : Optional.empty();
        Fate fate = ending.map(StepExplainer.Ending::fate).orElseGet(() -> fate(step, spec));
        Row values = values(step, spec, spec instanceof MapSpec ? shown : Map.of());
        if (values != null) {
            shown.putAll(RowContent.of(values));
        }
        String reason = ending.map(StepExplainer.Ending::reason).orElseGet(() -> reason(fate, spec));
        boolean tellsNothing =
                values == null && reason.isEmpty() && citations.isEmpty() && !(spec instanceof FilterSpec);
        return fate == Fate.PASSED && tellsNothing
                ? Optional.empty()
                : Optional.of(new Explanation.Step(
                        step.name(),
                        step.detail(),
                        fate,
                        reason,
                        sequence,
                        values,
                        account.rules(),
                        citations.stream()
                                .map(citation -> citation.evidence(mostRows))
                                .toList()));
    }

    /** The names of the values that the step has added. */
    List<String> valueNames() {
        Row values = values(passage.step(), StepWork.specOf(passage.step()), Map.of());
        return values == null
                ? List.of()
                : values.schema().fields().stream().map(Field::name).toList();
    }

    private void amend(List<Column> shared, FlatRow from) {
        if (result != null) {
            FlatRow amended = FlatRow.allocate(result.schema(), FlatRow.MAX_BYTES);
            for (Column own : Column.allOf(result.schema())) {
                // A later step's rows start with an earlier one's fields.
                Optional<Column> source = shared.stream()
                        .filter(each -> each.index() == own.index()
                                && each.name().equals(own.name())
                                && taken.schema().fields().size() <= own.index())
                        .findFirst();
                amended.putFrom(own, source.isPresent() ? from : result, source.orElse(own));
            }
            result = amended;
        }
    }

    private Fate fate(Node step, @Nullable OperatorSpec spec) {
        if (rejection != null) {
            return rejection;
        }
        if (step instanceof SinkNode) {
            return Fate.OUTPUT;
        }
        if (result == null) {
            boolean stores = passage.port > 0
                    || spec instanceof GroupingSpec
                    || spec instanceof IntervalJoinSpec
                    || spec instanceof ChangeTableSpec;
            return isWaiting ? Fate.WAITING : stores ? Fate.STORED : Fate.FILTERED;
        }
        if (spec instanceof CommitSpec) {
            return account.isRefused() ? Fate.REFUSED : Fate.COMMITTED;
        }
        return passage.isUndone() ? Fate.UNDONE : Fate.PASSED;
    }

    private String reason(Fate fate, @Nullable OperatorSpec spec) {
        return switch (fate) {
            case BAD -> cause;
            case LATE -> "its time, " + Instant.ofEpochSecond(0, passage.timeNs) + ", was too far behind the watermark";
            case WAITING -> spec == null ? "its call has had no reply" : "the watermark has not passed its time";
            case STORED ->
                passage.port > 0 && spec instanceof LookupJoinSpec
                        ? "it changed the table"
                        : "it counts towards later results";
            case FILTERED ->
                spec instanceof FilterSpec
                        ? "the condition was not true"
                        : spec instanceof JoinSpec
                                ? "it had no match"
                                : spec instanceof DeduplicateSpec
                                        ? "it was a duplicate"
                                        : "the step gave no row for it";
            case UNDONE -> "it was answered as if it counted, and not kept";
            case REFUSED -> "the condition was not true";
            case PASSED, COMMITTED, OUTPUT ->
                sequence > passage.moment.sequence() ? "it waited until sequence " + sequence : "";
        };
    }

    private @Nullable Row values(Node step, @Nullable OperatorSpec spec, Map<String, @Nullable Object> shown) {
        if (step instanceof SinkNode) {
            return taken;
        }
        FlatRow given = result;
        // SQL's join only copies both sides, and the right one is cited.
        boolean isCited = spec instanceof JoinSpec
                && !citations.isEmpty()
                && !step.provenance().formulas().isEmpty();
        if (given == null || isCited || spec instanceof PeersSpec) {
            return null;
        }
        Map<String, @Nullable Object> before = RowContent.of(taken);
        before.putAll(shown);
        Map<String, @Nullable Object> after = RowContent.of(given);
        Predicate<Field> isNew = field ->
                !before.containsKey(field.name()) || !Objects.equals(before.get(field.name()), after.get(field.name()));
        return step.rowLabels().copyOf(given, isNew).orElse(null);
    }
}
