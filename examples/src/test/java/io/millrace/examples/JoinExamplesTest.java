package io.millrace.examples;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class JoinExamplesTest {
    @Test
    void onlyAFullPaymentInTimeCounts() {
        assertThat(Printed.by(UnpaidOrders::main))
                .containsExactly("order 1 is paid", "order 2 is unpaid", "order 3 is unpaid");
    }

    @Test
    void eachTradeMeetsTheQuoteOfItsOwnTime() {
        assertThat(Printed.by(PrevailingQuote::main))
                .containsExactly(
                        "{\"symbol\":\"ACME\",\"above_mid\":0.0200}", "{\"symbol\":\"ACME\",\"above_mid\":-0.0100}");
    }
}
