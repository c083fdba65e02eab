package io.millrace.server.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.server.internal.api.Change;
import io.millrace.server.internal.api.Job;
import io.millrace.server.internal.api.JobNode;
import io.millrace.server.internal.api.StoredPipeline;
import io.millrace.server.internal.api.Succession;
import io.millrace.server.internal.api.TapRequest;
import io.millrace.server.internal.store.DataFolder;
import io.millrace.testservers.Servers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RunningUpdateTest extends ServerTest {
    private static final String PIPELINE = chain(
            "p",
            "in 'source':{'path':'payments.csv','follow':true}",
            "some 'filter':{'expression':'.amount > 0'}",
            "sum 'aggregate':{'by':['card'],'aggregates':['sum(amount) AS n']}",
            "out 'sink':{'path':'out.csv'}");
    private static final String TOTALS = "card,n\na,5\nb,70\na,25\na,125\n";

    @BeforeEach
    void deploy() throws Exception {
        served.apply(PIPELINE);
        served.awaitRowsIn("p", 4);
    }

    @Test
    void aJobRunsThroughItsUpdatesAndWritesEachRowOnce() throws Exception {
        AtomicBoolean updating = new AtomicBoolean(true);
        StringBuilder expected = new StringBuilder(TOTALS);
        CompletableFuture<Integer> paid = CompletableFuture.supplyAsync(() -> {
            int count = 0;
            while (updating.get()) {
                pay(1);
                expected.append("a," + (125 + ++count) + "\n");
                assertThat(served.job("p").getState()).isEqualTo(Job.State.RUNNING);
            }
            return count;
        });
        try {
            for (int version = 1; version <= 3; version++) {
                Change change = served.apply(
                        PIPELINE.replace("> 0", "> -" + version).replace("'some'", "'some" + version + "'"));
                assertThat(change).extracting(Change::getLive, Change::getError).containsExactly(true, "");
            }
        } finally {
            updating.set(false);
        }

        int rows = 4 + paid.get();
        served.awaitRowsIn("p", rows);
        assertThat(served.api.stopJob(Served.named("p")))
                .extracting(Job::getRowsOut, Job::getRowsWaiting)
                .containsExactly((long) rows, 0L);
        assertThat(served.read("out.csv")).isEqualTo(expected.toString());
        assertThat(served.detail("p").getNodesList()).extracting(JobNode::getId).contains("some3");
    }

    @Test
    void theNewVersionIsWatchedAndIsTheOneThatARestartRuns() throws Exception {
        assertThat(served.apply(PIPELINE.replace("sum(amount)", "max(amount)")).getLive())
                .isTrue();
        pay(7);
        Servers.await(
                "the tap has it",
                () -> Served.textOf(served.api
                                .tap(TapRequest.newBuilder().setName("p").build())
                                .getRowsList())
                        .contains("a,100"));

        served.restart();
        pay(200);

        assertThat(outputAfter(6)).isEqualTo(TOTALS + "a,100\na,200\n");
    }

    @Test
    void theNewVersionsWarningsAreItsJobs() throws Exception {
        assertThat(served.apply(PIPELINE.replace("'name':'p'", "'name':'p','onError':'drop'"))
                        .getLive())
                .isTrue();

        served.write("payments.csv", "2025-01-01T00:02:00Z,a,lots\n");

        Servers.await(
                "it warns",
                () -> served.detail("p").getWarningsList().stream().anyMatch(warning -> warning.contains("lots")));
        assertThat(served.job("p").getState()).isEqualTo(Job.State.RUNNING);
    }

    @Test
    void aFileOfDeadLettersGoesOn() throws Exception {
        String kept = PIPELINE.replace("'name':'p'", "'name':'p','deadLetter':'dead.jsonl'");
        served.apply(kept);
        served.write("payments.csv", "2025-01-01T00:02:00Z,a,lots\n");
        served.awaitRowsIn("p", 5);

        assertThat(served.apply(kept.replace("> 0", "> 1")).getLive()).isTrue();

        served.write("payments.csv", "2025-01-01T00:02:00Z,a,more\n");
        assertThat(outputAfter(6)).isEqualTo(TOTALS);
        assertThat(served.read("dead.jsonl")).hasLineCount(2).containsSubsequence("lots", "more");
    }

    @Test
    void aViewGainsAColumnAndItsSourceANewIdWhileItRuns() throws Exception {
        String view = chain(
                "q",
                "in 'source':{'path':'payments.csv','follow':true}",
                "sum 'aggregate':{'by':['card'],'aggregates':['sum(amount) AS n']}",
                "v 'materializedView':{'groupByField':'card'}");
        served.apply(view);
        served.awaitRowsIn("q", 4);

        assertThat(served.apply(view.replace("AS n'", "AS n','count(*) AS times'")
                                .replace("'in'", "'payments'"))
                        .getLive())
                .isTrue();

        pay(1);
        served.awaitRowsIn("q", 5);
        assertThat(served.view("v")).containsExactly("a,126,4", "b,70,1");
    }

    @Test
    void aNewSourceIsReadWhileTheJobRunsOnAndIsNotReadAgainAfterARestart() throws Exception {
        served.write("refunds.csv", "card,amount\nb,3\n");
        String more = PIPELINE.replace(
                        "'nodes':[",
                        "'nodes':[{'id':'refunds','source':{'path':'refunds.csv','follow':true}},{'id':'back','sink':{'path':'back.csv'}},")
                .replace("'edges':[", "'edges':[{'from':'refunds','to':'back'},");

        assertThat(served.apply(more))
                .extracting(Change::getLive, Change::getError)
                .containsExactly(true, "");
        served.write("refunds.csv", "a,4\n");
        served.awaitRowsIn("p", 6);
        served.restart();
        served.write("refunds.csv", "a,5\n");
        pay(1);

        assertThat(outputAfter(8)).isEqualTo(TOTALS + "a,126\n");
        assertThat(served.read("back.csv")).isEqualTo("card,amount\nb,3\na,4\na,5\n");
    }

    @Test
    void whatCannotBeLiveRestartsTheJob() throws Exception {
        assertThat(served.apply(PIPELINE.replace("out.csv", "new.csv")))
                .extracting(Change::getLive, Change::getError)
                .containsExactly(false, "");

        pay(1);
        assertThat(outputAfter(5)).isEqualTo(TOTALS);
        assertThat(served.read("new.csv")).isEqualTo("card,n\na,126\n");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '"', textBlock = """
        'size':10 => 'size':7 => 11
        'time':'ts' => 'time':'ts','maxOutOfOrderness':'2s' => 14
        """)
    void aRebuiltSessionOrOtherEventTimeRestartsTheJobAndLosesNothing(String from, String to, int endSecond)
            throws Exception {
        String visits = chain(
                "q",
                "in 'source':{'path':'payments.csv','follow':true,'time':'ts'}",
                "w 'window':{'type':'session','size':10,'by':['card'],'aggregates':['sum(amount) AS n']}",
                "out 'sink':{'path':'visits.csv'}");
        served.apply(visits);
        served.awaitRowsIn("q", 4);

        // Any rebuilt session needs consent, since it could report rows twice. These have none to repeat.
        assertThat(served.apply(Served.request(visits.replace(from, to)).setAllowLoss(to.contains("size"))))
                .extracting(Change::getLive, Change::getError)
                .containsExactly(false, "");

        pay(1);
        served.awaitRowsIn("q", 5);
        served.api.stopJob(Served.named("q"));
        assertThat(served.read("visits.csv").replaceAll("2025-01-01T00:|Z", "").lines())
                .containsExactly(
                        "card,window_start,window_end,n",
                        "b,00:02,00:12,70",
                        "a,00:01,00:13,25",
                        "a,01:04,01:" + endSecond + ",100");
    }

    @ParameterizedTest
    @CsvSource({"false, 126", "true, 100"})
    void afterACrashInAnUpdateTheJournalSaysWhichVersionRuns(boolean hadSwitched, int total) throws Exception {
        String next = PIPELINE.replace("sum(amount)", "max(amount)");
        if (hadSwitched) {
            assertThat(served.apply(next).getLive()).isTrue();
        }
        served.close();
        try (DataFolder data = DataFolder.open(served.folder.resolve("data"))) {
            StoredPipeline now = data.read("p");
            data.write(
                    "p",
                    now.toBuilder()
                            .setFile(Served.file(PIPELINE))
                            .setSuccessor(now.toBuilder()
                                    .setFile(Served.file(next))
                                    .setSuccession(Succession.newBuilder().setVersions(1)))
                            .build());
        }

        served.open();

        pay(1);
        assertThat(outputAfter(5)).isEqualTo(TOTALS + "a," + total + "\n");
    }

    private void pay(int amount) {
        try {
            served.write("payments.csv", "2025-01-01T00:02:00Z,a," + amount + "\n");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String outputAfter(long rows) throws Exception {
        served.awaitRowsIn("p", rows);
        served.api.stopJob(Served.named("p"));
        return served.read("out.csv");
    }
}
