package io.millrace.server.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.server.internal.api.Job;
import io.millrace.server.internal.api.JobDetail;
import io.millrace.server.internal.api.TapRequest;
import io.millrace.server.internal.api.TapResponse;
import io.millrace.server.internal.api.ViewRequest;
import io.millrace.server.internal.api.ViewResponse;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WatchingTest extends ServerTest {
    private static final String FOLLOWED = "in 'source':{'path':'payments.csv','follow':true}";

    @Test
    void aTapGivesEachNodesLatestRowsAndCountsThoseThatItMissed() throws Exception {
        served.apply(chain(
                "p",
                FOLLOWED,
                "large 'filter':{'expression':'.amount >= 20'}",
                "cut 'project':{'fields':['amount']}",
                "look 'inspector':{}"));
        awaitRowsOut("p", 3);
        TapResponse first =
                served.api.tap(TapRequest.newBuilder().setName("p").setLimit(2).build());
        assertThat(first.getNode()).isEqualTo("look");
        assertThat(Served.textOf(first.getRowsList())).containsExactly("20", "100");
        assertThat(served.api
                        .tap(TapRequest.newBuilder().setName("p").setNode("in").build())
                        .getRowsCount())
                .isEqualTo(4);

        served.write(
                "payments.csv",
                IntStream.range(0, 5000)
                        .mapToObj(i -> "2025-01-02T00:00:00Z,c," + (1000 + i) + "\n")
                        .collect(Collectors.joining()));
        awaitRowsOut("p", 5003);
        TapResponse next = served.api.tap(TapRequest.newBuilder()
                .setName("p")
                .setCursor(first.getCursor())
                .setLimit(1)
                .build());
        assertThat(next.getSkipped()).isPositive();
        assertThat(Served.textOf(next.getRowsList())).containsExactly(String.valueOf(1000 + next.getSkipped()));
    }

    @Test
    void aQueryShowsItsStepsWithTheirCountsRatesAndRings() throws Exception {
        served.apply(
                "{'name':'p','query':'SELECT card FROM t WHERE amount > 50','inputs':{'t':{'path':'payments.csv','follow':true}},'output':'out.csv'}");
        awaitRowsOut("p", 2);
        JobDetail detail = served.detail("p");
        assertThat(detail.getNodesList())
                .extracting(node -> node.getId() + " " + node.getRowsOut())
                .containsExactly("t 4", "query/where 2", "query/select 2", "output 2");
        assertThat(detail.getEdgesList())
                .extracting(edge -> edge.getFrom() + ">" + edge.getTo() + " " + (edge.getRingSlots() > 0))
                .containsExactly("t>query/where true", "query/where>query/select false", "query/select>output true");
        io.millrace.testservers.Servers.await(
                "there is a sample", () -> served.detail("p").getJob().getSamplesCount() > 0);
    }

    @Test
    void aViewAnswersByKeyWhetherItsJobRunsOrHasFinished() throws Exception {
        served.apply(chain("live", FOLLOWED, "amounts 'materializedView':{'groupByField':'amount'}"));
        served.apply(chain(
                "done", "in 'source':{'path':'payments.csv'}", "amounts 'materializedView':{'groupByField':'amount'}"));
        served.awaitRowsIn("live", 4);
        served.await("done", Job.State.FINISHED);
        Files.move(served.folder.resolve("payments.csv"), served.folder.resolve("gone.csv"));
        for (String view : List.of("live/amounts", "done")) {
            ViewRequest.Builder request = ViewRequest.newBuilder().setView(view);
            assertThat(served.view(view))
                    .extracting(row -> row.replaceFirst(".*Z,", ""))
                    .containsExactly("a,5", "a,20", "b,70", "a,100");
            assertThat(served.api.getView(request.clone().setLimit(3).build()))
                    .extracting(ViewResponse::getRowsCount, ViewResponse::getMore)
                    .containsExactly(3, true);
            assertThat(Served.textOf(
                            served.api.getView(request.setKey("70.0").build()).getRowsList()))
                    .containsExactly("2025-01-01T00:00:02Z,b,70");
            assertThat(served.api.getView(request.setKey("71").build()).getRowsList())
                    .isEmpty();
            assertThatThrownBy(() -> served.api.getView(request.setKey("lots").build()))
                    .hasMessageContaining("'amount' is DOUBLE");
        }
        assertThatThrownBy(() -> served.view("amounts")).hasMessageContaining("done/amounts or live/amounts");
        assertThatThrownBy(() -> served.view("amonts"))
                .hasMessageContaining("NOT_FOUND")
                .hasMessageContaining("Did you mean 'amounts'?");
    }

    @Test
    void droppedRowsAreCountedAndTheFirstIsExplained() throws Exception {
        served.apply("{'name':'p','query':'grep [.card > 1] payments.csv','onError':'drop'}");
        served.await("p", Job.State.FINISHED);
        assertThat(served.detail("p").getJob().getBad()).isEqualTo(4);
        assertThat(served.detail("p").getWarningsList())
                .singleElement()
                .asString()
                .startsWith("dropping bad rows");
    }

    private void awaitRowsOut(String name, long rows) throws Exception {
        io.millrace.testservers.Servers.await(
                name + " has given " + rows, () -> served.detail(name).getJob().getRowsOut() == rows);
    }
}
