package io.millrace.state.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import org.junit.jupiter.api.Test;

class GarbageTest extends StoreFixture {
    @Test
    void churnClearingAndRefillingAllocateNothingOnTheHeap() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long[] allocatedBytes = new long[3];
        for (int round = 0; round < allocatedBytes.length; round++) {
            // The same work each time, so that the last round sets no new peak.
            MixedOperations workload = new MixedOperations(store, 1, 30_000);
            workload.run(10_000);
            workload.empty();
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int fill = 0; fill < 2; fill++) {
                workload.run(70_000);
                workload.empty();
            }
            allocatedBytes[round] = threads.getCurrentThreadAllocatedBytes() - before;
        }
        assertThat(allocatedBytes[0]).as("the first round makes pages").isPositive();
        assertThat(allocatedBytes[2]).isZero();
    }
}
