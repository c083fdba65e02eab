package io.millrace.server.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.server.internal.api.Change;
import io.millrace.server.internal.api.NodeRows;
import io.millrace.server.internal.api.TapRequest;
import io.millrace.server.internal.api.ViewRequest;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A followed file of a table's changes, through views, taps and new versions. */
class ChangesOnServerTest extends ServerTest {
    private static final String SOURCE = "in 'source':{'path':'orders.jsonl','follow':true}";

    private int written;

    @Test
    void theLatestRowOfAKeyIsOneThatTheTableStillHas() throws Exception {
        put(1, "a", 10, 1);
        served.apply(chain("p", SOURCE, "v 'materializedView':{'groupByField':'acct'}"));
        put(2, "a", 20, 2);
        put(3, "b", 30, 3);
        assertThat(amounts()).containsExactly("a,20", "b,30");
        delete(2);
        put(3, "c", 31, 4);
        assertThat(amounts()).containsExactly("a,10", "c,31");
        assertThat(served.api
                        .getView(ViewRequest.newBuilder()
                                .setView("v")
                                .setKey("b")
                                .build())
                        .getRowsList())
                .isEmpty();
        assertThat(tail("v"))
                .containsExactly(
                        "a,10,insert", "a,20,update", "b,30,insert", "a,10,update", "b,30,delete", "c,31,insert");

        served.restart();
        delete(1);
        assertThat(amounts()).containsExactly("c,31");
        served.api.stopJob(Served.named("p"));
        assertThat(amounts()).containsExactly("c,31");
    }

    @Test
    void aCountGoesDownAndOutlivesNewVersions() throws Exception {
        put(1, "a", 10, 1);
        put(2, "a", 20, 2);
        put(3, "b", 30, 3);
        String counts = chain(
                "p",
                SOURCE,
                "big 'filter':{'expression':'.amount >= 10'}",
                "v 'materializedView':{'groupByField':'acct','aggregationType':'count'}");
        served.apply(counts);
        assertThat(view()).containsExactly("a,2", "b,1");
        put(2, "a", 5, 4);
        delete(3);
        assertThat(view()).containsExactly("a,1");

        Change change = served.apply(counts.replace(">= 10", ">= 1"));
        assertThat(change.getState()).isEqualTo(Change.State.REBUILT);
        assertThat(change.getLive()).isTrue();
        put(4, "b", 2, 5);
        delete(1);
        assertThat(view()).containsExactly("a,1", "b,1");
    }

    @Test
    void aViewNeverMixesTheRowsOfTwoVersions() throws Exception {
        put(1, "a", 10, 1);
        put(2, "a", 20, 2);
        String plain = chain(
                "p",
                SOURCE,
                "cut 'project':{'fields':['acct','amount + 0 AS x']}",
                "v 'materializedView':{'groupByField':'acct'}");
        served.apply(plain);
        assertThat(view()).containsExactly("a,20");
        assertThat(served.apply(plain.replace("+ 0", "* 3")).getState()).isEqualTo(Change.State.REBUILT);
        delete(2);
        assertThat(view()).containsExactly("a,30");
        delete(1);
        assertThat(view()).isEmpty();
    }

    @Test
    void anEditBeforeASinkNeedsConsent() throws Exception {
        put(1, "a", 10, 1);
        String copy =
                chain("p", SOURCE, "big 'filter':{'expression':'.amount >= 10'}", "out 'sink':{'path':'out.csv'}");
        served.apply(copy);
        served.awaitRowsIn("p", written);

        Change change = served.applyWithLoss(copy.replace(">= 10", ">= 20"));
        assertThat(change.getError()).isEmpty();
        assertThat(change.getLossesList()).singleElement().asString().contains("the sink 'out'");
    }

    @Test
    void aWindowedCountFallsBackToTheWindowBefore() throws Exception {
        put(1, "a", 10, 1);
        put(2, "a", 10, 2);
        put(3, "a", 10, 61);
        served.apply(
                chain(
                        "p",
                        SOURCE.replace("'follow'", "'time':'ts','follow'"),
                        "v 'materializedView':{'groupByField':'acct','aggregationType':'count','enableWindowing':true,'windowSizeSeconds':60}"));
        assertThat(view()).containsExactly("a,1970-01-01T00:01:00Z,1970-01-01T00:02:00Z,1");
        put(2, "a", 10, 62);
        assertThat(view()).containsExactly("a,1970-01-01T00:01:00Z,1970-01-01T00:02:00Z,2");
        delete(2);
        put(3, "b", 10, 61);
        assertThat(view())
                .containsExactly(
                        "a,1970-01-01T00:00:00Z,1970-01-01T00:01:00Z,1",
                        "b,1970-01-01T00:01:00Z,1970-01-01T00:02:00Z,1");
        delete(1);
        assertThat(view()).containsExactly("b,1970-01-01T00:01:00Z,1970-01-01T00:02:00Z,1");
    }

    @Test
    void aViewOfAnAggregateLosesAnEmptiedGroup() throws Exception {
        put(1, "a", 10, 1);
        put(2, "b", 20, 2);
        put(3, "b", 5, 2);
        served.apply(chain(
                "p",
                SOURCE,
                "sum 'aggregate':{'by':['acct'],'aggregates':['sum(amount) AS total']}",
                "v 'materializedView':{'groupByField':'acct'}"));
        delete(1);
        delete(2);
        assertThat(view()).containsExactly("b,5");
    }

    @Test
    void aSinksTailShowsItsDeletesAndNoNodeShowsTheMarks() throws Exception {
        put(1, "a", 10, 1);
        delete(1);
        String copy = chain("p", SOURCE, "out 'sink':{'path':'out.csv'}");
        assertThat(served.validate(copy).getNodesList())
                .flatMap(NodeRows::getColumnsList)
                .noneMatch(column -> column.getName().startsWith("$"));
        served.apply(copy);
        served.awaitRowsIn("p", written);
        served.api.stopJob(Served.named("p"));
        assertThat(tail("out")).containsExactly("a,10,insert", "a,10,delete");
    }

    private void put(int id, String account, int amount, int second) throws IOException {
        write("{'$change':'update','$key':'%d','id':%d,'ts':'%s','acct':'%s','amount':%d}"
                .formatted(id, id, Instant.ofEpochSecond(second), account, amount));
    }

    private void delete(int id) throws IOException {
        write("{'$change':'delete','$key':'" + id + "'}");
    }

    private void write(String change) throws IOException {
        served.write("orders.jsonl", change.replace('\'', '"') + "\n");
        written++;
    }

    private List<String> view() throws Exception {
        served.awaitRowsIn("p", written);
        return served.view("v");
    }

    private List<String> amounts() throws Exception {
        return withoutIdAndTime(view());
    }

    private List<String> tail(String node) {
        return withoutIdAndTime(Served.textOf(served.api
                .tap(TapRequest.newBuilder().setName("p").setNode(node).build())
                .getRowsList()));
    }

    private static List<String> withoutIdAndTime(List<String> rows) {
        return rows.stream().map(row -> row.split(",", 3)[2]).toList();
    }
}
