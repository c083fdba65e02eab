package io.millrace.server.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.journal.PrivateFiles;
import io.millrace.server.internal.access.ServerSettings;
import io.millrace.server.internal.api.Job;
import io.millrace.server.internal.api.ListConnectionsRequest;
import io.millrace.server.internal.api.StartJobRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What befalls one job's files or memory leaves the others alone, and is never passed over. */
class IsolationTest extends ServerTest {
    private static String totals(String name, String source) {
        return chain(
                name,
                "in 'source':{'path':'" + source + "','follow':true}",
                "sum 'aggregate':{'by':['card'],'aggregates':['sum(amount) AS n']}",
                "v 'materializedView':{'groupByField':'card'}");
    }

    @BeforeEach
    void applyTwo() throws Exception {
        for (String name : List.of("p", "other")) {
            served.apply(totals(name, "payments.csv"));
            served.awaitRowsIn(name, 4);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMissingJournalFailsItsJobUntilItIsBack(boolean leavesEmptyFolder) throws Exception {
        served.close();
        Path journal = served.folder.resolve("data/pipelines/p/journal-1");
        Path copy = Files.move(journal, served.folder.resolve("copy"));
        if (leavesEmptyFolder) {
            Files.createDirectory(journal);
        }
        served.open();

        assertThat(served.job("p").getState()).isEqualTo(Job.State.FAILED);
        assertThat(served.start("p").getError()).contains("journal-1 is missing", "--allow-loss");
        assertThatThrownBy(() -> served.view("p/v")).hasMessageContaining("is missing");
        served.await("other", Job.State.RUNNING);

        Files.deleteIfExists(journal);
        Files.move(copy, journal);
        assertThat(served.start("p")).extracting(Job::getState, Job::getError).containsExactly(Job.State.RUNNING, "");
        assertThat(served.view("p/v")).containsExactly("a,125", "b,70");
    }

    @Test
    void aJobWhoseJournalIsGoneStartsFromNothingOnlyWithConsent() throws Exception {
        served.api.stopJob(Served.named("p"));
        PrivateFiles.deleteFolder(served.folder.resolve("data/pipelines/p/journal-1"));

        assertThat(served.start("p").getFixesList())
                .extracting(Job.Fix::getSetting)
                .containsExactly("allowLoss");
        assertThat(served.api
                        .startJob(StartJobRequest.newBuilder()
                                .setName("p")
                                .setAllowLoss(true)
                                .build())
                        .getState())
                .isEqualTo(Job.State.RUNNING);
    }

    @ParameterizedTest
    @CsvSource({"edited, is damaged", "newer, has format 9", "gone, but no file"})
    void aRecordThatCannotBeReadFailsItsOwnJobAndIsLeftAlone(String fault, String error) throws Exception {
        served.close();
        Path record = served.folder.resolve("data/pipelines/p/pipeline");
        String whole = Files.readString(record);
        String broken = fault.equals("edited")
                ? whole.replace("sum", "max")
                : whole.replace("millrace-server 2", "millrace-server 9");
        Files.delete(record);
        if (!fault.equals("gone")) {
            Files.writeString(record, broken);
        }
        Files.writeString(served.folder.resolve("data/pipelines/notes.txt"), "");
        served.open();

        served.await("other", Job.State.RUNNING);
        assertThat(served.start("p").getState()).isEqualTo(Job.State.FAILED);
        assertThat(served.job("p").getError()).contains(error);
        assertThatThrownBy(() -> served.api.stopJob(Served.named("p"))).hasMessageContaining(error);
        served.restart();
        assertThat(Files.exists(record) ? Files.readString(record) : broken).isEqualTo(broken);
        assertThat(Files.exists(record)).isEqualTo(!fault.equals("gone"));

        Files.writeString(record, whole);
        assertThat(served.start("p").getState()).isEqualTo(Job.State.RUNNING);
        assertThat(served.view("p/v")).containsExactly("a,125", "b,70");
    }

    @ParameterizedTest
    @ValueSource(strings = {"pipeline", "journal-1"})
    void aVersionTakesThePlaceOfWhatIsLostOnlyWithConsent(String lost) throws Exception {
        served.close();
        Files.move(served.folder.resolve("data/pipelines/p").resolve(lost), served.folder.resolve("copy"));
        served.open();

        assertThat(served.applyWithLoss(totals("p", "payments.csv").replace("sum(amount)", "max(amount)"))
                        .getLossesList())
                .singleElement()
                .asString()
                .startsWith("it starts from nothing");

        served.awaitRowsIn("p", 4);
        assertThat(served.view("p/v")).containsExactly("a,100", "b,70");
    }

    @Test
    void damagedConnectionsStopOnlyWhatNeedsThem() throws Exception {
        served.close();
        Path connections = Files.writeString(served.folder.resolve("data/connections"), "junk");
        served.open();

        served.await("p", Job.State.RUNNING);
        assertThat(served.errorsOf(chain(
                        "q", "in 'source':{'path':'payments.csv'}", "out 'sink':{'connection':'db','table':'t'}")))
                .singleElement()
                .asString()
                .contains("connections is damaged");
        assertThatThrownBy(() -> served.api.listConnections(ListConnectionsRequest.getDefaultInstance()))
                .hasMessageContaining("is damaged");
        Files.delete(connections);
        assertThat(served.api
                        .listConnections(ListConnectionsRequest.getDefaultInstance())
                        .getConnectionsList())
                .isEmpty();
    }

    @Test
    void aJobThatGrowsFailsBeforeItTakesWhatAnotherWasPromised(@TempDir Path folder) throws Exception {
        ServerSettings local = ServerSettings.local(folder.resolve("data"), folder, Served.TOKEN);
        ServerSettings small = new ServerSettings(
                local.data(),
                local.address(),
                local.tls(),
                local.token(),
                folder,
                local.allowedFolders(),
                local.servers(),
                local.geoIp(),
                local.jobs(),
                32 << 20,
                local.journal(),
                local.log());
        try (Served tight = new Served(folder, small)) {
            for (String name : List.of("hog", "modest")) {
                tight.write(name + ".csv", "card,amount\nc,1\n");
                tight.apply(totals(name, name + ".csv"));
            }
            assertThat(tight.job("modest").getStatePromisedBytes())
                    .as("a quarter of the 14 MiB for state")
                    .isEqualTo(7 << 19);

            tight.write("hog.csv", cards(200_000));
            tight.await("hog", Job.State.FAILED);

            assertThat(tight.job("hog").getError()).contains("promised to them");
            Matcher held = Pattern.compile("the job holds (\\d+)")
                    .matcher(tight.job("hog").getError());
            assertThat(held.find()).isTrue();
            assertThat(Long.parseLong(held.group(1)))
                    .as("the other three quarters, but for its last step")
                    .isBetween(9L << 20, 21L << 19);
            tight.write("modest.csv", cards(10_000));
            tight.awaitRowsIn("modest", 10_001);
            assertThat(tight.job("modest").getState()).isEqualTo(Job.State.RUNNING);
        }
    }

    private static String cards(int count) {
        return IntStream.range(0, count).mapToObj(card -> "c" + card + ",1\n").collect(Collectors.joining());
    }
}
