package io.millrace.bench.peers.flink;

import io.millrace.bench.workload.Auctions;
import io.millrace.bench.workload.Nexmark;
import io.millrace.bench.workload.Workload;

/** Makes records of Nexmark's bids. */
abstract class Bids<T> implements RecordFactory<T> {
    final Auctions.Bid[] bids;

    Bids(Workload workload) {
        bids = ((Nexmark) workload).events().bids;
    }

    @Override
    public final long timeMs(long lap, int index) {
        return bids[index].timeMs() + lap * Auctions.LAP_MS;
    }
}
