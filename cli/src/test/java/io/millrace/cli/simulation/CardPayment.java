package io.millrace.cli.simulation;

import java.time.Instant;

/** One row of the simulated feed. */
record CardPayment(long second, String card, long amount) {
    static final String HEADER = "ts,card,amount\n";

    String line() {
        return Instant.ofEpochSecond(second) + "," + card + "," + amount + "\n";
    }
}
