package io.millrace.server.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.server.internal.api.Change;
import io.millrace.server.internal.api.Job;
import io.millrace.server.internal.api.StartJobRequest;
import io.millrace.testservers.Servers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A job that has failed took no last checkpoint, so its next start makes the outputs since the one before again. */
class UnwrittenRowsTest extends ServerTest {
    private static final String PIPELINE = chain(
            "p",
            "in 'source':{'path':'payments.csv','follow':true}",
            "some 'filter':{'expression':'.amount > 0'}",
            "cut 'project':{'fields':['amount']}",
            "out 'sink':{'path':'out.csv'}");

    @ParameterizedTest
    @CsvSource({"> 0, > 50", "out.csv, new.csv", "payments.csv, other.csv"})
    void aVersionThatWouldWriteThemOtherwiseNeedsConsent(String from, String to) throws Exception {
        served.write("other.csv", "card,amount\nz,1\n");
        failAfterFourRows();

        assertThat(served.applyWithLoss(PIPELINE.replace(from, to)).getLossesList())
                .anySatisfy(loss -> assertThat(loss).contains("'out'", "unwritten", "start the old version"));
    }

    @Test
    void onceTheOldVersionHasWrittenThemNothingIsLost() throws Exception {
        failAfterFourRows();
        served.api.startJob(StartJobRequest.newBuilder().setName("p").addSkip(5).build());
        served.api.stopJob(Served.named("p"));

        assertThat(served.apply(PIPELINE.replace("> 0", "> 50")).getLossesList())
                .isEmpty();

        served.start("p");
        served.write("payments.csv", "2025-01-01T00:02:00Z,a,7\n2025-01-01T00:02:00Z,a,60\n");
        assertThat(outputAfter(7)).isEqualTo("amount\n5\n70\n20\n100\n60\n");
    }

    @Test
    void aVersionThatWritesThemAlikeNeedsNone() throws Exception {
        failAfterFourRows();

        Change change = served.apply(PIPELINE.replace("'name':'p'", "'name':'p','onError':'drop'"));

        assertThat(change.getError()).isEmpty();
        assertThat(outputAfter(5)).isEqualTo("amount\n5\n70\n20\n100\n");
    }

    @Test
    void aJobThatFailedBeforeItsFirstResultHasNone() throws Exception {
        served.apply(PIPELINE.replace("['amount']", "['cast(card AS bigint) AS amount']"));
        served.await("p", Job.State.FAILED);

        assertThat(served.api
                        .plan(Served.request(PIPELINE).build())
                        .getChanges(0)
                        .getLossesList())
                .noneMatch(loss -> loss.contains("unwritten"));
    }

    private void failAfterFourRows() throws Exception {
        served.apply(PIPELINE);
        Servers.await("its rows are out", () -> served.job("p").getRowsOut() == 4);
        served.write("payments.csv", "2025-01-01T00:02:00Z,a,lots\n");
        served.await("p", Job.State.FAILED);
    }

    private String outputAfter(long rows) throws Exception {
        served.awaitRowsIn("p", rows);
        served.api.stopJob(Served.named("p"));
        return served.read("out.csv");
    }
}
