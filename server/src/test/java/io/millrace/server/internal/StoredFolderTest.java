package io.millrace.server.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.JournalOptions;
import io.millrace.server.internal.access.ServerSettings;
import io.millrace.server.internal.api.Change;
import io.millrace.server.internal.api.Job;
import io.millrace.server.internal.api.ListConnectionsRequest;
import io.millrace.server.internal.api.StartJobRequest;
import io.millrace.server.internal.store.DataFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoredFolderTest {
    @TempDir
    Path folder;

    /** The zip is a folder of format 1, whose one pipeline was stopped after the four payments. It is never made again. */
    @Test
    void aFolderOfTheFirstFormatOpensAndItsJobGoesOn() throws Exception {
        unpack();
        try (DataFolder data = DataFolder.open(folder.resolve("data"))) {
            data.write(
                    "minutes",
                    data.read("minutes").toBuilder()
                            .setFolder(folder.toString())
                            .build());
        }
        Files.writeString(
                folder.resolve("payments.csv"),
                ServerTest.PAYMENTS + "2025-01-01T00:01:30Z,a,11\n2025-01-01T00:02:00Z,b,1\n");
        Files.writeString(folder.resolve("cards.csv"), "card,city\na,Oslo\nb,Rome\n");
        try (Served served = new Served(folder)) {
            assertThat(served.api
                            .listConnections(ListConnectionsRequest.getDefaultInstance())
                            .getConnections(0)
                            .getSecretsList())
                    .containsExactly("password");
            assertThat(served.detail("minutes").getJob().getState()).isEqualTo(Job.State.STOPPED);
            assertThat(served.view("counts")).containsExactly("a,3", "b,1");

            served.api.startJob(StartJobRequest.newBuilder().setName("minutes").build());
            served.awaitRowsIn("minutes", 8);
            assertThat(served.view("counts")).containsExactly("a,4", "b,2");
            assertThat(served.view("cities"))
                    .as("the window that was open has 100 from before")
                    .containsExactly(
                            "Oslo,2025-01-01T00:01:00Z,2025-01-01T00:02:00Z,111",
                            "Rome,2025-01-01T00:00:00Z,2025-01-01T00:01:00Z,70");
        }
    }

    @Test
    void whereRetentionHasTakenRowsOnlyTheChangedStateStartsEmpty() throws Exception {
        ServerSettings local = ServerSettings.local(folder.resolve("data"), folder, Served.TOKEN);
        ServerSettings forgetful = new ServerSettings(
                local.data(),
                local.address(),
                local.tls(),
                local.token(),
                folder,
                local.allowedFolders(),
                local.servers(),
                local.geoIp(),
                local.jobs(),
                local.directMemoryBytes(),
                journal -> JournalOptions.in(journal).keepCheckpoints(1).retainFor(Duration.ofNanos(1)),
                local.log());
        String json = ServerTest.chain(
                "p",
                "in 'source':{'path':'n.csv','follow':true}",
                "sum 'aggregate':{'by':['k'],'aggregates':['sum(n) AS n']}",
                "last 'materializedView':{'groupByField':'k'}");
        try (Served served = new Served(folder, forgetful)) {
            served.write("n.csv", "k,n\na,1\nb,1\n");
            served.apply(json);
            for (int rows = 2; rows < 5; rows++) {
                served.awaitRowsIn("p", rows);
                served.restart();
                served.write("n.csv", "a,1\n");
            }
            served.awaitRowsIn("p", 5);
            assertThat(served.applyWithLoss(json.replace("sum(n)", "sum(n * 10)")))
                    .extracting(Change::getState, Change::getError)
                    .containsExactly(Change.State.PARTLY_KEPT, "");
            served.write("n.csv", "a,2\n");
            served.awaitRowsIn("p", 6);
            assertThat(served.view("last")).as("no row of the old version").containsExactly("a,20");
        }
    }

    private void unpack() throws IOException {
        try (ZipInputStream zip = new ZipInputStream(StoredFolderTest.class.getResourceAsStream("server-v1.zip"))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                Path file = folder.resolve("data").resolve(entry.getName());
                Files.createDirectories(file.getParent());
                Files.copy(zip, file);
            }
        }
    }
}
