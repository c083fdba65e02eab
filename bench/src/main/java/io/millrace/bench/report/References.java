package io.millrace.bench.report;

import io.millrace.bench.measure.CheckedRun;
import io.millrace.bench.workload.Checksum;
import io.millrace.bench.workload.Workload;
import io.millrace.bench.workload.Workloads;
import java.util.HashMap;
import java.util.Map;

/** Each workload's right checksums and size, worked out when first wanted. */
final class References {
    private final Map<String, Reference> byWorkload = new HashMap<>();

    record Reference(Checksum checksum, int eventsPerStride) {}

    Reference of(String workload) {
        return byWorkload.computeIfAbsent(workload, name -> {
            Workload events = Workloads.named(name);
            return new Reference(Checksum.of(events), CheckedRun.eventsPerStride(events));
        });
    }
}
