package io.millrace.engine.internal.flow;

import io.millrace.engine.InputMetrics;
import java.util.concurrent.atomic.LongAdder;

/** The live counts of one input. Producers raise {@code shed}; the sequencer raises the others. */
public record InputCounters(String name, Counter sequenced, Counter bad, Counter late, LongAdder shed) {
    InputCounters(String name) {
        this(name, new Counter(), new Counter(), new Counter(), new LongAdder());
    }

    public InputMetrics snapshot() {
        long shedNow = shed.sum();

        long badNow = bad.get();
        long lateNow = late.get();
        long sequencedNow = sequenced.get(); // Read last, since it is raised first.
        return new Snapshot(name, sequencedNow + shedNow, sequencedNow - badNow - lateNow, badNow, lateNow, shedNow);
    }

    private record Snapshot(String name, long read, long processed, long bad, long late, long shed)
            implements InputMetrics {
        @Override
        public String toString() {
            return name + ": " + read + " read, " + processed + " processed, " + bad + " bad, " + late + " late, "
                    + shed + " shed";
        }
    }
}
