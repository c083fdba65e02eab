package io.millrace.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.internal.context.CheckpointBarrier;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.context.StageOutputs;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.internal.runner.ReplaceableOutputs;
import io.millrace.engine.internal.runner.SavedState;
import io.millrace.engine.internal.runner.StageRunner;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.operators.Aggregates;
import io.millrace.row.internal.FlatRow;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The runner by itself, with no job, thread or journal around it. */
class StageRunnerTest {
    private static final List<String> EVENTS = List.of("a@1=1", "b@2=2", "a@3=4", "b@4=8", "a@5=16");

    private final List<JobContext> jobs = new ArrayList<>();

    @AfterEach
    void freeState() {
        jobs.forEach(JobContext::discard);
    }

    @Test
    void aRestoredRunnerCatchesUpInSilenceAndThenGivesWhatTheFirstDid() throws IOException {
        List<String> first = new ArrayList<>();
        List<String> second = new ArrayList<>();
        ReplaceableOutputs outputs = new ReplaceableOutputs();
        try (StageRunner old = runnerTo(into(first));
                StageRunner next = runnerTo(outputs)) {
            play(old, 1, 2);
            try (CheckpointBarrier snapshot = old.snapshot()) {
                play(old, 3, 5);
                next.restore(copyOf(snapshot, 2), false);
            }
            play(next, 3, 3);
            outputs.replaceWith(into(second));
            play(next, 4, 5);
        }

        assertThat(first).containsExactly("1: a 1", "2: b 2", "3: a 5", "4: b 10", "5: a 21");
        assertThat(second).containsExactly("4: b 10", "5: a 21");
    }

    @Test
    void aSkippedEntryIsABadRowAndKeepsItsSequence() {
        List<String> results = new ArrayList<>();
        try (StageRunner runner = runnerTo(into(results))) {
            runner.skip(new long[] {2, 3});
            play(runner, 1, 5);

            assertThat(results).containsExactly("1: a 1", "4: b 8", "5: a 17");
            assertThat(runner.inputs().get(0).counters().bad().get()).isEqualTo(2);
        }
    }

    private StageRunner runnerTo(StageOutputs outputs) {
        Pipeline pipeline = Pipeline.named("test");
        pipeline.input("in", Events.SCHEMA, Events.TIME)
                .keyBy("key")
                .aggregate(Aggregates.sum("value").as("total"))
                .named("totals")
                .to(row -> {});
        JobContext job =
                JobContext.of(pipeline.plan(JobOptions.inline()), JobContext.Purpose.REPLAY, new JobClock(() -> 0));
        jobs.add(job);
        return new StageRunner(job, outputs);
    }

    private static StageOutputs into(List<String> results) {
        return sink -> (row, timeNs, sequence, revision, stampNs) -> results.add(
                sequence + ": " + row.toMap().get("key") + " " + row.toMap().get("total"));
    }

    private static void play(StageRunner runner, int first, int last) {
        FlatRow row = FlatRow.allocate(Events.SCHEMA, FlatRow.DEFAULT_MAX_BYTES);
        for (int sequence = first; sequence <= last; sequence++) {
            Events.fill(row.clear(), EVENTS.get(sequence - 1));
            runner.play(sequence, EntryKind.ROW, 0, EntryKind.NO_POSITION, row);
        }
    }

    /** Stores the one step's snapshot on the heap. */
    private static SavedState copyOf(CheckpointBarrier snapshot, long sequence) throws IOException {
        CheckpointBarrier.Frozen frozen = snapshot.stores().iterator().next();
        ByteArrayOutputStream pages = new ByteArrayOutputStream();
        frozen.pages().writeTo(Channels.newChannel(pages));
        return new SavedState(
                "the heap",
                sequence,
                snapshot.fields(),
                snapshot.counts(),
                Map.of(
                        "totals",
                        new SavedState.Step(
                                frozen.step().layout(), frozen.step().stored(), List.of(frozen.fields()))),
                Map.of("in", Events.SCHEMA),
                (step, partition) -> Channels.newChannel(new ByteArrayInputStream(pages.toByteArray())));
    }
}
