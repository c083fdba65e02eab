package io.millrace.server.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.grpc.StatusRuntimeException;
import io.millrace.server.internal.api.ApplyRequest;
import io.millrace.server.internal.api.ApplyResponse;
import io.millrace.server.internal.api.Change;
import io.millrace.server.internal.api.Job;
import io.millrace.server.internal.api.ListJobsRequest;
import io.millrace.server.internal.api.StartJobRequest;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ApplyTest extends ServerTest {
    private static final String FOLLOWED = "in 'source':{'path':'payments.csv','follow':true}";
    private static final String MORE = "2025-01-01T00:02:00Z,a,7\n2025-01-01T00:02:01Z,b,50\n";

    private static String totals(String filter, String aggregate, String... after) {
        return chain(
                "totals",
                Stream.concat(
                                Stream.of(
                                        FOLLOWED,
                                        "some 'filter':{'expression':'" + filter + "'}",
                                        "sum 'aggregate':{'by':['card'],'aggregates':['" + aggregate + " AS n']}",
                                        "cards 'materializedView':{'groupByField':'card'}"),
                                Stream.of(after))
                        .toArray(String[]::new));
    }

    @Test
    void aFileThatSaysTheSameInOtherWordsChangesNothing() {
        assertThat(served.apply(
                                "{'name':'p','query':'cat in | wc','inputs':{'in':{'path':'payments.csv','follow':true}}}")
                        .getAction())
                .isEqualTo(Change.Action.CREATE);
        String reworded =
                "{'inputs':{'in':{'follow':true,'path':'payments.csv'}},\n'version':'2','description':'new','query':['cat in','  | wc # all'],'name':'p'}";
        assertThat(served.apply(reworded).getAction()).isEqualTo(Change.Action.NO_CHANGE);
        assertThat(served.detail("p").getJob().getDescription()).isEqualTo("new");
    }

    @Test
    void aChangedFilterKeepsTheState() throws Exception {
        served.apply(totals(".amount > 0", "sum(amount)"));
        served.awaitRowsIn("totals", 4);
        assertThat(served.apply(totals(".amount > 10", "sum(amount)")).getState())
                .isEqualTo(Change.State.KEPT);
        served.write("payments.csv", MORE);
        served.awaitRowsIn("totals", 6);
        assertThat(served.view("cards"))
                .as("the old 5 stays, and the new 7 is filtered")
                .containsExactly("a,125", "b,120");
    }

    @Test
    void aChangedAggregateIsComputedAgainAndRepeatsNoOutput() throws Exception {
        String sink = "out 'sink':{'path':'out.csv'}";
        served.apply(totals(".amount > 0", "sum(amount)", sink));
        served.awaitRowsIn("totals", 4);
        Change change = served.apply(totals(".amount > 0", "min(amount)", sink));
        assertThat(change.getState()).isEqualTo(Change.State.REBUILT);
        assertThat(change.getReason()).contains("sum(amount)", "min(amount)");
        served.write("payments.csv", MORE);
        served.awaitRowsIn("totals", 6);
        served.api.stopJob(Served.named("totals"));
        assertThat(served.read("out.csv")).isEqualTo("card,n\na,5\nb,70\na,25\na,125\na,5\nb,50\n");
    }

    @Test
    void aFinishedPipelineThatChangesRunsAgain() throws Exception {
        String rule =
                "{'name':'p','query':'SELECT amount FROM t WHERE amount > 50','inputs':{'t':'payments.csv'},'output':'out.csv'}";
        served.apply(rule);
        served.await("p", Job.State.FINISHED);
        assertThat(served.applyWithLoss(rule.replace("50", "90")).getState()).isEqualTo(Change.State.DISCARDED);
        served.await("p", Job.State.FINISHED);
        assertThat(served.read("out.csv")).isEqualTo("amount\n100\n");
    }

    @Test
    void oneInvalidFileAmongSeveralChangesNothing() throws Exception {
        served.apply(totals(".amount > 0", "sum(amount)"));
        String before = served.detail("totals").getText();
        ApplyResponse response = served.api.apply(Served.request(
                        totals(".amount > 10", "sum(amount)"),
                        chain("new", FOLLOWED, "out 'sink':{'path':'new.csv'}"),
                        chain("wrong", FOLLOWED, "f 'filter':{'expression':'.amont > 1'}"))
                .build());
        assertThat(response.getChangesList()).isEmpty();
        assertThat(response.getProblemsList())
                .filteredOn(problem -> !problem.getWarning())
                .singleElement()
                .satisfies(problem -> assertThat(problem.getNode()).isEqualTo("f"));
        assertThat(served.api.listJobs(ListJobsRequest.getDefaultInstance()).getJobsList())
                .extracting(Job::getName, Job::getState)
                .containsExactly(org.assertj.core.groups.Tuple.tuple("totals", Job.State.RUNNING));
        assertThat(served.detail("totals").getText()).isEqualTo(before);
        assertThat(served.folder.resolve("new.csv")).doesNotExist();
    }

    @Test
    void noPipelineWritesAFileThatAnotherReads() throws Exception {
        served.write("precious.csv", "keep\nme\n");
        served.apply(totals(".amount > 0", "sum(amount)"));

        assertThat(served.api
                        .apply(Served.request("{'name':'other','query':'cat precious.csv > payments.csv'}")
                                .build())
                        .getProblems(0)
                        .getMessage())
                .startsWith("the pipeline 'totals' reads");

        assertThat(served.read("payments.csv")).isEqualTo(PAYMENTS);
    }

    @Test
    void aCommandThatIsPutBeforeItsTwinDoesNotTakeThatOnesState() throws Exception {
        String last = " | sql ^SELECT sum(n) AS n FROM t^ > out.csv";
        served.apply("{'name':'p','query':'cat payments.csv --follow | enrich { r -> echo n=$r.amount } | cut .n" + last
                + "'}");
        served.awaitRowsIn("p", 4);
        assertThat(served.apply(
                                "{'name':'p','query':'cat payments.csv --follow | enrich { r -> echo n=1e0 } | cut .n | sql ^SELECT sum(n) AS n FROM t^"
                                        + last + "'}")
                        .getState())
                .isEqualTo(Change.State.REBUILT);
        served.write("payments.csv", MORE);
        served.awaitRowsIn("p", 6);
        served.api.stopJob(Served.named("p"));
        assertThat(served.read("out.csv")).as("the current count of rows").endsWith("\n195\n5\n6\n");
    }

    @Test
    void onlyPruningDeletes() {
        served.apply(chain("one", FOLLOWED, "out 'sink':{'path':'one.csv'}"));
        ApplyRequest.Builder other = Served.request(chain("two", FOLLOWED, "i 'inspector':{}"));
        assertThat(served.api.apply(other.build()).getOthersList()).containsExactly("one");
        assertThat(served.api.plan(other.setPrune(true).build()).getChangesList())
                .extracting(Change::getAction)
                .containsExactly(Change.Action.DELETE, Change.Action.NO_CHANGE);
        assertThat(served.detail("one").getJob().getState()).isEqualTo(Job.State.RUNNING);
        served.api.apply(other.build());
        assertThatThrownBy(() -> served.detail("one")).hasMessageContaining("NOT_FOUND");
        assertThat(served.folder.resolve("data/pipelines").toFile().list()).containsExactly("two");
        assertThat(served.folder.resolve("one.csv")).exists();
        assertThatThrownBy(
                        () -> served.api.apply(Served.request().setPrune(true).build()))
                .isInstanceOf(StatusRuntimeException.class)
                .hasMessageContaining("every pipeline");
    }

    @Test
    void twoPipelinesShareNeitherANameNorAnOutputFile() {
        String one = chain("one", FOLLOWED, "out 'sink':{'path':'out.csv'}");
        assertThat(served.api.apply(Served.request(one, one).build()).toString())
                .contains("has the name");
        served.apply(one);
        assertThat(served.api
                        .apply(Served.request(chain("two", FOLLOWED, "out 'sink':{'path':'./out.csv'}"))
                                .build())
                        .getProblems(0)
                        .getMessage())
                .startsWith("the pipeline 'one' writes");
    }

    @Test
    void aStoppedPipelineStaysStoppedThroughAnUpdateAndARestart() throws Exception {
        served.apply(totals(".amount > 0", "sum(amount)"));
        served.awaitRowsIn("totals", 4);
        assertThat(served.api.stopJob(Served.named("totals")).getState()).isEqualTo(Job.State.STOPPED);
        assertThat(served.apply(totals(".amount > 10", "sum(amount)")).getReason())
                .isEqualTo("'sum' and 'cards' keep their state, though what they read has changed; it stays stopped");
        served.write("payments.csv", MORE);
        served.restart();
        assertThat(served.detail("totals").getJob())
                .extracting(Job::getState, Job::getRowsIn)
                .containsExactly(Job.State.STOPPED, 4L);
        assertThat(served.view("cards")).containsExactly("a,125", "b,70");
        served.api.startJob(StartJobRequest.newBuilder().setName("totals").build());
        served.awaitRowsIn("totals", 6);
        assertThat(served.view("cards")).containsExactly("a,125", "b,120");
    }

    @Test
    void aJobThatFailsLeavesTheOthersRunningAndCanSkipItsRow() throws Exception {
        served.write("own.csv", "card,amount\nz,1\n");
        served.apply(totals(".amount > 0", "sum(amount)"));
        served.apply(chain(
                "frail",
                "in 'source':{'path':'own.csv','follow':true}",
                "last 'materializedView':{'groupByField':'card'}"));
        served.write("own.csv", "z,lots\nz,3\n");
        served.await("frail", Job.State.FAILED);
        assertThat(served.detail("frail").getJob().getError())
                .contains("own.csv line 3", "lots", "--skip 2", "the source's \"schema\": \"amount STRING\"");
        assertThat(served.detail("frail").getJob().getFixesList())
                .containsExactly(
                        Job.Fix.newBuilder().setSetting("skip").setValue("2").build());
        assertThat(served.view("last")).containsExactly("z,1");
        served.write("payments.csv", MORE);
        served.awaitRowsIn("totals", 6);

        served.api.startJob(
                StartJobRequest.newBuilder().setName("frail").addSkip(2).build());
        served.awaitRowsIn("frail", 3);
        assertThat(served.view("last")).containsExactly("z,3");
        assertThat(served.detail("frail").getJob())
                .extracting(Job::getState, Job::getBad)
                .containsExactly(Job.State.RUNNING, 1L);
    }

    @Test
    void anErrorNamesTheFilesSettingWhichWorks() throws Exception {
        served.write("days.csv", "day,n\n03/04/2025,1\n");
        String file = chain(
                "p",
                "in 'source':{'path':'days.csv','time':'day','dateOrder':''}",
                "v 'materializedView':{'groupByField':'n'}");
        assertThat(served.errorsOf(file))
                .singleElement()
                .asString()
                .contains("say which with the source's \"dateOrder\": \"dmy\"")
                .doesNotContain("--date-order");
        served.apply(file.replace("'dateOrder':''", "'dateOrder':'dmy'"));
        served.await("p", Job.State.FINISHED);
        assertThat(served.view("v")).containsExactly("2025-04-03T00:00:00Z,1");
    }

    @Test
    void aJobThatWaitsForItsFirstRowCanBeStoppedAndStartsWhenThatComes() throws Exception {
        served.write("later.csv", "card,amount\n");
        served.apply(chain(
                "p",
                "in 'source':{'path':'later.csv','follow':true}",
                "sum 'aggregate':{'aggregates':['sum(amount) AS n']}",
                "v 'materializedView':{'groupByField':'n'}"));
        assertThat(served.detail("p").getJob().getState()).isEqualTo(Job.State.STARTING);
        served.restart();
        served.write("later.csv", "a,4\n");
        served.awaitRowsIn("p", 1);
        assertThat(served.view("v")).containsExactly("4");
    }
}
