package io.millrace.engine;

import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Aggregates.percentile;
import static io.millrace.operators.Aggregates.sum;
import static io.millrace.operators.Aggregates.topN;
import static io.millrace.operators.Windows.counting;
import static io.millrace.operators.Windows.global;
import static io.millrace.operators.Windows.session;
import static io.millrace.operators.Windows.sliding;
import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.internal.durable.format.PipelineCodec;
import io.millrace.engine.internal.fluent.GraphStream;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.operators.State;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.operators.internal.spec.DeduplicateSpec;
import io.millrace.row.Schema;
import java.time.ZoneId;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Freezes the texts by which journals know their steps. A change to any of them would turn stored state away. */
class SignatureTest {
    private static final Schema ROWS =
            Schema.builder().timestamp("ts").string("k").int64("v").build();
    private static final Schema ONE = Schema.builder().int64("n").build();

    private final Pipeline pipeline = Pipeline.named("p");
    private final RowStream rows = pipeline.input("in", ROWS, EventTime.of("ts"));
    private final KeyedStream keys = rows.keyBy("k");

    @Test
    void windows() {
        keep(keys.window(tumbling(ofHours(24)).offsetBy(ofMinutes(-90)).inZone(ZoneId.of("Asia/Tokyo")))
                .allowedLateness(ofMillis(200))
                .aggregate(count(), sum("v").as("total")));
        keep(rows.window(sliding(ofMinutes(5), ofSeconds(10))).aggregate(percentile("v", 0.95)));
        keep(pipeline.input("untimed", ROWS)
                .keyBy("k", "v")
                .window(session(ofSeconds(3)))
                .aggregate(count()));
        keep(keys.stateTtl(ofHours(1)).window(counting(7)).aggregate(topN("k", "v", 2)));
        keep(keys.window(global(schema -> row -> true)).aggregate(count()));
        assertThat(signatures())
                .containsExactly(
                        "tumbling 24h offset by -1h-30m in Asia/Tokyo by k, count(*), sum(v), late by up to 0.2s of [k STRING, v BIGINT]",
                        "sliding 5m every 10s, percentile(v, 0.95) of [v BIGINT]",
                        "session with a gap of 3s on processing time by k, v, count(*) of [k STRING, v BIGINT]",
                        "every 7 rows by k, state lives 1h, top_n(k by v, 2) of [k STRING, v BIGINT]",
                        "global, with a trigger by k, count(*) of [k STRING]");
    }

    @Test
    void keyedSteps() {
        keep(keys.stateTtl(ofSeconds(0)).aggregate(sum("v")));
        keep(keys.reduce(ONE, (previous, row, next) -> {}));
        keep(keys.lookBack().aggregate(count().over(ofMinutes(5)), sum("v").overRows(3)));
        keep(keys.deduplicate(ofSeconds(2)));
        keep(keys.process(
                ONE,
                (row, context, out) -> {},
                State.value("a", ONE),
                State.list("b", ONE),
                State.map("c", ONE, ROWS)));
        keep(rows.take(5));
        assertThat(signatures())
                .containsExactly(
                        "running result by k, state lives 0s, sum(v) of [k STRING, v BIGINT]",
                        "running result by k, reduce of [k STRING]",
                        "look-back by k, count(*) over 5m, sum(v) over 3 rows, late by up to 1m of [k STRING, v BIGINT]",
                        "deduplicate by k within 2s of [k STRING]",
                        "keyed function by k, keeping a, b, c of [k STRING], value a, list b, map by (n BIGINT) c",
                        "take 5");
    }

    @Test
    void joins() {
        keep(keys.lookupJoin(keys).keepLastValues().keepUnmatched().combine());
        keep(keys.asOfJoin(keys)
                .stateTtl(ofMinutes(1))
                .allowedLateness(ofSeconds(1))
                .combine());
        keep(rows.keyBy()
                .intervalJoin(rows.keyBy(), ofSeconds(-1), ofSeconds(2))
                .combine());
        assertThat(signatures())
                .containsExactly(
                        "left lookup join of last values on [k] = [k] of [k STRING]",
                        "as-of join, state lives 1m, on [k] = [k], late by up to 1s of [k STRING]",
                        "interval join from -1s to 2s of []");
    }

    @Test
    void otherSteps() {
        keep(GraphStream.of(rows)
                .shift(ofSeconds(1))
                .filter(row -> true)
                .union(rows)
                .mapAsync(ROWS, (row, out) -> null, 4, ofSeconds(9)));
        assertThat(describe(pipeline).steps())
                .map(step -> step.definition() + "|" + step.signature())
                .containsExactly("later by 1s|", "filter|", "union|", "up to 4 calls at once, each within 9s|calls");
    }

    @Test
    void aPlansWordingIsNoPartOfADescription() {
        assertThat(worded("one way")).isEqualTo(worded("another way"));
    }

    private static PipelineDescription worded(String detail) {
        Pipeline other = Pipeline.named("p");
        GraphStream in = GraphStream.of(other.input("in", ROWS, EventTime.of("ts")));
        StepWork work = new StepWork.Keyed(new DeduplicateSpec(new KeySelector(ROWS, List.of("k")), 1), 1);
        keep(new GraphStream(
                in.graph(),
                in.graph()
                        .addOperator(
                                "step",
                                List.of(in.node()),
                                () -> new OperatorNode.Step(ROWS, detail, Set.of(), null, work))));
        assertThat(other.explain(JobOptions.staged())).contains(detail);
        return describe(other);
    }

    private static void keep(RowStream stream) {
        stream.to(row -> {});
    }

    private static PipelineDescription describe(Pipeline pipeline) {
        return PipelineCodec.describe(pipeline.plan(JobOptions.staged()));
    }

    private List<String> signatures() {
        return describe(pipeline).steps().stream()
                .map(PipelineDescription.Step::signature)
                .toList();
    }
}
