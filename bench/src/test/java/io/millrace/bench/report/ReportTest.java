package io.millrace.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.bench.floor.Floors;
import io.millrace.bench.measure.AlternatingLaps;
import io.millrace.bench.measure.DisorderCost;
import io.millrace.bench.measure.FraudBesideFloor;
import io.millrace.bench.own.Language;
import io.millrace.bench.own.MillraceRoster;
import io.millrace.bench.own.RunMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
    private static final String JAVA = MillraceRoster.name(Language.JAVA, RunMode.INLINE);

    private final Figures figures = new Figures();

    @Test
    void aRatioIsTheMedianOfThoseWithinEachRound() {
        add("w1", "Esper", ThroughputRounds.NS, 100, 300, 400);
        add("w1", JAVA, ThroughputRounds.NS, 10, 100, 20);
        // 10, 3 and 20, where the two medians would give 15.
        assertThat(figures.ratio("w1", "Esper", JAVA, ThroughputRounds.NS)).isEqualTo(10);
    }

    @Test
    void aLeadIsOverTheFastestPeerAndNoFloor() {
        add("w1", "Esper", ThroughputRounds.NS, 100);
        add("w1", "Fluxtion", ThroughputRounds.NS, 24);
        add("w1", Floors.LOOP, ThroughputRounds.NS, 5);
        add("w1", JAVA, ThroughputRounds.NS, 10);
        Targets.Target lead = new Targets(figures)
                .all().stream()
                        .filter(target -> target.what().startsWith("W1 inline in Java: throughput"))
                        .findFirst()
                        .orElseThrow();
        assertThat(lead.figure()).isEqualTo(2.4);
        assertThat(lead.isMet()).isFalse();
    }

    @Test
    void theSummaryHasTheWorstOfEachKind() {
        String sql = MillraceRoster.name(Language.SQL, RunMode.INLINE);
        add("w1", JAVA, ThroughputRounds.VS_FLOOR, 1.5);
        add("w1", sql, ThroughputRounds.VS_FLOOR, 1.625);
        add("w1", JAVA, ThroughputRounds.BYTES, 0.00002);
        add("w1", sql, ThroughputRounds.BYTES, 0.00001);
        String topic = LatencyRounds.topic(100_000);
        add(topic, Floors.RING, LatencyRounds.TURN_P50, 0.2);
        add(topic, Targets.STAGED, LatencyRounds.TURN_P50, 0.25);
        add(topic, Floors.RING_AND_APPEND, LatencyRounds.TURN_P50, 0.5);
        add(topic, Targets.STAGED_JOURNALED, LatencyRounds.TURN_P50, 1);
        Figures everyday = new Figures();
        everyday.add("inline", "candles/sql", AlternatingLaps.RATIO, 1, 2.2);
        everyday.add("inline", "candles/sql", AlternatingLaps.OWN_BYTES, 1, 0);
        everyday.add("inline", "windows/java", AlternatingLaps.RATIO, 1, 1.2);
        everyday.add("inline", "windows/java", AlternatingLaps.OWN_BYTES, 1, 0.00003);
        assertThat(Quick.summary(figures, everyday))
                .isEqualTo(
                        "{\"w1_vs_floor\":1.63,\"staged_p50_vs_ring\":1.25,\"journaled_p50_vs_floor\":2,\"bytes_per_event\":0.00003,\"everyday_vs_target\":1.5}");
    }

    @Test
    void latenciesBesideAStarvedRingAreNotMeasured() {
        add(LatencyRounds.topic(100_000), Floors.RING, LatencyRounds.TURN_P50, 1600);
        add(LatencyRounds.topic(100_000), Targets.STAGED, LatencyRounds.TURN_P50, 1700);
        add(LatencyRounds.topic(1_000_000), Floors.RING, LatencyRounds.TURN_P50, 0.25);
        add(LatencyRounds.topic(1_000_000), Targets.STAGED, LatencyRounds.TURN_P50, 0.5);
        assertThat(new Targets(figures).all())
                .filteredOn(target -> target.what().contains("staged: p50"))
                .map(Targets.Target::figure)
                .containsExactly(Double.NaN, 2.0);
    }

    @Test
    void theReportComesFromTheRawResultsAlone(@TempDir Path folder) throws IOException {
        figures.notes.put("Machine", "2 cores");
        add("w1", JAVA, ThroughputRounds.VS_FLOOR, 2.9, 2.7, 3.25);
        figures.write(Report.rawFile(folder, 17));
        Report.write(folder);
        assertThat(Files.readAllLines(folder.resolve("README.md")))
                .contains(
                        "| Throughput | 0 of 11. Furthest off: W1 inline in Java: time, in hand-written loops, at 2.9 for a target of 2.5 |",
                        "| Latency | 0 of 6 |",
                        "| Machine | 2 cores |",
                        "| W1 inline in Java: time, in hand-written loops | at most 2.5 | 2.9 **missed** |",
                        "| W1 inline in SQL: time, in hand-written loops | at most 2.5 | not measured |",
                        "| Millrace Java inline | 2.9 (2.7 to 3.25) |");
    }

    @Test
    void theFloorsAndPlainJavaDecideTheirTargets() {
        add("inline", "sliding/sql", AlternatingLaps.RATIO, 1.4);
        add(DisorderRounds.TOPIC, "as-of", DisorderCost.RATIO, 16);
        add("w1", Targets.STAGED, ThroughputRounds.NS, 32);
        add("w1", Floors.RING_AND_LOOP, ThroughputRounds.NS, 20);
        add(Full.FRAUD_BESIDE_FLOOR, "Java", FraudBesideFloor.RATIO, 0.9);

        assertThat(Report.measuredTargets(figures).lines().skip(2))
                .containsExactly(
                        "| `sliding/sql`: time over plain Java's | at most 1.5 | 1.4 |",
                        "| As-of join, shuffled: times the CPU for ten times the rows | at most 15 | 16 **missed** |",
                        "| W1 staged, single claims: time over a bare Disruptor's doing W1 by hand | at most 1.5 | 1.6 **missed** |",
                        "| The fraud rule, inline and journaled: p50 over the plain loop's with a bare append | at most 1 | 0.9 |");
        assertThat(Report.tables(figures)).contains("| sliding/sql | 3,000 tickers |", "| as-of | 16 |");
    }

    private void add(String topic, String subject, String metric, double... byRound) {
        for (int round = 0; round < byRound.length; round++) {
            figures.add(topic, subject, metric, round + 1, byRound[round]);
        }
    }
}
