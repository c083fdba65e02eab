package io.millrace.engine.internal.explain;

import io.millrace.engine.Explanation;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.lifecycle.JobFailures;
import io.millrace.engine.internal.trace.Origin;
import io.millrace.engine.internal.trace.Passage;
import io.millrace.engine.internal.trace.Tracer;
import io.millrace.row.internal.FlatRow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Follows one row through a replay, and then words what became of it. The replay's thread owns it. */
public final class Journey implements Tracer.Listener {
    /** A row that is unnested or fans out may reach steps very often. */
    private static final int MAX_VISITS = 1000;

    private static final int MAX_RELEASED = 100;

    private final Tracer tracer = new Tracer(this);
    private final Origin.Id id;
    private final int mostRows;
    private final Map<Passage, Visit> visits = new LinkedHashMap<>();
    private final Map<Node, StepExplainer> explainers = new HashMap<>();
    private final Set<Long> released = new LinkedHashSet<>();
    private final Set<String> firingSteps = new TreeSet<>();
    private Origin origin = Origin.UNKNOWN;
    private @Nullable String badTime;
    private boolean releasesUnknown;
    private boolean isCut;

    /** {@code mostRows} bounds the rows that are looked for behind one value. */
    public Journey(Origin.Id id, int mostRows) {
        this.id = id;
        this.mostRows = mostRows;
    }

    public Tracer tracer() {
        return tracer;
    }

    /** Unknown if the row has reached no step. */
    public Origin origin() {
        return origin;
    }

    /** Why its input found it bad, if it did. */
    public Optional<String> badTime() {
        return Optional.ofNullable(badTime);
    }

    /** The first rows whose outputs or dead letters came at its entry, after they had waited. */
    public List<Long> released() {
        return List.copyOf(released);
    }

    /** The steps whose results, each of many rows, were written at its entry. */
    public Set<String> firingSteps() {
        return firingSteps;
    }

    /** Whether some of those rows have waited since before the replay's start. */
    public boolean releasesUnknown() {
        return releasesUnknown;
    }

    /** Whether its input holds it back, until later rows show whether its jump in time is real. */
    public boolean isHeldByInput() {
        return !id.isResult() && tracer.runner().inputs().stream().anyMatch(input -> input.gate.holds(id.sequence()));
    }

    /** Between entries, from its own on: whether nothing more can come of it. */
    public boolean isOver() {
        return !isHeldByInput() && visits.values().stream().noneMatch(this::waits);
    }

    /** Ends the way, while the replay is still open. */
    public Inquiry close() {
        return new Inquiry(visits.values().stream()
                .flatMap(visit -> visit.close(waits(visit)).stream())
                .toList());
    }

    /** After the inquiry. */
    public List<Explanation.Step> steps(int listedRows) {
        List<Explanation.Step> steps = new ArrayList<>();
        Map<String, @Nullable Object> shown = new HashMap<>();
        visits.values().forEach(visit -> visit.describe(listedRows, shown).ifPresent(steps::add));
        return List.copyOf(steps);
    }

    public List<String> notes() {
        return isCut
                ? List.of("The row reached steps more than " + MAX_VISITS + " times, and only the first are shown.")
                : List.of();
    }

    /** The names of the values whose steps did not keep the row. */
    public List<String> uncounted() {
        return visits.values().stream()
                .filter(visit -> visit.passage.isUndone())
                .flatMap(visit -> visit.valueNames().isEmpty()
                        ? Stream.of(visit.passage.step().name())
                        : visit.valueNames().stream())
                .distinct()
                .toList();
    }

    @Override
    public void onOrigin(Origin entered) {
        if (entered.id().equals(id)) {
            origin = entered.kept();
        }
    }

    @Override
    public void onTaken(Passage passage) {
        Node step = passage.step();
        for (Visit visit : visits.values()) {
            if (visit.passage.step() == step) {
                visit.account.onLaterRow(passage);
            }
        }
        boolean isOutput = step instanceof SinkNode sink && OutputFinder.isOutput(sink, tracer);
        if (!passage.origin.id().equals(id)) {
            if (isOutput && tracer.sequence() == id.sequence()) {
                noteOutputOf(passage.origin);
            }
        } else if (visits.size() == MAX_VISITS) {
            isCut = true;
        } else if (isOutput || !(step instanceof SinkNode)) {
            StepExplainer explainer =
                    explainers.computeIfAbsent(step, unused -> StepExplainer.of(step, tracer, mostRows));
            visits.put(passage, new Visit(passage, explainer.begin(passage)));
        }
    }

    @Override
    public void onGiven(Node step, Origin of, @Nullable Passage passage, FlatRow row) {
        Visit visit = visits.get(passage);
        if (visit != null) {
            List<Visit> earlier = Stream.iterate(visit.passage.previous, Objects::nonNull, each -> each.previous)
                    .map(visits::get)
                    .filter(Objects::nonNull)
                    .toList();
            visit.onResult(row, tracer.sequence(), earlier);
        }
    }

    @Override
    public void onBad(@Nullable Passage passage, long rowSequence, Throwable cause) {
        Visit visit = visits.get(passage);
        if (visit != null) {
            visit.onRejected(Explanation.Fate.BAD, JobFailures.reason(cause), tracer.sequence());
        } else if (passage == null && id.equals(Origin.Id.ofRow(rowSequence))) {
            badTime = JobFailures.reason(cause);
        } else if (passage != null
                && tracer.sequence() == id.sequence()
                && !passage.origin.id().isResult()
                && !passage.origin.id().equals(id)) {
            // Its dead letter has this sequence.
            noteOutputOf(passage.origin);
        }
    }

    @Override
    public void onLate(Passage passage) {
        Visit visit = visits.get(passage);
        if (visit != null) {
            visit.onRejected(Explanation.Fate.LATE, "", tracer.sequence());
        }
    }

    private boolean waits(Visit visit) {
        return visit.isOpen() && (tracer.isWaiting(visit.passage) || visit.account.isWaiting());
    }

    private void noteOutputOf(Origin other) {
        if (!other.isKnown()) {
            releasesUnknown = true;
        } else if (other.id().isResult()) {
            firingSteps.add(other.id().step());
        } else if (released.size() < MAX_RELEASED) {
            released.add(other.id().sequence());
        }
    }
}
