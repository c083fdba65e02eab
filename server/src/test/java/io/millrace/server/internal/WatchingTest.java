package io.millrace.server.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.server.internal.api.Job;
import io.millrace.server.internal.api.JobDetail;
import io.millrace.server.internal.api.StartJobRequest;
import io.millrace.server.internal.api.TapRequest;
import io.millrace.server.internal.api.TapResponse;
import io.millrace.server.internal.api.ViewRequest;
import io.millrace.server.internal.api.ViewResponse;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WatchingTest extends ServerTest {
    private static final String FOLLOWED = "in 'source':{'path':'payments.csv','follow':true}";

    @Test
    void aFinalNodesTapGivesItsLatestRowsAndCountsThoseThatItMissed() throws Exception {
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
        assertThat(first.hasOpenedMs()).isFalse();
        served.pass(Duration.ofHours(1));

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
    void anotherTapKeepsRowsFromItsOpeningUntilNobodyReadsIt() throws Exception {
        served.apply(chain(
                "p", FOLLOWED, "cut 'project':{'fields':['amount']}", "all 'filter':{'expression':'.amount > 0'}"));
        awaitRowsOut("p", 4);
        long beforeMs = System.currentTimeMillis();
        TapResponse opened = tap("cut", "");
        assertThat(opened.getRowsList()).isEmpty();
        assertThat(opened.getOpenedMs()).isBetween(beforeMs, System.currentTimeMillis());
        assertThat(spell(opened)).isEqualTo("[]");

        // Each read starts the two minutes anew.
        TapResponse last = opened;
        for (int amount = 1; amount <= 2; amount++) {
            served.pass(Duration.ofSeconds(119));
            pay(amount);
            last = tap("cut", last.getCursor());
            assertThat(spell(last)).isEqualTo("[" + amount + "]");
        }
        assertThat(spell(tap("cut", ""))).isEqualTo("[1, 2]");
        assertThat(last.getOpenedMs()).isEqualTo(opened.getOpenedMs());

        served.pass(Duration.ofSeconds(120));
        pay(7);
        TapResponse reopened = tap("cut", last.getCursor());
        assertThat(spell(reopened)).isEqualTo("[] after a gap");
        pay(8);
        assertThat(spell(tap("cut", reopened.getCursor()))).isEqualTo("[8]");
        assertThat(spell(tap("cut", last.getCursor()))).isEqualTo("[8] after a gap");

        served.api.stopJob(Served.named("p"));
        served.pass(Duration.ofHours(1));
        assertThat(spell(tap("cut", ""))).isEqualTo("[8]");
        assertThat(spell(tap("in", ""))).isEqualTo("[] closed");

        served.api.startJob(StartJobRequest.newBuilder().setName("p").build());
        pay(9);
        assertThat(spell(tap("cut", reopened.getCursor()))).isEqualTo("[] after a gap");
    }

    @Test
    void anInspectorKeepsItsRowsWhereverItStands() throws Exception {
        served.apply(chain(
                "p",
                "in 'source':{'path':'payments.csv'}",
                "cut 'project':{'fields':['amount']}",
                "look 'inspector':{}",
                "large 'filter':{'expression':'.amount >= 70'}",
                "out 'sink':{'path':'out.csv'}"));
        served.await("p", Job.State.FINISHED);
        assertThat(spell(tap("in", ""))).isEqualTo("[] closed");
        assertThat(spell(tap("cut", ""))).isEqualTo("[5, 70, 20, 100]");
        assertThat(spell(tap("look", ""))).isEqualTo("[5, 70, 20, 100]");
        assertThat(spell(tap("large", ""))).isEqualTo("[70, 100]");
        assertThat(spell(tap("out", ""))).isEqualTo("[70, 100]");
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
                    .hasMessageContaining("'amount' is NUMBER(38, 9)");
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

    @Test
    void aPatternsTapShowsTheTimeoutOfASilentFeed() throws Exception {
        served.apply(chain(
                "p",
                "in 'source':{'path':'payments.csv','follow':true,'time':'ts','idleTimeout':'50ms','maxOutOfOrderness':'0s'}",
                "alone 'match':{'by':'card','pattern':'large next','define':'large AS amount >= 100','within':'50ms','timeouts':true,'measures':'amount AS amount, timed_out() AS over'}",
                "cut 'project':{'fields':['amount']}"));
        awaitRowsOut("p", 1);
        TapResponse opened = tap("alone", "");
        served.write("payments.csv", "2025-01-01T00:02:00Z,c,500\n");
        awaitRowsOut("p", 2);
        assertThat(spell(tap("alone", opened.getCursor()))).isEqualTo("[c,500,true]");
    }

    private TapResponse tap(String node, String cursor) {
        return served.api.tap(TapRequest.newBuilder()
                .setName("p")
                .setNode(node)
                .setCursor(cursor)
                .build());
    }

    private static String spell(TapResponse answer) {
        return Served.textOf(answer.getRowsList())
                + (answer.getGap() ? " after a gap" : "")
                + (answer.getClosed() ? " closed" : "");
    }

    /** Adds a payment, and waits until it has come through. */
    private void pay(int amount) throws Exception {
        served.write("payments.csv", "2025-01-02T00:00:00Z,c," + amount + "\n");
        io.millrace.testservers.Servers.await(
                amount + " has come through",
                () -> Served.textOf(tap("", "").getRowsList()).contains(String.valueOf(amount)));
    }

    private void awaitRowsOut(String name, long rows) throws Exception {
        io.millrace.testservers.Servers.await(
                name + " has given " + rows, () -> served.detail(name).getJob().getRowsOut() == rows);
    }
}
