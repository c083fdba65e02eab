package io.millrace.server.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.server.internal.api.Job;
import io.millrace.server.internal.api.StartJobRequest;
import org.junit.jupiter.api.Test;

class PastRowsTest extends ServerTest {
    private static final StartJobRequest SKIP =
            StartJobRequest.newBuilder().setName("p").addSkip(3).build();
    private static final StartJobRequest REBUILD =
            SKIP.toBuilder().setRebuild(true).build();

    @Test
    void aStoppedJobIsRebuiltWithoutARow() throws Exception {
        served.apply(totals(true));
        served.awaitRowsIn("p", 4);
        assertThatThrownBy(() -> served.api.startJob(REBUILD)).hasMessageContaining("stop it first");
        served.api.stopJob(Served.named("p"));
        assertThatThrownBy(() -> served.api.startJob(SKIP)).hasMessageContaining("add --rebuild");
        assertThat(served.job("p")).extracting(Job::getState, Job::getError).containsExactly(Job.State.STOPPED, "");
        served.restart();
        assertThat(served.job("p").getState()).isEqualTo(Job.State.STOPPED);
        assertThat(served.api.startJob(REBUILD).getState()).isEqualTo(Job.State.RUNNING);
        assertThat(served.view("v")).containsExactly("a,105", "b,70");
        assertThat(served.api.startJob(SKIP).getBad()).isEqualTo(1);

        served.restart();
        served.write("payments.csv", "2025-01-01T00:01:05Z,a,1\n");
        served.awaitRowsIn("p", 5);
        assertThat(served.view("v")).containsExactly("a,106", "b,70");
    }

    @Test
    void soIsOneThatHasFinished() throws Exception {
        served.apply(totals(false));
        served.await("p", Job.State.FINISHED);
        assertThatThrownBy(() -> served.api.startJob(SKIP)).hasMessageContaining("add --rebuild");
        assertThatThrownBy(() ->
                        served.api.startJob(REBUILD.toBuilder().addSkip(99).build()))
                .hasMessageContaining("can't skip sequence 99");
        assertThat(served.job("p").getState()).isEqualTo(Job.State.FINISHED);
        served.api.startJob(REBUILD);
        served.await("p", Job.State.FINISHED);
        assertThat(served.view("v")).containsExactly("a,105", "b,70");
    }

    private static String totals(boolean follows) {
        return chain(
                "p",
                "in 'source':{'path':'payments.csv','follow':" + follows + "}",
                "sum 'aggregate':{'by':['card'],'aggregates':['sum(amount) AS total']}",
                "v 'materializedView':{'groupByField':'card'}");
    }
}
