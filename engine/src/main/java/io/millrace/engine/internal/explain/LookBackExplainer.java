package io.millrace.engine.internal.explain;

import io.millrace.engine.Explanation;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.trace.Passage;
import io.millrace.engine.internal.trace.RowContent;
import io.millrace.engine.internal.trace.Tracer;
import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.aggregate.AggregateSpec;
import io.millrace.operators.internal.logical.StateSource;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.spec.LookBackSpec;
import io.millrace.row.internal.FlatRow;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Cites the rows that each aggregate of a look-back counted. They are those of the step's own state, so no rule on which rows are kept is repeated here. */
final class LookBackExplainer implements StepExplainer {
    private final Node step;
    private final LookBackSpec spec;
    private final Tracer tracer;
    private final int mostRows;
    private final StepKeys keys;

    LookBackExplainer(Node step, LookBackSpec spec, Tracer tracer, int mostRows) {
        this.step = step;
        this.spec = spec;
        this.tracer = tracer;
        this.mostRows = mostRows;
        this.keys = new StepKeys(spec.grouping().keying());
    }

    @Override
    public Account begin(Passage passage) {
        FlatRow values = keys.valuesOf(passage.row());
        return values == null ? Account.NONE : new Frames(passage, values.copy());
    }

    @Override
    public List<Remembered> memoriesOf(Passage passage) {
        FlatRow values = keys.valuesOf(passage.row());
        return values == null ? List.of() : List.of(new Remembered(0, keys.keyIn(values), RowContent.of(values)));
    }

    /** A row of the same key and time as the one that is explained, or that one itself. */
    private record Tie(Passage passage, FlatRow values, Clue clue) {}

    /** What one aggregate's frame holds of the rows before. */
    private static final class Frame {
        final Deque<Clue> latest = new ArrayDeque<>();
        /** Which of the history's rows it counts. */
        final BitSet places = new BitSet();

        long count;

        /** The row whose result it is. */
        int lastTie;
    }

    /** One row's frames. */
    final class Frames implements Account {
        private final List<@Nullable Object> key;
        private final List<Tie> ties = new ArrayList<>();
        private final Map<AggregateSpec, Frame> frames = new HashMap<>();
        private final Map<Boolean, RowSearch> searches = new HashMap<>();
        private boolean isAnswered;

        Frames(Passage passage, FlatRow values) {
            this.key = keys.keyIn(values);
            ties.add(new Tie(passage, values, Clue.of(passage)));
            StateValues held = tracer.stateOf(step).find(StateSource.ONLY_NAMESPACE, values);
            for (boolean byTime : List.of(true, false)) {
                String name = LookBackSpec.historyName(byTime);
                boolean hasRows = held != null
                        && held.has(name)
                        && held.get(name) instanceof StateValues own
                        && (byTime || !StepKeys.outlives(passage, own, spec.ttlNs()));
                read(
                        passage,
                        byTime,
                        hasRows
                                ? Objects.requireNonNull(held)
                                        .values(name)
                                        .values(LookBackSpec.HISTORY)
                                        .list("rows")
                                : List.of());
            }
        }

        @Override
        public void onLaterRow(Passage other) {
            Passage own = ties.get(0).passage;
            if (PeersExplainer.areTied(own, other) && keys.hasKey(other.row(), key)) {
                ties.add(new Tie(
                        other,
                        Objects.requireNonNull(keys.valuesOf(other.row())).copy(),
                        Clue.of(other)));
            }
        }

        @Override
        public void onResult(List<Account> earlier) {
            isAnswered = true;
        }

        /** These fields now have the results of a later row, which has taken this way. */
        void shareWith(Set<Passage> peer, Set<String> fields) {
            IntStream.range(0, ties.size())
                    .filter(i -> peer.contains(ties.get(i).passage))
                    .forEach(i -> frames.forEach((aggregate, frame) -> {
                        frame.lastTie = fields.contains(aggregate.name()) ? i : frame.lastTie;
                    }));
        }

        @Override
        public List<Citation> citations() {
            Map<List<Object>, Citation> alike = new LinkedHashMap<>();
            for (AggregateSpec aggregate : isAnswered ? spec.grouping().aggregates() : List.<AggregateSpec>of()) {
                Frame frame = Objects.requireNonNull(frames.get(aggregate));
                List<Clue> own = IntStream.rangeClosed(0, frame.lastTie)
                        .filter(i -> i == frame.lastTie || ties.get(i).passage.isKept())
                        .mapToObj(ties::get)
                        .filter(tie -> aggregate.computation().counts(tie.values))
                        .map(Tie::clue)
                        .toList();
                List<Clue> all =
                        Stream.concat(frame.latest.stream(), own.stream()).toList();
                List<Clue> clues = all.subList(Math.max(0, all.size() - mostRows), all.size());
                long count = frame.count + own.size();
                RowSearch search = Objects.requireNonNull(
                        searches.get(Objects.requireNonNull(aggregate.span()).time() != null));
                alike.computeIfAbsent(
                                List.of(search, frame.places, own),
                                unused -> new Citation(
                                        Explanation.Evidence.Kind.LOOK_BACK,
                                        new ArrayList<>(),
                                        count,
                                        clues,
                                        null,
                                        search))
                        .names()
                        .add(step.rowLabels().of(aggregate.name()));
            }
            return List.copyOf(alike.values());
        }

        private void read(Passage passage, boolean byTime, List<StateValues> rows) {
            Map<Long, List<AggregateSpec>> byLength = spec.byLength(byTime);
            byLength.values().forEach(all -> all.forEach(aggregate -> frames.put(aggregate, new Frame())));
            Deque<Clue> cited = new ArrayDeque<>();
            for (int i = rows.size() - 1; i >= 0; i--) {
                long timeNs = rows.get(i).number("time");
                FlatRow row = rows.get(i).row("row");
                int back = rows.size() - i;
                List<Frame> counting = byLength.entrySet().stream()
                        .filter(span -> byTime
                                ? timeNs <= passage.timeNs && timeNs >= Durations.plus(passage.timeNs, -span.getKey())
                                : back < span.getKey())
                        .flatMap(span -> span.getValue().stream())
                        .filter(aggregate -> aggregate.computation().counts(row))
                        .map(aggregate -> Objects.requireNonNull(frames.get(aggregate)))
                        .toList();
                for (Frame frame : counting) {
                    frame.count++;
                    frame.places.set(i);
                }
                if (counting.stream().anyMatch(frame -> frame.count <= mostRows)) {
                    Clue clue = new Clue(timeNs, RowContent.of(row));
                    cited.addFirst(clue);
                    counting.stream()
                            .filter(frame -> frame.count <= mostRows)
                            .forEach(frame -> frame.latest.addFirst(clue));
                }
            }
            RowSearch search = new RowSearch(passage, tracer.version(), 0, key);
            cited.forEach(search::add);
            searches.put(byTime, search);
        }
    }
}
