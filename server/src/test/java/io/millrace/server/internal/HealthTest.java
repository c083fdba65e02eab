package io.millrace.server.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.linecorp.armeria.common.HttpStatus;
import io.millrace.server.internal.api.Job;
import io.millrace.server.internal.api.JobDetail;
import io.millrace.server.internal.api.Obstacle;
import io.millrace.server.internal.api.StartJobRequest;
import io.millrace.testservers.Servers;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class HealthTest extends ServerTest {
    private static final String TIMED =
            "in 'source':{'path':'payments.csv','follow':true,'time':'ts','maxOutOfOrderness':'0s'}";
    private static final String MINUTES = "w 'window':{'size':'1m','aggregates':['count(*) AS n']}";

    @Test
    void aQuietInputShowsOnceAResultIsOverdue() throws Exception {
        served.apply(chain("p", TIMED, MINUTES));
        Servers.await("the first minute is out", () -> served.job("p").getRowsOut() == 1);
        served.pass(Duration.ZERO);

        served.pass(Duration.ofSeconds(55));
        assertThat(served.job("p").getObstaclesList())
                .as("the last row is of 01:04")
                .isEmpty();
        assertThat(served.get("/ready", "").status()).isEqualTo(HttpStatus.OK);
        served.pass(Duration.ofSeconds(1));

        assertThat(served.job("p").getObstaclesList()).singleElement().satisfies(obstacle -> {
            assertThat(obstacle.getReason()).isEqualTo(Obstacle.Reason.QUIET_INPUT);
            assertThat(obstacle.getNode()).isEqualTo("in");
            assertThat(obstacle.getCause()).contains("no new rows", "idleTimeout");
        });
        assertThat(served.get("/ready", "").status()).isEqualTo(HttpStatus.OK);
        assertThat(served.get("/ready", "").contentUtf8()).doesNotContain("QUIET_INPUT");
        assertThat(served.get("/ready/p", Served.TOKEN).contentUtf8())
                .contains("\"ready\":true", "QUIET_INPUT", "no new rows");
        assertThat(served.get("/metrics", Served.TOKEN).contentUtf8())
                .contains(
                        "millrace_job_ready{pipeline=\"p\"} 1.0", "node=\"in\",pipeline=\"p\",reason=\"QUIET_INPUT\"}");

        served.write("payments.csv", "2025-01-01T00:02:01Z,a,1\n");
        Servers.await("the second minute is out", () -> served.job("p").getRowsOut() == 2);
        assertThat(served.job("p").getObstaclesList()).isEmpty();
    }

    @Test
    void aQuietInputThatHoldsNothingBackIsNoObstacle() throws Exception {
        served.apply(chain("totals", TIMED, "sum 'aggregate':{'aggregates':['count(*) AS n']}"));
        served.apply(chain("idle", TIMED.replace("'0s'", "'0s','idleTimeout':'1h'"), MINUTES));
        served.awaitRowsIn("totals", 4);
        served.awaitRowsIn("idle", 4);
        served.pass(Duration.ZERO);

        served.pass(Duration.ofMinutes(30));

        assertThat(served.get("/ready", "").status()).isEqualTo(HttpStatus.OK);
        assertThat(served.get("/ready/none", "").status()).isEqualTo(HttpStatus.SERVICE_UNAVAILABLE);
    }

    @Test
    void ofTwoInputsOnlyTheOneThatIsBehindIsNamed() throws Exception {
        served.write("refunds.csv", "ts,card,amount\n2025-01-01T00:00:01Z,a,1\n2025-01-01T00:00:02Z,a,1\n");
        String input = "{'path':'%s.csv','follow':true,'time':'ts','maxOutOfOrderness':'0s'}";
        served.apply(
                "{'name':'p','query':'SELECT count(*) AS n FROM (SELECT card FROM a UNION ALL SELECT card FROM b) GROUP BY TumblingWindow(^1m^)','inputs':{'a':"
                        + input.formatted("payments") + ",'b':" + input.formatted("refunds") + "}}");
        served.awaitRowsIn("p", 6);

        Servers.await("a wait shows", () -> {
            served.pass(Duration.ofMillis(500));
            return served.job("p").getObstaclesCount() > 0;
        });

        assertThat(served.job("p").getObstaclesList())
                .extracting(Obstacle::getNode)
                .containsExactly("b");
    }

    @Test
    void aStartThatWaitsForAFirstRowNamesTheSource() throws Exception {
        served.write("later.csv", "card,amount\n");
        served.apply(chain("p", "in 'source':{'path':'later.csv','follow':true}", "i 'inspector':{}"));

        served.pass(Duration.ofSeconds(3));

        assertThat(served.job("p").getObstaclesList())
                .extracting(Obstacle::getNode)
                .containsExactly("in");
    }

    @Test
    void anErrorLeavesAJobThatRunsAgainAndStaysAmongItsWarnings() throws Exception {
        long beforeMs = System.currentTimeMillis();
        served.apply(chain("p", TIMED, "i 'inspector':{}"));
        served.write("payments.csv", "2025-01-01T00:02:01Z,a,lots\n");
        served.await("p", Job.State.FAILED);
        Job failed = served.job("p");
        assertThat(failed.getObstaclesList()).extracting(Obstacle::getReason).containsExactly(Obstacle.Reason.FAILED);
        assertThat(served.get("/ready", Served.TOKEN).contentUtf8()).contains("\"ready\":false", "lots");

        served.api.startJob(StartJobRequest.newBuilder()
                .setName("p")
                .addSkip(Long.parseLong(failed.getFixes(0).getValue()))
                .build());

        JobDetail well = served.detail("p");
        assertThat(well.getJob().getError()).isEmpty();
        assertThat(well.getJob().getFixesList()).isEmpty();
        assertThat(well.getWarningsList()).anyMatch(warning -> warning.endsWith(failed.getError()));
        assertThat(well.getWarningTimesMsList())
                .hasSameSizeAs(well.getWarningsList())
                .contains(failed.getErrorTimeMs())
                .allMatch(ms -> ms >= beforeMs);
        served.restart();
        assertThat(served.job("p").getError()).isEmpty();
    }
}
