package io.millrace.engine;

import io.millrace.engine.internal.durable.replay.Replayer;
import io.millrace.engine.internal.durable.restore.Playback;
import io.millrace.engine.internal.job.Journals;
import io.millrace.engine.internal.job.TrialTable;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.tooling.JournalReader.Bound;
import io.millrace.row.Row;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Runs pipelines over a journal, on the calling thread. It only reads the folder, even while its job runs, up to the last entry
 * that is there when a run begins. It reads no source but a {@link #table}'s, makes no asynchronous call, and calls none of a pipeline's own sinks; a bad
 * row never fails it. It needs the {@code millrace-journal} artifact and no JVM flag. Immutable.
 *
 * <p>A journal that has outlived a deploy holds several versions. {@code recorded} gives the pipeline of each one in the range, in
 * any order. Each run throws {@link JournalException} for damage, or for a pipeline that doesn't fit.
 */
public final class Replay {
    private final Replayer replayer;

    private Replay(Replayer replayer) {
        this.replayer = replayer;
    }

    /** Takes the rows that reach a pipeline's sinks and its reply, without late rows and dead letters. */
    @FunctionalInterface
    public interface Listener {
        /** Takes a row of the named sink. The row and its delivery are valid until the call returns. */
        void accept(String sink, Row row, Delivery delivery) throws Exception;
    }

    /** Receives the keyed state of steps, key by key. */
    @FunctionalInterface
    public interface StateListener {
        /** Takes what the named step holds for a key, which is given by its fields. */
        void accept(String step, Map<String, @Nullable Object> key, KeyState state);
    }

    /** Hears how far a run has got. */
    @FunctionalInterface
    public interface Progress {
        /** Called now and then, and before each wait for the recorded pacing. */
        void at(long sequence, long lastSequence);
    }

    /** A replay of all that this journal keeps, at full speed. */
    public static Replay of(Path folder) {
        Journals.requireModule();
        return new Replay(new Replayer(
                Objects.requireNonNull(folder, "folder"),
                Bound.NONE,
                Bound.NONE,
                false,
                0,
                (sequence, last) -> {},
                Map.of()));
    }

    /** Gives only the outputs of this entry and later ones. The recorded pipeline starts from the nearest checkpoint before it. */
    public Replay from(long sequence) {
        return between(bound(sequence), replayer.until());
    }

    /** The same, from the first entry that was journaled at this time or later. */
    public Replay from(Instant time) {
        return between(new Bound(0, Objects.requireNonNull(time, "time")), replayer.until());
    }

    /** Stops after this entry. */
    public Replay until(long sequence) {
        return between(replayer.from(), bound(sequence));
    }

    /** Stops after the last entry that was journaled by this time. */
    public Replay until(Instant time) {
        return between(replayer.from(), new Bound(0, Objects.requireNonNull(time, "time")));
    }

    /** Makes times those of the rows: the range runs from the first row at its start or later, up to the first row past its end. */
    public Replay byEventTime() {
        return new Replay(new Replayer(
                replayer.path(),
                replayer.from(),
                replayer.until(),
                true,
                replayer.speed(),
                replayer.progress(),
                replayer.tables()));
    }

    /** Keeps the recorded pacing, this many times as fast. */
    public Replay speed(double factor) {
        if (!(factor > 0 && Double.isFinite(factor))) {
            throw new IllegalArgumentException("the speed is " + factor + ": give more than 0, such as 10");
        }
        return new Replay(new Replayer(
                replayer.path(),
                replayer.from(),
                replayer.until(),
                replayer.byEventTime(),
                factor,
                replayer.progress(),
                replayer.tables()));
    }

    /** Reports progress, on the running thread. */
    public Replay onProgress(Progress progress) {
        return new Replay(new Replayer(
                replayer.path(),
                replayer.from(),
                replayer.until(),
                replayer.byEventTime(),
                replayer.speed(),
                Objects.requireNonNull(progress, "progress"),
                replayer.tables()));
    }

    /**
     * Gives an input of a back-tested pipeline these rows, all before the journal's first entry, and none of those that were recorded for it. The
     * journal need not have that input. Fields meet by name. A run reads the source to its end and closes it, and throws
     * {@link JobFailedException} for a row that can't be read.
     */
    public Replay table(String input, Source rows) {
        return with(input, new TrialTable(Objects.requireNonNull(rows, "rows")));
    }

    /** The same, from the source that the back-tested pipeline gave {@link Pipeline#table}. */
    public Replay table(String input) {
        return with(input, new TrialTable(null));
    }

    /** Gives the recorded outputs again. */
    public ReplayResult run(Listener listener, Pipeline... recorded) {
        return replayer.run(plansOf(recorded), false, listener);
    }

    /** Holds the outputs to the digests that the live run stored, and stops at the first {@link ReplayResult#difference}. */
    public ReplayResult verify(Pipeline... recorded) {
        return replayer.run(plansOf(recorded), true, (sink, row, delivery) -> {});
    }

    /** Runs another pipeline on the recorded input, from the first entry that is kept. Inputs and their fields meet by name. */
    public ReplayResult backTest(Pipeline other, Listener listener) {
        return replayer.backTest(other.plan(JobOptions.inline()), listener);
    }

    /** Back-tests a pipeline, and gives only the rows that it gains and loses against the recorded ones, sink by sink. The result has each rule's hits. */
    public ReplayResult diff(Pipeline other, Listener gained, Listener lost, Pipeline... recorded) {
        return replayer.diff(other.plan(JobOptions.inline()), plansOf(recorded), gained, lost);
    }

    /**
     * Shows what each step that {@link Job#readState} can read held after the range's last entry, for the keys that pass a test. It
     * returns that entry's sequence.
     */
    public long state(Predicate<Map<String, @Nullable Object>> keys, StateListener listener, Pipeline... recorded) {
        return replayer.state(plansOf(recorded), keys, listener);
    }

    private static Bound bound(long sequence) {
        if (sequence < 1) {
            throw new IllegalArgumentException("the sequence is " + sequence + ": entries are numbered from 1");
        }
        return new Bound(sequence, null);
    }

    private static List<Plan> plansOf(Pipeline[] pipelines) {
        return Arrays.stream(pipelines)
                .map(pipeline -> pipeline.plan(JobOptions.inline()))
                .toList();
    }

    private Replay with(String input, TrialTable table) {
        Map<String, Playback.Table> tables = new HashMap<>(replayer.tables());
        tables.put(Objects.requireNonNull(input, "input"), table);
        return new Replay(new Replayer(
                replayer.path(),
                replayer.from(),
                replayer.until(),
                replayer.byEventTime(),
                replayer.speed(),
                replayer.progress(),
                Map.copyOf(tables)));
    }

    private Replay between(Bound from, Bound until) {
        return new Replay(new Replayer(
                replayer.path(),
                from,
                until,
                replayer.byEventTime(),
                replayer.speed(),
                replayer.progress(),
                replayer.tables()));
    }
}
