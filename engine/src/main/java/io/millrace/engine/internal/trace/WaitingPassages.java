package io.millrace.engine.internal.trace;

import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.operators.internal.logical.StateSource;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.logical.Stateful;
import io.millrace.operators.internal.spec.AsOfJoinSpec;
import io.millrace.operators.internal.spec.OperatorSpec;
import io.millrace.operators.internal.spec.PeersSpec;
import io.millrace.operators.internal.spec.ReorderSpec;
import io.millrace.operators.internal.transform.ReorderBuffer;
import io.millrace.row.Field;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows that wait in one step, which itself keeps no sequence with them. A reorder buffer's and an as-of join's are told apart by their times
 * and their content, and equal ones by arrival. Other steps give theirs in the order in which they came. The replay's thread owns it.
 */
final class WaitingPassages {
    private final Node step;

    /** Null if they leave in order of arrival, and then all lie under one time. */
    private final @Nullable List<Field> compared;

    private final NavigableMap<Long, Deque<Passage>> byTime = new TreeMap<>();

    private WaitingPassages(Node step, @Nullable List<Field> compared) {
        this.step = step;
        this.compared = compared;
    }

    /** Null for a step that holds no row to pass it on later. */
    static @Nullable WaitingPassages of(Node step) {
        OperatorSpec spec = StepWork.specOf(step);
        if (spec instanceof AsOfJoinSpec join) {
            Schema left = join.pairing().left().schema();
            return new WaitingPassages(
                    step, join.pairing().kept().left().stream().map(left::field).toList());
        }
        if (spec instanceof ReorderSpec) {
            return new WaitingPassages(step, step.schema().fields());
        }
        boolean isCall = step instanceof OperatorNode own && own.work() instanceof StepWork.Async;
        return isCall || spec instanceof PeersSpec ? new WaitingPassages(step, null) : null;
    }

    /** Starts with the rows that the restored step holds. It takes the passages of those out of the ones that waited in the version before. */
    void restore(Stateful operator, List<WaitingPassages> earlier) {
        StateValues values = operator.stepValues();
        Stream<StateValues> rows = values.has("waiting")
                ? values.list("waiting").stream()
                : operator.entries(StateSource.ONLY_NAMESPACE).flatMap(key -> key.values().list("left").stream());
        boolean reorders = StepWork.specOf(step) instanceof ReorderSpec;
        rows.forEach(held -> {
            long timeNs = reorders ? ReorderBuffer.timeOf(held) : held.number("time");
            FlatRow row = held.row("row");
            Passage passage = earlier.stream()
                    .filter(other ->
                            other.compared != null && StepWork.specOf(other.step) instanceof ReorderSpec == reorders)
                    .map(other -> other.takeLike(RowContent.of(row), timeNs))
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElseGet(() -> Passage.unknown(step, row, timeNs));
            add(passage);
        });
    }

    /** The same for a step that waits for this many replies. */
    void restoreCalls(int count, List<WaitingPassages> earlier) {
        List<Passage> known = earlier.stream()
                .filter(other -> other.compared == null && other.size() == count)
                .max(Comparator.comparing(other -> other.step.name().equals(step.name())))
                .map(other -> List.copyOf(other.inOrder()))
                .orElse(List.of());
        for (int i = 0; i < count; i++) {
            add(known.isEmpty() ? Passage.unknown(step, FlatRow.allocate(step.schemaAt(0), 0), 0) : known.get(i));
        }
    }

    void add(Passage passage) {
        passage.step = step;
        byTime.computeIfAbsent(placeOf(passage), time -> new ArrayDeque<>(1)).add(passage);
    }

    boolean holds(Passage passage) {
        Deque<Passage> rows = byTime.get(placeOf(passage));
        return rows != null && rows.contains(passage);
    }

    void remove(Passage passage) {
        byTime.computeIfPresent(placeOf(passage), (time, rows) -> {
            rows.removeLastOccurrence(passage);
            return rows.isEmpty() ? null : rows;
        });
    }

    /** Takes out the row that leaves the step. With no time it is the first that fits. One that has just come needs no search. */
    @Nullable
    Passage take(FlatRow row, @Nullable Long timeNs, @Nullable Passage inHand) {
        if (compared == null) {
            return inOrder().poll();
        }
        Map<String, @Nullable Object> content = RowContent.of(row, compared);
        if (inHand != null
                && (timeNs == null || inHand.timeNs == timeNs)
                && holdsAsLast(inHand)
                && isLike(inHand, content)) {
            remove(inHand);
            return inHand;
        }
        return (timeNs == null ? byTime.keySet().stream() : Stream.of(timeNs))
                .filter(time ->
                        byTime.containsKey(time) && byTime.get(time).stream().anyMatch(each -> isLike(each, content)))
                .findFirst()
                .map(time -> takeLike(content, time))
                .orElse(null);
    }

    /** Forgets the rows that a join has let go with no match. */
    void dropBefore(long timeNs) {
        byTime.headMap(timeNs).clear();
    }

    /** Forgets the first rows, whose calls gave nothing. */
    void keepLast(int count) {
        while (size() > count) {
            inOrder().remove();
        }
    }

    private boolean holdsAsLast(Passage passage) {
        Deque<Passage> rows = byTime.get(passage.timeNs);
        return rows != null && passage.equals(rows.peekLast());
    }

    private @Nullable Passage takeLike(Map<String, @Nullable Object> content, long timeNs) {
        Deque<Passage> rows = byTime.getOrDefault(timeNs, new ArrayDeque<>(0));
        for (Iterator<Passage> each = rows.iterator(); each.hasNext(); ) {
            Passage passage = each.next();
            if (isLike(passage, content)) {
                each.remove();
                if (rows.isEmpty()) {
                    byTime.remove(timeNs);
                }
                return passage;
            }
        }
        return null;
    }

    private static boolean isLike(Passage passage, Map<String, @Nullable Object> content) {
        return RowContent.agree(content, RowContent.of(passage.row));
    }

    private long placeOf(Passage passage) {
        return compared == null ? 0 : passage.timeNs;
    }

    private int size() {
        return inOrder().size();
    }

    private Deque<Passage> inOrder() {
        return byTime.computeIfAbsent(0L, time -> new ArrayDeque<>());
    }
}
