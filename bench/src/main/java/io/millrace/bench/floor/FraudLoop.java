package io.millrace.bench.floor;

import io.millrace.bench.everyday.CardHistories;
import io.millrace.bench.workload.Fraud;
import java.nio.file.Path;

/** The fraud rule in plain Java, with a bare Chronicle append of each payment. One thread owns it. */
public final class FraudLoop implements AutoCloseable {
    private final CardHistories histories = new CardHistories();
    private final BareQueue queue;

    public FraudLoop(Path folder) {
        queue = new BareQueue(folder);
    }

    /** Returns the digest of the answer. */
    public long check(long timeNs, String card, long cents) {
        queue.append(timeNs, card, cents);
        histories.add(timeNs, card, null, cents);
        return Fraud.digest(histories.count(), histories.spent(), histories.largest());
    }

    @Override
    public void close() {
        queue.close();
    }
}
