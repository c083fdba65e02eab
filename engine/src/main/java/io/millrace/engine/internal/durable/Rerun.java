package io.millrace.engine.internal.durable;

import io.millrace.engine.Replay;
import io.millrace.engine.internal.flow.Tally;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.journal.internal.Folder;
import io.millrace.journal.internal.Log;
import io.millrace.state.internal.Fields;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plays a range of a journal as it was recorded: each span by its own pipeline, from its nearest checkpoint. One thread owns it. */
final class Rerun implements Closeable {
    private final History history;
    private final Log log;
    private final Range range;
    private final Replay.Listener listener;
    private final boolean verifies;
    private final Queue<Part> parts = new ArrayDeque<>();
    private final Map<Tally, DigestCheck> checks = new LinkedHashMap<>();
    private @Nullable Playback playback;
    private long playedTo;
    private long partEnd;
    private @Nullable Checkpoint witness;
    private long uncheckedRows;
    private long spanEnd;
    private List<Folder.CheckpointName> witnesses = List.of();
    private final Map<String, Long> shownRows = new HashMap<>();

    private record Part(History.Span span, Plan plan) {}

    /** Thrown where a verified replay parts from the recording. */
    static final class Parting extends RuntimeException {
        Parting(String where) {
            super(where);
        }
    }

    Rerun(History history, Log log, Range range, List<Plan> plans, boolean verifies, Replay.Listener listener) {
        this.history = history;
        this.log = log;
        this.range = range;
        this.listener = listener;
        this.verifies = verifies;
        List<History.Span> spans = history.spans().stream()
                .filter(span ->
                        span.from() <= range.last() && span.to() >= range.first() && range.first() <= range.last())
                .toList();
        spans.forEach(span -> parts.add(new Part(span, planOf(span, plans, spans.size() == 1))));
    }

    /** The first sequence from which what is kept can be replayed. */
    static long firstReplayable(History history, Log log) throws IOException {
        if (log.firstSequence() == 1) {
            return 1;
        }
        return history.folder().checkpoints().stream()
                .filter(name -> !history.isVoid(name) && name.sequence() >= log.firstSequence())
                .mapToLong(name -> name.sequence() + 1)
                .min()
                .orElseThrow(() -> Problems.refusal(
                        history.folder().path() + " keeps entries only from sequence " + log.firstSequence()
                                + " on, and no checkpoint among them: it can be back-tested, but not replayed"));
    }

    /** The pipeline's state where it stands. */
    Optional<Playback> playback() {
        return Optional.ofNullable(playback);
    }

    /** The rows that no digest covers, because they came after the last one. */
    long uncheckedRows() {
        return uncheckedRows;
    }

    void advanceTo(long sequence, Playback.Watcher watcher) throws IOException {
        while (playedTo < sequence && (playedTo < partEnd || !parts.isEmpty())) {
            if (playedTo >= partEnd) {
                begin(parts.remove());
            }
            Playback current = Objects.requireNonNull(playback);
            playedTo = Math.min(sequence, witness != null ? witness.name().sequence() : partEnd);
            current.advanceTo(playedTo, watcher);
            if (witness != null && playedTo == witness.name().sequence()) {
                compareWithWitness(witness);
            }
            if (playedTo == partEnd && verifies) {
                settle(current);
            }
        }
    }

    @Override
    public void close() throws IOException {
        try (Playback old = playback;
                Checkpoint unused = witness) {
            for (DigestCheck check : checks.values()) {
                check.close();
            }
        } finally {
            checks.clear();
            playback = null;
            witness = null;
        }
    }

    private Plan planOf(History.Span span, List<Plan> plans, boolean isAlone) {
        Description recorded = span.version().pipeline();
        List<Plan> playable = plans.stream()
                .map(plan -> Playback.planOf(plan, recorded.maxRowBytes()))
                .toList();
        for (Plan plan : playable) {
            if (Description.of(plan).fingerprint().equals(recorded.fingerprint())) {
                return plan;
            }
        }
        String stretch = "sequences " + span.from() + " to "
                + Math.min(span.to(), log.end().sequence()) + " were processed by version "
                + span.version().number() + (recorded.label().isEmpty() ? "" : " (" + recorded.label() + ")");
        if (!isAlone || plans.size() != 1) {
            throw Problems.refusal(stretch
                    + ", which is none of the pipelines given: give it too, or leave those sequences out of the range");
        }
        Description given = Description.of(plans.get(0));
        Map<String, String> misfits = Differences.ofState(recorded, given);
        recorded.inputs().stream()
                .filter(input -> given.input(input.name()).isEmpty())
                .forEach(input -> misfits.put(input.name(), "input '" + input.name() + "' is gone"));
        recorded.sinks().stream()
                .filter(sink -> verifies
                        && given.sinks().stream().noneMatch(own -> own.name().equals(sink.name())))
                .forEach(sink -> misfits.put(sink.name(), "sink '" + sink.name() + "' is gone"));
        if (!misfits.isEmpty()) {
            throw Problems.refusal(stretch + ", from which this pipeline differs: "
                    + String.join("; ", misfits.values()) + ". Give the recorded pipeline, or back-test this one");
        }
        Problems.warn(stretch + ", whose code differs from this pipeline's: its outputs may differ too");
        return playable.get(0);
    }

    private void begin(Part part) throws IOException {
        close();
        long first = Math.max(range.first(), part.span.from());
        partEnd = Math.min(range.last(), part.span.to());
        spanEnd = Math.min(log.end().sequence(), part.span.to());
        shownRows.clear();
        List<Folder.CheckpointName> names = history.checkpointsOf(part.span);
        try (Checkpoint from = Checkpoint.firstSound(
                history.folder(),
                names.stream().filter(name -> name.sequence() < first).toList(),
                new HashSet<>())) {
            if (from == null && (part.span.version().base() != null || log.firstSequence() > 1)) {
                throw Problems.refusal(
                        "no sound checkpoint in " + history.folder().path() + " lies before sequence " + first
                                + ", and the entries that lead up to it are gone or another pipeline's: start after a later checkpoint, as 'millrace journal info' lists them");
            }
            boolean isBase =
                    from != null && from.name().equals(part.span.version().base());
            playback = new Playback(
                    part.plan,
                    history,
                    log,
                    new Playback.Start(from, isBase ? part.span.version().dropped() : Set.of(), false),
                    !verifies
                            ? listener
                            : (sink, row, delivery) -> {
                                shownRows.merge(sink, 1L, Long::sum);
                                listener.accept(sink, row, delivery);
                            });
            playback.showFrom(first);
            for (Tally tally : verifies ? playback.parts.tallies().values() : List.<Tally>of()) {
                if (tally.sink().takesResults()) {
                    checks.put(
                            tally,
                            new DigestCheck(
                                    history,
                                    new EntryCursor(
                                            history,
                                            log.reader(Checkpoint.placeOf(from)),
                                            log.end().sequence()),
                                    tally,
                                    spanEnd,
                                    Parting::new));
                    tally.checkWith(Objects.requireNonNull(checks.get(tally)));
                }
            }
        }
        // The next version's base ends this span, and stays longer than the span's own checkpoints.
        Stream<Folder.CheckpointName> nextBase = history.spans().stream()
                .filter(next -> next.from() - 1 == part.span.to())
                .flatMap(next -> Stream.ofNullable(next.version().base()));
        witnesses = !verifies
                ? List.of()
                : Stream.concat(nextBase, names.stream()).distinct().toList();
        witness = Checkpoint.firstSound(
                history.folder(),
                witnesses.stream()
                        .filter(name -> name.sequence() >= first && name.sequence() <= partEnd)
                        .toList(),
                new HashSet<>());
    }

    /** The digest of the range's last rows may lie past it, so this plays on until it has met one. */
    private void settle(Playback current) throws IOException {
        Map<Tally, Long> given = new HashMap<>();
        checks.forEach((tally, check) -> {
            check.requireNoneMissing(tally, partEnd);
            given.put(tally, tally.count());
        });
        LongSupplier inDoubt = () -> checks.entrySet().stream()
                .mapToLong(each -> Math.min(
                        shownRows.getOrDefault(each.getKey().sink().name(), 0L),
                        Math.max(
                                0,
                                given.getOrDefault(each.getKey(), 0L)
                                        - each.getValue().agreedRows())))
                .sum();
        witness = inDoubt.getAsLong() == 0
                ? null
                : Checkpoint.firstSound(
                        history.folder(),
                        witnesses.stream()
                                .filter(name -> name.sequence() > partEnd && name.sequence() <= spanEnd)
                                .sorted(Comparator.comparingLong(Folder.CheckpointName::sequence))
                                .toList(),
                        new HashSet<>());
        long limit = witness != null ? witness.name().sequence() : spanEnd;
        current.showFrom(Long.MAX_VALUE);
        for (long at = partEnd + 1; at <= limit && inDoubt.getAsLong() > 0; at++) {
            current.advanceTo(at, (sequence, timeNs) -> {});
        }
        if (witness != null && inDoubt.getAsLong() > 0) {
            compareWithWitness(witness);
        }
        uncheckedRows += inDoubt.getAsLong();
    }

    /** Digests in the log say nothing of the rows after the last of them. A checkpoint says that there were none. */
    private void compareWithWitness(Checkpoint checkpoint) throws IOException {
        try (checkpoint) {
            witness = null;
            checks.forEach((tally, check) -> {
                Tally.Copy recorded = new Tally.Copy();
                Optional.ofNullable(checkpoint
                                .manifest()
                                .fields()
                                .get(Tally.keyOf(tally.sink().name())))
                        .ifPresent(values -> Fields.load(recorded, values));
                check.requireNoneMissing(tally, checkpoint.name().sequence());
                check.require(tally, recorded);
            });
        }
    }
}
