package io.millrace.engine;

import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Aggregates.sum;
import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.context.RowTarget;
import io.millrace.engine.internal.context.StageOutputs;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.input.RowPath;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.runner.StageRunner;
import io.millrace.engine.internal.sequence.Sequencer;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.row.internal.FlatRow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** A warmed-up job turns to its specialized code when rows come fast. The test picks the rows at which it does, so as not to be timed. */
class SpecializingTest {
    private final Pipeline pipeline = Pipeline.named("test");
    private final Collected running = new Collected();
    private final Collected windows = new Collected();

    @Test
    void aWarmJobGivesTheSameRowsWhicheverPathTakesEach() {
        KeyedStream keys = pipeline.input("in", Events.SCHEMA, Events.TIME)
                .filter(row -> row.get(Events.VALUE) > 0)
                .keyBy("key");
        keys.aggregate(sum("value")).to(running);
        keys.window(tumbling(ofSeconds(10))).aggregate(count()).to(windows);
        Plan plan = pipeline.plan(JobOptions.inline());
        plan.nodes().forEach(node -> node.compiler().noteWarmUp());
        JobContext jobContext = JobContext.of(plan, JobContext.Purpose.LIVE, new JobClock(() -> 0));
        List<String> totals = new ArrayList<>();
        Map<String, Integer> totalByKey = new HashMap<>();
        Map<Integer, Map<String, Integer>> countsByStart = new TreeMap<>();

        try (StageRunner runner = new StageRunner(jobContext, new Host())) {
            Sequencer sequencer = new Sequencer(runner);
            sequencer.begin();
            RowPath shared = runner.inputs().get(0).path();
            RowPath specialized = jobContext.specialized(shared, RowPath.class);
            assertThat(specialized).isNotSameAs(shared);
            FlatRow row = FlatRow.allocate(Events.SCHEMA, FlatRow.DEFAULT_MAX_BYTES);
            Random random = new Random(1);
            for (int i = 0; i < 3000; i++) {
                String key = "k".repeat(random.nextInt(20)) + random.nextInt(10);
                int second = i / 40;
                int value = random.nextInt(5);
                Events.fill(row.clear(), key + "@" + second + "=" + value);
                (i < 500 || (i < 2500 && random.nextBoolean()) ? shared : specialized).onRow(row);
                if (value > 0) {
                    totals.add(key + " " + totalByKey.merge(key, value, Integer::sum));
                    countsByStart
                            .computeIfAbsent(second / 10 * 10, unused -> new LinkedHashMap<>())
                            .merge(key, 1, Integer::sum);
                }
            }
            sequencer.stop();
        } finally {
            jobContext.discard();
        }

        List<String> counts = new ArrayList<>();
        countsByStart.forEach((start, byKey) ->
                byKey.forEach((key, rows) -> counts.add(key + " " + start + " " + (start + 10) + " " + rows)));
        assertThat(running.lines()).isEqualTo(totals);
        assertThat(windows.lines()).isEqualTo(counts);
    }

    private static final class Host implements StageOutputs {
        @Override
        public RowTarget targetOf(SinkNode node) {
            return (row, timeNs, sequence, revision, stampNs) -> ((Collected) node.sink()).accept(row);
        }
    }
}
