package io.millrace.server.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.server.internal.api.Job;
import io.millrace.server.internal.api.NodeRows;
import io.millrace.server.internal.api.PreviewRequest;
import io.millrace.server.internal.api.Validation;
import io.millrace.server.internal.store.DataFolder;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** Files that would give a wrong answer are refused before a job starts. */
class FileChecksTest extends ServerTest {
    @Test
    void aWindowNeedsTheTimeOfAFileThatIsReadFlatOut() {
        assertThat(served.errorsOf(counting("")))
                .singleElement()
                .asString()
                .startsWith("in: ")
                .contains("\"time\": \"ts\"", "\"time\": \"PROCTIME()\"");
        for (String setting : new String[] {",'time':'ts'", ",'time':'PROCTIME()'", ",'follow':true", ",'rate':9"}) {
            assertThat(served.errorsOf(counting(setting))).isEmpty();
        }
        Validation previewed = served.api
                .preview(PreviewRequest.newBuilder()
                        .setFile(Served.file(counting("")))
                        .build())
                .getResult();
        assertThat(previewed.getValid()).isFalse();
        assertThat(previewed.getNodesList()).extracting(NodeRows::getRowCount).containsExactly(4L, 0L, 0L);
    }

    @Test
    void aStoredPipelineThatNamesNoTimeStillStarts() throws Exception {
        served.apply(counting(",'time':'PROCTIME()','follow':true"));
        served.awaitRowsIn("p", 4);
        served.close();
        try (DataFolder data = DataFolder.open(served.folder.resolve("data"))) {
            data.write(
                    "p",
                    data.read("p").toBuilder()
                            .setFile(Served.file(counting("")))
                            .build());
        }
        served = new Served(served.folder);
        served.await("p", Job.State.FINISHED);
        assertThat(served.view("v")).singleElement().asString().endsWith(",4");
        assertThat(served.detail("p").getWarningsList()).anyMatch(line -> line.contains("the time column 'ts'"));
    }

    @Test
    void aTableThatRepeatsAKeyIsNotApplied() throws IOException {
        served.write("cards.csv", "card,city\na,Oslo\nb\na,Bern\n");
        String json = """
                {'name':'p','onError':'drop','query':'SELECT city FROM t JOIN c USING (card)',
                 'inputs':{'t':'payments.csv','c':{'path':'cards.csv','table':true}}}""";
        assertThat(served.api.apply(Served.request(json).build()).getProblemsList())
                .anyMatch(problem -> problem.getMessage().matches(".*cards.csv line 2 and .*cards.csv line 4.*"));
        assertThat(served.apply(json.replace("JOIN", "LOOKUP JOIN")).getError()).isEmpty();
    }

    private static String counting(String settings) {
        return chain(
                "p",
                "in 'source':{'path':'payments.csv'" + settings + "}",
                "w 'window':{'size':'36500d','aggregates':['count(*) AS n']}",
                "v 'materializedView':{'groupByField':'window_end'}");
    }
}
