package io.millrace.server.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.server.internal.api.Job;
import io.millrace.server.internal.api.TapRequest;
import io.millrace.server.internal.api.TapResponse;
import io.millrace.server.internal.api.WhyRequest;
import io.millrace.server.internal.api.WhyResponse;
import org.junit.jupiter.api.Test;

class WhyOnServerTest extends ServerTest {
    @Test
    void aTapsRowIsExplainedByTheInputsRowBehindIt() throws Exception {
        served.write(
                "in.csv",
                "ts,card,amount\n2025-01-01T00:00:01Z,a,5\n2025-01-01T00:00:01Z,a,7\n2025-01-01T00:00:02Z,b,1\n");
        served.apply(chain(
                "p",
                "in 'source':{'path':'in.csv'}",
                "sums 'sql':{'query':'SELECT card, sum(amount) OVER (PARTITION BY card ORDER BY ts RANGE INTERVAL ^1^ MINUTE PRECEDING) AS total FROM `in` WITH (TIMESTAMP = ^ts^)'}",
                "out 'sink':{'path':'out.csv'}"));
        served.await("p", Job.State.FINISHED);
        TapResponse tap = served.api.tap(TapRequest.newBuilder().setName("p").build());
        assertThat(Served.textOf(tap.getRowsList())).containsExactly("a,12", "a,12", "b,1");

        // The first two are equal, and were released together.
        for (int repeat = 0; repeat < 2; repeat++) {
            WhyResponse why = served.api.why(WhyRequest.newBuilder()
                    .setName("p")
                    .setNode(tap.getNode())
                    .setSequence(tap.getRows(repeat).getSequence())
                    .setJson(tap.getRows(repeat).getJson())
                    .setRepeat(repeat)
                    .build());
            assertThat(why.getSequence()).isEqualTo(repeat + 1);
            assertThat(why.getFate()).isEqualTo(WhyResponse.Fate.OUTPUT);
            assertThat(why.getStepsList().stream().flatMap(step -> step.getEvidenceList().stream()))
                    .singleElement()
                    .satisfies(evidence -> {
                        assertThat(evidence.getNamesList()).containsExactly("total");
                        assertThat(Served.textOf(evidence.getRows(0).getRowsList()))
                                .containsExactly("2025-01-01T00:00:01Z,a,5", "2025-01-01T00:00:01Z,a,7");
                    });
        }
        assertThatThrownBy(() -> served.api.why(
                        WhyRequest.newBuilder().setName("p").setSequence(99).build()))
                .hasMessageContainingAll("INVALID_ARGUMENT", "there is no sequence 99");
    }
}
