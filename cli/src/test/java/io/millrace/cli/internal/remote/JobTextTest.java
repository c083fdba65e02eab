package io.millrace.cli.internal.remote;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.server.internal.api.Job;
import io.millrace.server.internal.api.JobDetail;
import io.millrace.server.internal.api.JobNode;
import org.junit.jupiter.api.Test;

class JobTextTest {
    @Test
    void showsASlotsLogOnlyWhileItIsMeasured() {
        assertThat(detailOf(Job.State.RUNNING)).contains("keeps 56B of log");
        assertThat(detailOf(Job.State.STOPPED)).contains("may keep all log").doesNotContain("56B");
    }

    private static String detailOf(Job.State state) {
        return JobText.detail(JobDetail.newBuilder()
                .setJob(Job.newBuilder().setName("p").setState(state))
                .addNodes(JobNode.newBuilder().setId("cards").setRetainedBytes(56))
                .build());
    }
}
