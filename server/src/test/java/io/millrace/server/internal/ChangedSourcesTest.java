package io.millrace.server.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.server.internal.api.Job;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.Test;

/** A job goes on after its followed file has rotated, and after its bad row has been corrected. */
class ChangedSourcesTest extends ServerTest {
    @Test
    void aFileThatRotatedWhileTheServerWasDownIsReadToItsEnd() throws Exception {
        served.write("feed.csv", "k\na\nb\n");
        served.apply(counting(",'follow':true"));
        served.awaitRowsIn("p", 2);
        served.close();
        Path feed = served.folder.resolve("feed.csv");
        Files.writeString(feed, "a\n", StandardOpenOption.APPEND);
        Files.move(feed, served.folder.resolve("feed.csv.1"));

        served = new Served(served.folder);
        served.awaitRowsIn("p", 3);
        served.write("feed.csv", "k\na\na\nc\n");
        served.awaitRowsIn("p", 6);

        assertThat(served.view("v")).containsExactlyInAnyOrder("a,4", "b,1", "c,1");
    }

    @Test
    void aCorrectedRowLetsAFailedJobStart() throws Exception {
        served.write("feed.csv", "k\na\nb,oops\na\n");
        served.apply(counting(",'delimiter':','"));
        served.await("p", Job.State.FAILED);
        Files.writeString(served.folder.resolve("feed.csv"), "k\na\nb\na\n");

        assertThat(served.start("p").getError()).isEmpty();

        served.await("p", Job.State.FINISHED);
        assertThat(served.view("v")).containsExactlyInAnyOrder("a,2", "b,1");
    }

    private static String counting(String settings) {
        return chain(
                "p",
                "in 'source':{'path':'feed.csv'" + settings + "}",
                "v 'materializedView':{'groupByField':'k','aggregationType':'count'}");
    }
}
