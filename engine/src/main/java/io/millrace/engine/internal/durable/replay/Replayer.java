package io.millrace.engine.internal.durable.replay;

import io.millrace.engine.JournalException;
import io.millrace.engine.Replay;
import io.millrace.engine.ReplayResult;
import io.millrace.engine.RuleChange;
import io.millrace.engine.internal.context.KeyStateCopy;
import io.millrace.engine.internal.context.StageState;
import io.millrace.engine.internal.context.StepObserver;
import io.millrace.engine.internal.durable.format.JournalErrors;
import io.millrace.engine.internal.durable.format.PipelineVersion;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.durable.restore.MaskedJournal;
import io.millrace.engine.internal.durable.restore.Playback;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.lifecycle.JobRemedies;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.engine.internal.trace.Tracer;
import io.millrace.engine.tooling.JournalReader.Bound;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.journal.internal.JournalFolder;
import io.millrace.journal.internal.LogSnapshot;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.operators.internal.spec.ChangeTableSpec;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.Suggestions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.agrona.collections.MutableLong;
import org.jspecify.annotations.Nullable;

/** A {@link Replay}'s content, and its work. A speed of 0 is no pacing. */
public record Replayer(
        Path path,
        Bound from,
        Bound until,
        boolean byEventTime,
        double speed,
        Replay.Progress progress,
        Map<String, Playback.Table> tables) {
    /** How far one run of a diff gets ahead of the other. */
    private static final int LOCKSTEP_ENTRIES = 4096;

    private record Result(
            long firstSequence,
            long lastSequence,
            long rows,
            long uncheckedRows,
            Optional<String> difference,
            List<RuleChange> ruleChanges)
            implements ReplayResult {
        Result(long firstSequence, long lastSequence, long rows, long uncheckedRows, Optional<String> difference) {
            this(firstSequence, lastSequence, rows, uncheckedRows, difference, List.of());
        }
    }

    private record Opened(VersionHistory history, LogSnapshot log, SequenceRange range, ReplayPacer pace) {}

    public ReplayResult run(List<Plan> recorded, boolean verifies, Replay.Listener listener) {
        if (!tables.isEmpty()) {
            throw new IllegalStateException(
                    "the recorded pipeline gets the recorded tables: leave table out, or use backTest or diff");
        }
        return JournalErrors.wording(() -> {
            Opened journal = open(true);
            MutableLong rows = new MutableLong();
            try (RecordedReplay replay = new RecordedReplay(
                    journal.history, journal.log, journal.range, recorded, verifies, counting(rows, listener))) {
                replay.advanceTo(journal.range.last(), journal.pace);
                return new Result(
                        journal.range.first(),
                        journal.range.last(),
                        rows.get(),
                        replay.uncheckedRows(),
                        Optional.empty());
            } catch (ReplayVerifier.Divergence divergence) {
                return new Result(
                        journal.range.first(),
                        journal.range.last(),
                        rows.get(),
                        0,
                        Optional.ofNullable(divergence.getMessage()));
            }
        });
    }

    public ReplayResult backTest(Plan other, Replay.Listener listener) {
        return JournalErrors.wording(() -> {
            Opened journal = open(false);
            MutableLong rows = new MutableLong();
            try (Playback playback = trial(journal, other, null, counting(rows, listener))) {
                playback.advanceTo(journal.range.last(), journal.pace);
                warnOfBadRows(playback);
            }
            return new Result(journal.range.first(), journal.range.last(), rows.get(), 0, Optional.empty());
        });
    }

    public ReplayResult diff(Plan other, List<Plan> recorded, Replay.Listener gained, Replay.Listener lost) {
        return JournalErrors.wording(() -> {
            Opened journal = open(true);
            OutputDiff diff = new OutputDiff(gained, lost);
            try (RecordedReplay replay = new RecordedReplay(
                    journal.history, journal.log, journal.range, recorded, false, diff.side(false))) {
                RuleDiff rules = new RuleDiff(other, replay.plans());
                replay.onHits(rules.side(false));
                try (Playback playback = trial(journal, other, rules.side(true), diff.side(true))) {
                    for (long reached = journal.range.first() - 1; reached < journal.range.last(); ) {
                        reached = Math.min(reached + LOCKSTEP_ENTRIES, journal.range.last());
                        replay.advanceTo(reached, (sequence, timeNs) -> {});
                        playback.advanceTo(reached, journal.pace);
                    }
                    warnOfBadRows(playback);
                }
                return new Result(
                        journal.range.first(),
                        journal.range.last(),
                        diff.finish(),
                        0,
                        Optional.empty(),
                        rules.finish());
            }
        });
    }

    /** Shows the state after the range's last entry, and returns that sequence. */
    public long state(
            List<Plan> recorded, Predicate<Map<String, @Nullable Object>> keys, Replay.StateListener listener) {
        return JournalErrors.wording(() -> {
            Opened journal = open(false);
            long last = journal.range.last();
            try (RecordedReplay replay = new RecordedReplay(
                    journal.history,
                    journal.log,
                    new SequenceRange(Math.max(1, last), last),
                    recorded,
                    false,
                    (sink, row, delivery) -> {})) {
                replay.advanceTo(last, journal.pace);
                replay.playback()
                        .ifPresent(playback -> playback.jobContext
                                .stageStates()
                                .get(0)
                                .steps
                                .forEach(step -> show(step, keys, listener)));
            }
            return last;
        });
    }

    private static void show(
            StageState.StepState step, Predicate<Map<String, @Nullable Object>> wanted, Replay.StateListener listener) {
        if (!(step.node().work() instanceof StepWork.Keyed work && work.spec().showsState())) {
            return;
        }
        KeySelector keying = work.spec().keyings().get(0);
        String name = step.node().name();
        step.operator().keys().forEach(keyRow -> {
            Map<String, @Nullable Object> key = new LinkedHashMap<>();
            keying.columns()
                    .forEach(column -> key.put(
                            work.spec() instanceof ChangeTableSpec
                                    ? "key"
                                    : step.node().stateLabels().of(column.name()),
                            keyRow.value(keying.schema().field(column.name()))));
            if (wanted.test(key)) {
                listener.accept(name, key, KeyStateCopy.of(name, step.node().stateLabels(), step.operator(), keyRow));
            }
        });
    }

    private Opened open(boolean needsState) throws IOException {
        JournalFolder folder = JournalFolder.open(path);
        // The log first: a version that is recorded meanwhile then has no entry in it.
        LogSnapshot log = LogSnapshot.of(folder);
        VersionHistory history = VersionHistory.read(folder);
        SequenceRange range = SequenceRange.of(history, log, from, until, byEventTime);
        if (needsState && log.firstSequence() > 1 && range.first() == log.firstSequence()) {
            range = new SequenceRange(RecordedReplay.firstReplayable(history, log), range.last());
            JournalErrors.warn(path + " no longer has its first entries, so the replay starts at sequence "
                    + range.first() + ", after the oldest checkpoint");
        }
        return new Opened(history, log, range, new ReplayPacer(range, speed, progress, JobClock.system()));
    }

    /** Another pipeline has no checkpoint, and so starts with what is kept. */
    private Playback trial(Opened journal, Plan other, RuleDiff.@Nullable Side hits, Replay.Listener listener)
            throws IOException {
        if (other.inputs().stream()
                .anyMatch(input ->
                        tables.containsKey(input.name()) && input.schema().hasMaskedFields())) {
            other.requireMaskKey();
        }
        MaskedJournal.requireKeyFits(journal.history, other);
        List<PipelineDescription> recorded = journal.history.versions().stream()
                .map(PipelineVersion::pipeline)
                .toList();
        List<String> names = recorded.stream()
                .flatMap(each -> each.inputs().stream())
                .map(PipelineDescription.Input::name)
                .distinct()
                .toList();
        List<String> own = other.inputs().stream().map(InputNode::name).toList();
        for (String table : tables.keySet()) {
            if (!own.contains(table)) {
                throw JournalErrors.refusal("the pipeline to back-test has no input '" + table + "'. "
                        + Suggestions.hint(table, own, "inputs"));
            }
        }
        List<String> fed =
                own.stream().filter(name -> !tables.containsKey(name)).toList();
        if (fed.isEmpty()) {
            throw JournalErrors.refusal(
                    "every input is given as a table, so none would get the journal's rows: leave the stream out of the tables");
        }
        for (String input : fed) {
            if (!names.contains(input) && (names.size() > 1 || fed.size() > 1)) {
                throw JournalErrors.refusal(
                        "the journal has no input '" + input + "'. " + Suggestions.hint(input, names, "inputs"),
                        JobRemedies.TRIAL_TABLE.advise("if it is a new table, give its rows with"));
            }
        }
        if (journal.log.firstSequence() > 1) {
            JournalErrors.warn(journal.log.folder().path() + " keeps entries only from sequence "
                    + journal.log.firstSequence() + " on, so the back-test starts there with no state");
        }
        int maxRowBytes = recorded.stream()
                .mapToInt(PipelineDescription::maxRowBytes)
                .max()
                .orElse(FlatRow.DEFAULT_MAX_BYTES);
        Tracer tracer = hits == null ? null : hits.tracer();
        Playback playback = new Playback(
                Playback.planOf(other, maxRowBytes),
                journal.history,
                journal.log,
                new Playback.Start(null, Set.of(), names.size() == 1),
                tracer == null ? StepObserver.NONE : tracer,
                listener);
        try {
            playback.requireReplies(journal.range.last());
        } catch (JournalException e) {
            try (playback) {
                throw e;
            }
        }
        if (tracer != null) {
            tracer.follow(playback.runner);
        }
        if (hits != null) {
            playback.onHits(hits);
        }
        playback.replace(tables);
        playback.showFrom(journal.range.first());
        return playback;
    }

    private static void warnOfBadRows(Playback playback) {
        long late = playback.lateRows();
        if (playback.badRows() + late > 0) {
            JournalErrors.warn("the back-test passed over " + playback.badRows() + " bad and " + late + " late rows");
        }
    }

    private static Replay.Listener counting(MutableLong rows, Replay.Listener listener) {
        return (sink, row, delivery) -> {
            rows.increment();
            listener.accept(sink, row, delivery);
        };
    }
}
