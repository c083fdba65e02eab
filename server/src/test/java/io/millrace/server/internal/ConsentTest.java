package io.millrace.server.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.tooling.JournalReader;
import io.millrace.journal.PrivateFiles;
import io.millrace.server.internal.api.ApplyRequest;
import io.millrace.server.internal.api.ApplyResponse;
import io.millrace.server.internal.api.ApplyResponse.Refusal;
import io.millrace.server.internal.api.Change;
import io.millrace.server.internal.api.Job;
import io.millrace.server.internal.api.StartJobRequest;
import io.millrace.testservers.Servers;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Nothing is discarded, replaced or written twice unless the plan said so and the user agreed. */
class ConsentTest extends ServerTest {
    private static final String TOTALS = "card,n\na,5\nb,70\na,25\na,125\n";
    private static final String PIPELINE = chain(
            "p",
            "in 'source':{'path':'payments.csv','follow':true}",
            "sum 'aggregate':{'by':['card'],'aggregates':['sum(amount) AS n']}",
            "out 'sink':{'path':'out.csv'}");

    @Test
    void aNewPipelineReplacesAFileOnlyWithConsent() throws Exception {
        served.write("out.csv", "keep,me\n1,2\n");

        ApplyResponse refused =
                served.api.apply(Served.request(chain("harmless", "in 'source':{'path':'payments.csv'}"), PIPELINE)
                        .build());

        assertThat(refused.getRefusal()).isEqualTo(Refusal.LOSS);
        assertThat(refused.getChanges(1).getLossesList())
                .singleElement()
                .asString()
                .contains("out.csv", "replaced");
        assertThat(served.read("out.csv")).isEqualTo("keep,me\n1,2\n");
        assertThat(served.folder.resolve("data/pipelines")).isEmptyDirectory();
        served.applyWithLoss(PIPELINE);
        assertThat(outputAfter(4)).isEqualTo(TOTALS);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "AS n'|AS total'|card,total\\na,126\\n",
                "'out.csv'|'out.csv','format':'jsonl'|{^card^:^a^,^n^:126}\\n"
            })
    void otherColumnsOrAnotherFormatReplaceTheFileWithConsentAndKeepTheState(String from, String to, String output)
            throws Exception {
        run(PIPELINE);

        Change change = served.applyWithLoss(PIPELINE.replace(from, to));

        assertThat(change.getError()).isEmpty();
        assertThat(change.getState()).isIn(Change.State.KEPT, Change.State.REBUILT);
        assertThat(change.getLossesList()).singleElement().asString().contains("out.csv would be replaced");
        pay();
        assertThat(outputAfter(5)).isEqualTo(output.replace("\\n", "\n").replace('^', '"'));
    }

    @Test
    void aRebuildThatReportsRowsTwiceNeedsConsent() throws Exception {
        served.write("ticks.csv", "ts\n" + minutes(1, 7));
        served.apply(counts("count(*)", "GROUP BY TumblingWindow(\\u00275m\\u0027)"));
        served.awaitRowsIn("p", 7);

        Change change = served.applyWithLoss(counts("count(*)", "GROUP BY TumblingWindow(\\u002710m\\u0027)"));

        assertThat(change.getState()).isEqualTo(Change.State.REBUILT);
        assertThat(change.getLossesList()).singleElement().asString().endsWith("reported twice");
        served.write("ticks.csv", minutes(8, 11));
        assertThat(outputAfter(11)).isEqualTo("n\n4\n9\n");
    }

    @Test
    void anAggregateThatIsAddedUnderAnEditedFilterIsRebuilt() throws Exception {
        served.write("ticks.csv", "ts\n" + minutes(1, 2));
        served.apply(counts("count(*)", "WHERE minute(ts) > 1 GROUP BY CountingWindow(3)"));
        served.awaitRowsIn("p", 2);

        Change change = served.applyWithLoss(counts("count(*) + 10 * sum(minute(ts))", "GROUP BY CountingWindow(3)"));

        assertThat(change.getState()).isEqualTo(Change.State.REBUILT);
        assertThat(change.getLossesList()).singleElement().asString().contains("may be in no result");
        served.write("ticks.csv", minutes(4, 4));
        assertThat(outputAfter(3)).isEqualTo("n\n73\n");
    }

    private static String minutes(int first, int last) {
        return IntStream.rangeClosed(first, last)
                .mapToObj("2025-01-01T00:%02d:00Z\n"::formatted)
                .collect(Collectors.joining());
    }

    private static String counts(String value, String clauses) {
        return chain(
                "p",
                "t 'source':{'path':'ticks.csv','follow':true}",
                "q 'sql':{'query':'SELECT " + value + " AS n FROM t " + clauses
                        + " WITH (TIMESTAMP=\\u0027ts\\u0027, MAXOUTOFORDERNESS=\\u00270s\\u0027)'}",
                "out 'sink':{'path':'out.csv'}");
    }

    @Test
    void anotherSourceNamesEachLossAndItsJournalIsMovedAside() throws Exception {
        run(PIPELINE);
        served.write("other.csv", "card,amount\nz,1\n");

        Change change = served.applyWithLoss(PIPELINE.replace("payments.csv", "other.csv"));

        assertThat(change.getReason()).isEqualTo("the source 'in' reads something else");
        assertThat(change.getLossesList())
                .satisfiesExactly(
                        loss -> assertThat(loss).isEqualTo("the state of 'sum' is discarded"),
                        loss -> assertThat(loss).contains("out.csv"));
        assertThat(outputAfter(1)).isEqualTo("card,n\nz,1\n");
        assertThat(PrivateFiles.list(served.folder.resolve("data/pipelines/p")))
                .filteredOn(entry -> entry.getFileName().toString().startsWith("journal-1.discarded-"))
                .singleElement()
                .matches(aside -> JournalReader.of(aside).lastPipeline().isPresent());
    }

    @Test
    void deletingKeepsTheJournalOutOfTheServersWay() throws Exception {
        run(PIPELINE);

        served.api.deleteJob(Served.named("p"));
        served.restart();

        assertThatThrownBy(() -> served.job("p")).hasMessageContaining("NOT_FOUND");
        assertThat(PrivateFiles.list(served.folder.resolve("data/discarded")))
                .singleElement()
                .matches(aside -> JournalReader.of(aside.resolve("journal-1"))
                        .lastPipeline()
                        .isPresent());
    }

    @Test
    void computingAFinishedJobAgainFromItsFilesIsNoLoss() throws Exception {
        String views = chain(
                "p",
                "in 'source':{'path':'payments.csv'}",
                "sum 'aggregate':{'by':['card'],'aggregates':['sum(amount) AS n']}",
                "v 'materializedView':{'groupByField':'card'}");
        served.apply(views);
        served.await("p", Job.State.FINISHED);

        served.apply(views.replace("sum(amount)", "max(amount)"));

        served.await("p", Job.State.FINISHED);
        assertThat(served.view("v")).containsExactly("a,100", "b,70");
        served.write("other.csv", "card,amount\nz,1\n");
        assertThat(served.applyWithLoss(views.replace("payments.csv", "other.csv"))
                        .getLossesList())
                .containsExactly("the state of 'sum', 'v' is discarded");
    }

    @ParameterizedTest
    @ValueSource(strings = {"in", "out", "sum", "in out sum"})
    void aRenamedNodeKeepsItsStateAndItsPlace(String ids) throws Exception {
        run(PIPELINE);
        String renamed = PIPELINE;
        for (String id : ids.split(" ")) {
            renamed = renamed.replace("'" + id + "'", "'" + id + "Now'");
        }

        assertThat(served.apply(renamed))
                .extracting(Change::getState, Change::getError)
                .containsExactly(Change.State.KEPT, "");

        served.restart();
        pay();
        assertThat(outputAfter(5)).isEqualTo(TOTALS + "a,126\n");
    }

    @Test
    void aStoppedJobCanBeRenamedTwiceBeforeItStarts() throws Exception {
        run(PIPELINE);
        served.api.stopJob(Served.named("p"));

        served.apply(PIPELINE.replace("'in'", "'a'").replace("'out'", "'b'"));
        served.restart();
        served.apply(PIPELINE.replace("'in'", "'b'").replace("'out'", "'a'"));

        assertThat(served.start("p").getError()).isEmpty();
        pay();
        assertThat(outputAfter(5)).isEqualTo(TOTALS + "a,126\n");
    }

    @Test
    void sinksThatTradeTheirIdsKeepTheirFiles() throws Exception {
        String two = """
                {'name':'p','graph':{'nodes':[{'id':'in','source':{'path':'payments.csv','follow':true}},
                {'id':'sum','aggregate':{'by':['card'],'aggregates':['sum(amount) AS n']}},
                {'id':'%1$s','sink':{'path':'out.csv'}},{'id':'%2$s','sink':{'path':'all.csv'}}],
                'edges':[{'from':'in','to':'sum'},{'from':'sum','to':'%1$s'},{'from':'in','to':'%2$s'}]}}""";
        run(two.formatted("x", "y"));

        assertThat(served.apply(two.formatted("y", "x")).getError()).isEmpty();

        pay();
        assertThat(outputAfter(5)).isEqualTo(TOTALS + "a,126\n");
        assertThat(served.read("all.csv")).isEqualTo(served.read("payments.csv"));
    }

    @Test
    void whereTwoSourcesReadOneFileTheUserSaysWhichIsWhich() throws Exception {
        String two = """
                {'name':'p','graph':{'nodes':[{'id':'%1$s','source':{'path':'payments.csv','follow':true}},{'id':'%2$s','source':{'path':'payments.csv','follow':true}},
                {'id':'sum','aggregate':{'by':['card'],'aggregates':['sum(amount) AS n']}},{'id':'out','sink':{'path':'out.csv'}},{'id':'i','inspector':{}}],
                'edges':[{'from':'%1$s','to':'sum'},{'from':'sum','to':'out'},{'from':'%2$s','to':'i'}]}}""";
        served.apply(two.formatted("a", "b"));
        served.awaitRowsIn("p", 8);
        ApplyRequest.Builder renamed = Served.request(two.formatted("c", "d"));
        assertThat(served.api.apply(renamed.build()).getRefusal()).isEqualTo(Refusal.LOSS);

        assertThat(served.apply(renamed.putRenames("a", "c")).getError()).isEmpty();

        pay();
        assertThat(outputAfter(10)).isEqualTo(TOTALS + "a,126\n");
    }

    @Test
    void aStatedRenameReachesTheViewsOfAQuery() throws Exception {
        String rules = """
                {'name':'p','inputs':{'t':{'path':'payments.csv','follow':true}},'output':'out.csv','query':
                'WITH %1$s AS (SELECT card, count(*) AS n FROM t WHERE amount < %3$d GROUP BY card), %2$s AS (SELECT card, count(*) AS n FROM t WHERE amount >= %3$d GROUP BY card) SELECT card, n FROM %1$s UNION ALL SELECT card, n FROM %2$s'}""";
        run(rules.formatted("small", "large", 50));
        ApplyRequest.Builder renamed = Served.request(rules.formatted("low", "high", 10));
        assertThat(served.api.plan(renamed.build()).getChanges(0).getState()).isNotEqualTo(Change.State.KEPT);

        assertThat(served.apply(renamed.putRenames("small", "low").putRenames("large", "high"))
                        .getState())
                .isEqualTo(Change.State.KEPT);

        pay();
        assertThat(outputAfter(5)).as("the 20 was small when it came").endsWith("a,1\na,3\n");
    }

    @Test
    void aStatedRenameLeavesAPipelineAloneThatKeepsTheOldId() throws Exception {
        run(PIPELINE);

        assertThat(served.apply(Served.request(PIPELINE.replace("sum(amount)", "max(amount)"))
                                .putRenames("in", "payments"))
                        .getError())
                .isEmpty();

        pay();
        assertThat(outputAfter(5)).isEqualTo(TOTALS + "a,100\n");
    }

    @Test
    void aPlanThatCreatesDoesNotReplaceAJobThatCameMeanwhile() throws Exception {
        String mine = PIPELINE.replace("sum(amount)", "max(amount)");
        String id = served.api.plan(Served.request(mine).build()).getPlanId();
        run(PIPELINE);

        ApplyResponse refused = served.api.apply(
                Served.request(mine).setPlanId(id).setAllowLoss(true).build());

        assertThat(refused.getRefusal()).isEqualTo(Refusal.STALE_PLAN);
        assertThat(refused.getChanges(0).getAction()).isEqualTo(Change.Action.UPDATE);
        assertThat(served.detail("p").getText()).contains("sum(amount)");
        assertThat(served.api
                        .apply(Served.request(mine)
                                .setPlanId(refused.getPlanId())
                                .build())
                        .getRefusal())
                .isEqualTo(Refusal.NOT_REFUSED);
    }

    @Test
    void aPlanThatKeepsTheStateDoesNotDiscardItOnceTheJobHasFinished() throws Exception {
        String fiveRows = "{'name':'p','query':'cat payments.csv --follow | head 5 | grep [.amount > 0] > out.csv'}";
        run(fiveRows);
        ApplyRequest.Builder changed = Served.request(fiveRows.replace("> 0", "> 10"));
        ApplyResponse plan = served.api.plan(changed.build());
        assertThat(plan.getChanges(0).getState()).isEqualTo(Change.State.KEPT);
        pay();
        served.await("p", Job.State.FINISHED);

        ApplyResponse refused = served.api.apply(
                changed.setPlanId(plan.getPlanId()).setAllowLoss(true).build());

        assertThat(refused.getRefusal()).isEqualTo(Refusal.STALE_PLAN);
        assertThat(refused.getChanges(0).getState()).isEqualTo(Change.State.DISCARDED);
        assertThat(served.read("out.csv")).isEqualTo(served.read("payments.csv"));
    }

    @Test
    void rowsThatFlowMakeNoPlanStale() throws Exception {
        run(PIPELINE);
        ApplyRequest.Builder changed = Served.request(PIPELINE.replace("sum(amount)", "max(amount)"));
        String id = served.api.plan(changed.build()).getPlanId();
        pay();
        served.awaitRowsIn("p", 5);

        assertThat(served.api.apply(changed.setPlanId(id).build()).getRefusal()).isEqualTo(Refusal.NOT_REFUSED);
    }

    @Test
    void consentCoversNoFileThatGetsContentBeforeAStoppedJobStarts() throws Exception {
        run(PIPELINE);
        served.api.stopJob(Served.named("p"));
        served.write("other.csv", "card,amount\nz,1\n");
        served.applyWithLoss(PIPELINE.replace("payments.csv", "other.csv").replace("out.csv", "later.csv"));
        served.write("later.csv", "keep,me\n1,2\n");

        assertThat(served.start("p").getError()).contains("later.csv", "--allow-loss");

        assertThat(served.read("later.csv")).isEqualTo("keep,me\n1,2\n");
        served.api.startJob(
                StartJobRequest.newBuilder().setName("p").setAllowLoss(true).build());
        served.awaitRowsIn("p", 1);
        served.api.stopJob(Served.named("p"));
        assertThat(served.read("later.csv")).isEqualTo("card,n\nz,1\n");
    }

    @Test
    void readingAStreamAgainIntoANewFileRepeatsItsRowsUnlessTheJobHadFinished() throws Exception {
        served.write("other.csv", "card,amount\nz,1\n");
        String both = """
            {'name':'p','query':'SELECT card FROM a UNION ALL SELECT card FROM b','output':'out.csv',
            'inputs':{'a':{'path':'payments.csv','follow':true},'b':{'path':'other.csv','follow':true}}}""";
        String one = "{'name':'p','query':'SELECT card FROM a','output':'new.csv','inputs':{'a':'payments.csv'}}";
        run(both);

        assertThat(served.applyWithLoss(one).getLossesList())
                .singleElement()
                .asString()
                .contains("new.csv gets the rows that the old version has written");

        served.await("p", Job.State.FINISHED);
        assertThat(served.apply(one.replace("new.csv", "third.csv")).getLossesList())
                .isEmpty();
    }

    @Test
    void viewsThatAreRenamedWhileTheJobIsStoppedKeepTheirRows() throws Exception {
        String views = """
            {'name':'p','graph':{'nodes':[{'id':'in','source':{'path':'payments.csv','follow':true}},
            {'id':'sum','aggregate':{'by':['card'],'aggregates':['sum(amount) AS n']}},
            {'id':'%1$s','materializedView':{'groupByField':'card'}},
            {'id':'%2$s','materializedView':{'groupByField':'card','aggregationType':'count'}}],
            'edges':[{'from':'in','to':'sum'},{'from':'sum','to':'%1$s'},{'from':'in','to':'%2$s'}]}}""";
        served.apply(views.formatted("v", "w"));
        served.awaitRowsIn("p", 4);
        served.api.stopJob(Served.named("p"));

        for (List<String> ids : List.of(List.of("totals", "counts"), List.of("x", "totals"), List.of("v", "w"))) {
            served.apply(views.formatted(ids.get(0), ids.get(1)));
            served.restart();

            assertThat(served.view(ids.get(0))).containsExactly("a,125", "b,70");
            assertThat(served.view(ids.get(1))).containsExactly("a,3", "b,1");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"v", "renamed"})
    void aViewThatTheNextStartComputesSaysSo(String id) throws Exception {
        String view = """
            {'name':'p','graph':{'nodes':[{'id':'in','source':{'path':'payments.csv','follow':true}},
            {'id':'sum','aggregate':{'by':['card'],'aggregates':['%2$s(amount) AS n']}},
            {'id':'%1$s','materializedView':{'groupByField':'card'}}],
            'edges':[{'from':'in','to':'sum'},{'from':'sum','to':'%1$s'}]}}""";
        served.apply(view.formatted("v", "sum"));
        served.awaitRowsIn("p", 4);
        served.api.stopJob(Served.named("p"));

        served.apply(view.formatted(id, "count"));

        assertThatThrownBy(() -> served.view(id)).hasMessageContainingAll("has not been computed yet", "start the job");
        served.start("p");
        assertThat(served.view(id)).containsExactly("a,3", "b,1");
    }

    private void run(String json) throws Exception {
        served.apply(json);
        Servers.await(
                "its rows are out",
                () -> served.job("p").getRowsOut() >= 4 && served.job("p").getRowsWaiting() == 0);
    }

    private void pay() throws IOException {
        served.write("payments.csv", "2025-01-01T00:02:00Z,a,1\n");
    }

    private String outputAfter(long rows) throws Exception {
        served.awaitRowsIn("p", rows);
        served.api.stopJob(Served.named("p"));
        return served.read("out.csv");
    }
}
