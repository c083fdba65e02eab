package io.millrace.examples;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class KeyedExamplesTest {
    @Test
    void eachVelocityRuleFiresOnThePaymentThatBreaksIt() {
        assertThat(Printed.by(CardVelocity::main))
                .containsExactly(
                        "card A at 60 s: 3 payments in a minute",
                        "card A at 1800 s: 3 countries in an hour",
                        "card B at 80000 s: over 5,000 in a day");
    }

    @Test
    void onlyTheLargePaymentAfterSmallOnesIsDeclined() {
        assertThat(Printed.by(CardTesting::main)).containsExactly("card A at 110 s: declined after 4 small payments");
    }

    @Test
    void oneSpikeMovesTheMeanAndNotThePercentile() {
        assertThat(Printed.by(MetricSummaries::main))
                .containsExactly(
                        "Summary[metric=order-ms, windowStart=1970-01-01T00:00:00Z, samples=60, mean=30.5, p95=57.0, worst=60.0]",
                        "Summary[metric=quote-ms, windowStart=1970-01-01T00:00:00Z, samples=60, mean=3.0, p95=2.0, worst=62.0]",
                        "Summary[metric=order-ms, windowStart=1970-01-01T00:01:00Z, samples=20, mean=70.5, p95=79.0, worst=80.0]",
                        "Summary[metric=quote-ms, windowStart=1970-01-01T00:01:00Z, samples=20, mean=2.0, p95=2.0, worst=2.0]");
    }

    @Test
    void onlyAFillInTimeCounts() {
        assertThat(Printed.by(UnfilledOrders::main)).containsExactly("order 2 has no fill", "order 3 has no fill");
    }
}
