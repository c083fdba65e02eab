package io.millrace.server.internal.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.server.internal.api.JobEdge;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BottleneckTest {
    @Test
    void onlyTheLastFullRingOnAWayIsTheBottleneck() {
        assertThat(bottlenecks("in>f 16", "f>quick 0", "f>slow 15")).containsExactly("slow");
        assertThat(bottlenecks("in>f 16", "f>quick 0", "f>slow 8")).containsExactly("f");
        assertThat(bottlenecks("in>f 3", "f>quick 0")).isEmpty();
    }

    /** Each edge has a ring of 16 slots, and the depth that is given. */
    private static List<String> bottlenecks(String... written) {
        List<JobEdge.Builder> edges = Stream.of(written)
                .map(edge -> edge.split("[> ]"))
                .map(parts -> JobEdge.newBuilder()
                        .setFrom(parts[0])
                        .setTo(parts[1])
                        .setRingSlots(16)
                        .setRingDepth(Long.parseLong(parts[2])))
                .toList();
        LiveJob.markBottlenecks(edges);
        return edges.stream()
                .filter(JobEdge.Builder::getBottleneck)
                .map(JobEdge.Builder::getTo)
                .toList();
    }
}
