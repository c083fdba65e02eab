package io.millrace.bench.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.bench.everyday.Case;
import io.millrace.bench.everyday.Comparison;
import io.millrace.bench.measure.AlternatingLaps;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("slow")
class EverydayTest {
    private static final int ROWS_PER_LAP = 20_000;

    static List<Case> cases() {
        return Case.ALL;
    }

    /** Two more laps than fill the state, since the second is the first to meet state that is left over. */
    @ParameterizedTest
    @MethodSource("cases")
    void allSidesGiveTheSameResults(Case each) throws Exception {
        Comparison duel = new Comparison(each, Comparison.Start.USUAL, ROWS_PER_LAP);
        int laps = 2 + each.kind().lapsToFill();
        duel.own().run(laps);
        duel.plain().run(laps);
        if (duel.hand().isPresent()) {
            duel.hand().get().run(laps);
        }
        assertThat(duel.finish()).isNotZero();
    }

    @ParameterizedTest
    @CsvSource({"1, 2, 2", "2, 1, 2", "2, 2, 1"})
    void aSideThatSkipsWorkFailsTheRun(int ownLaps, int plainLaps, int handLaps) throws Exception {
        Comparison duel = new Comparison(Case.named("lag/sql"), new Comparison.Start(true, false), ROWS_PER_LAP);
        duel.own().run(ownLaps);
        duel.plain().run(plainLaps);
        duel.hand().orElseThrow().run(handLaps);
        assertThatThrownBy(duel::finish).hasMessageStartingWith("lag/sql has the checksum");
    }

    @Test
    void argumentsPickCasesAndHowTheyRun() {
        assertThat(Everyday.parse(List.of("--headline", "(lag|totals).*sql", "3", "--warm-up", "--rounds=2")))
                .isEqualTo(new Everyday(
                        List.of(Case.named("lag/sql"), Case.named("totals/sql")),
                        new Comparison.Start(false, true),
                        3,
                        2,
                        false));
        assertThatThrownBy(() -> Everyday.parse(List.of("candels"))).hasMessageContaining("candles/sql");
        assertThatThrownBy(() -> Everyday.parse(List.of("--warm"))).hasMessageContaining("can't use --warm");
        assertThatThrownBy(() -> Everyday.parse(List.of("--report", "lag"))).hasMessageContaining("every case");
    }

    @Test
    void thePageMarksAMissedTarget() {
        Figures figures = new Figures();
        figures.add("inline", "lag/sql", AlternatingLaps.RATIO, 1, 1.6);
        figures.add("inline", "candles/sql", AlternatingLaps.RATIO, 1, 1.6);
        figures.add("inline, any thread", "lag/java", AlternatingLaps.RATIO, 1, 3);
        figures.add("inline", "lag/sql", AlternatingLaps.HAND_RATIO, 1, 1.3);
        figures.add("inline", "candles/sql", AlternatingLaps.HAND_RATIO, 1, 1.3);
        assertThat(Everyday.page(figures).lines())
                .contains(
                        "| lag/sql | 3,000 tickers |  |  | 1.6 | 1.5 **missed** |  | 1.3 **missed** |  |  |",
                        "| candles/sql | 3,000 tickers |  |  | 1.6 | 2 |  | 1.3 |  |  |",
                        "| lag/java | 3,000 tickers |  |  | 3 |  |  |  |  |  |");
    }
}
