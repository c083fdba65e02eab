package io.millrace.engine.internal.durable.replay;

import io.millrace.engine.JobFailedException;
import io.millrace.engine.Replay;
import io.millrace.engine.internal.durable.format.Checkpoint;
import io.millrace.engine.internal.durable.format.JournalErrors;
import io.millrace.engine.internal.durable.format.PipelineCodec;
import io.millrace.engine.internal.durable.format.PipelineVersion;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.durable.restore.Playback;
import io.millrace.engine.internal.durable.restore.RecordedDecisions;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.engine.internal.trace.Tracer;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.engine.tooling.StateBudget;
import io.millrace.journal.internal.LogSnapshot;
import io.millrace.operators.internal.WrongResultException;
import io.millrace.state.internal.StateLimitException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plays stretches of one journal under a {@link Tracer}, each span by its own pipeline. One thread owns it. */
final class TracedReplay {
    private final VersionHistory history;
    private final LogSnapshot log;
    private final List<VersionHistory.Span> spans;
    private final List<Plan> given;
    private final StateBudget budget;
    private final Replay.Progress progress;
    private final Map<Integer, Plan> plans = new HashMap<>();

    /**
     * Where a pass begins.
     *
     * @param first the first sequence that the recorded versions play
     * @param leadIn if not null, the version whose pipeline first plays all the entries before that, from no state
     */
    record Start(long first, VersionHistory.@Nullable Span leadIn) {}

    TracedReplay(
            VersionHistory history, LogSnapshot log, List<Plan> given, StateBudget budget, Replay.Progress progress) {
        this.history = history;
        this.log = log;
        this.spans = history.spans();
        this.given = given;
        this.budget = budget;
        this.progress = progress;
    }

    VersionHistory.Span spanOf(long sequence) {
        return spans.stream()
                .filter(span -> span.from() <= sequence && sequence <= span.to())
                .findFirst()
                .orElseThrow();
    }

    /** Picks the pipeline for the span that is asked about, and says whether it is just the recorded one. It throws if none fits. */
    boolean choosePlan(VersionHistory.Span span) {
        if (planOf(span).isPresent()) {
            return true;
        }
        // A pipeline that is known to be another version's would give a wrong explanation.
        boolean mayDiffer = spans.stream().allMatch(other -> planOf(other).isEmpty());
        plans.put(span.version().number(), RecordedReplay.planOf(span, log, given, mayDiffer, false));
        return false;
    }

    Optional<Plan> planOf(VersionHistory.Span span) {
        PipelineDescription recorded = span.version().pipeline();
        return Optional.ofNullable(plans.computeIfAbsent(
                span.version().number(),
                unused -> given.stream()
                        .map(plan -> Playback.planOf(plan, recorded.maxRowBytes()))
                        .filter(plan ->
                                PipelineCodec.describe(plan).fingerprint().equals(recorded.fingerprint()))
                        .findFirst()
                        .orElse(null)));
    }

    /** The first version before a sequence's whose state it has taken over, and whose pipeline is not given. */
    Optional<VersionHistory.Span> missingBefore(long sequence) {
        List<VersionHistory.Span> chain = chainTo(sequence);
        VersionHistory.Span oldest = chain.get(chain.size() - 1);
        return predecessorOf(oldest).filter(span -> span.to() >= log.firstSequence());
    }

    /** The places from which a sequence can be reached: the nearest checkpoint, and then ever longer ways. */
    List<Start> startsBefore(long sequence) throws IOException {
        List<VersionHistory.Span> chain = chainTo(sequence);
        NavigableSet<Long> firsts = new TreeSet<>(Comparator.reverseOrder());
        for (VersionHistory.Span span : chain) {
            Stream.concat(
                            Stream.of(log.firstSequence() == 1 ? span.from() : 0),
                            history.checkpointsOf(span).stream()
                                    .map(name -> Math.max(span.from(), name.sequence() + 1)))
                    .filter(first -> first >= log.firstSequence() && first <= Math.min(sequence, span.to()))
                    .forEach(firsts::add);
        }
        List<Long> all = firsts.isEmpty() ? List.of(sequence) : List.copyOf(firsts);
        List<Start> starts = new ArrayList<>();
        for (int i = 0; i < all.size(); i++) {
            if (Integer.bitCount(i + 1) == 1 || i == all.size() - 1) {
                starts.add(new Start(all.get(i), null));
            }
        }
        // What is left came before the oldest checkpoint, or was computed from the journal by a version that never ran
        // on it.
        long oldest = all.get(all.size() - 1);
        if (oldest > log.firstSequence()
                && (oldest > spanOf(oldest).from() || missingBefore(sequence).isEmpty())) {
            starts.add(new Start(oldest, spanOf(oldest)));
        }
        chain.stream()
                .filter(span -> span.version().lineage().isMigrated() && span.from() > oldest)
                .forEach(span -> starts.add(new Start(span.from(), span)));
        return starts;
    }

    /**
     * Plays up to a sequence, and on from there until {@code isOver} or the journal ends. Then it asks {@code ending} while the state is still there. It ends
     * early where the job failed at that sequence or later.
     */
    <T> T play(Start start, long last, Tracer tracer, BooleanSupplier isOver, Supplier<T> ending) throws IOException {
        try {
            return playSpans(start, last, tracer, isOver, ending);
        } catch (StateLimitException full) {
            throw JournalErrors.refusal("the replay has no room: " + full.getMessage());
        } catch (JobFailedException failure) {
            throw failure.getCause() instanceof StateLimitException full
                    ? JournalErrors.refusal("the replay has no room: " + full.getMessage())
                    : failure;
        }
    }

    private <T> T playSpans(Start start, long last, Tracer tracer, BooleanSupplier isOver, Supplier<T> ending)
            throws IOException {
        if (start.leadIn != null) {
            try (Playback playback = open(start.leadIn, null, RecordedDecisions.Use.STATE, tracer)) {
                playback.runner.entryContext().ignoreLimits();
                playback.advanceTo(start.first - 1, watcherUpTo(last));
            }
        }
        for (long first = start.first; ; first = spanOf(first).to() + 1) {
            VersionHistory.Span span = spanOf(first);
            long end = Math.min(span.to(), log.end().sequence());
            try (Checkpoint from = RecordedReplay.checkpointBefore(history, log, span, first);
                    Playback playback = open(span, from, RecordedDecisions.Use.OUTPUTS, tracer)) {
                if (playOn(playback, last, end, isOver) || end == log.end().sequence()) {
                    return ending.get();
                }
            }
        }
    }

    /** Says whether there is no more to play. */
    private boolean playOn(Playback playback, long last, long end, BooleanSupplier isOver) throws IOException {
        Playback.Watcher watcher = watcherUpTo(last);
        try {
            for (long reached = Math.min(last, end); reached <= end; reached++) {
                playback.advanceTo(reached, watcher);
                if (reached >= last && isOver.getAsBoolean()) {
                    return true;
                }
            }
            return false;
        } catch (JobFailedException failure) {
            if (playback.runner.entryContext().sequence() < last
                    || !(failure.getCause() instanceof WrongResultException)) {
                throw failure;
            }
            return true;
        }
    }

    private Playback open(VersionHistory.Span span, @Nullable Checkpoint from, RecordedDecisions.Use use, Tracer tracer)
            throws IOException {
        Plan plan = planOf(span).orElseGet(() -> RecordedReplay.planOf(span, log, given, false, false));
        tracer.beginVersion(span.version().number());
        Playback playback = new Playback(
                plan.inline(plan.settings().withStateBudget(budget)),
                history,
                log,
                new Playback.Start(from, span.droppedFrom(from), false),
                tracer,
                (sink, row, delivery) -> {});
        playback.obey(span.version(), use);
        playback.runner.entryContext().repeatRecordedRun();
        tracer.follow(playback.runner);
        return playback;
    }

    private Playback.Watcher watcherUpTo(long last) {
        return new ReplayPacer(new SequenceRange(1, last), 0, progress, JobClock.system());
    }

    /** A sequence's span, and those before it whose state lives on in it and whose pipelines are given. */
    private List<VersionHistory.Span> chainTo(long sequence) {
        return Stream.iterate(
                        Optional.of(spanOf(sequence)),
                        Optional::isPresent,
                        span -> span.flatMap(this::predecessorOf)
                                .filter(earlier -> planOf(earlier).isPresent()))
                .map(Optional::orElseThrow)
                .toList();
    }

    /** Empty for a version that has computed its state itself. */
    private Optional<VersionHistory.Span> predecessorOf(VersionHistory.Span span) {
        PipelineVersion version = span.version();
        boolean isRebuilt = version.base() == null
                || history.hasVoidBase(span)
                || (version.base().version() == version.number()
                        && !version.lineage().isMigrated());
        return isRebuilt
                ? Optional.empty()
                : spans.stream()
                        .filter(earlier -> earlier.to() == span.from() - 1)
                        .findFirst();
    }
}
