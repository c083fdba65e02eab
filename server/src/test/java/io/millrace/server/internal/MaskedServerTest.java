package io.millrace.server.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.row.MaskKey;
import io.millrace.server.internal.access.ServerSettings;
import io.millrace.server.internal.api.ApplyResponse;
import io.millrace.server.internal.api.Job;
import io.millrace.server.internal.api.JobNode;
import io.millrace.server.internal.api.ListJobsRequest;
import io.millrace.server.internal.api.PreviewRequest;
import io.millrace.server.internal.api.PreviewResponse;
import io.millrace.server.internal.api.TapRequest;
import io.millrace.server.internal.api.ViewRequest;
import io.millrace.server.internal.api.WhyRequest;
import io.millrace.testservers.ClearValues;
import io.millrace.testservers.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A masked job on a server. Its folder, its outputs, its log and each answer are searched for the cards. */
class MaskedServerTest {
    private static final String ANN = "4111111111111111";
    private static final String BOB = "5555555555554444";
    private static final String EVE = "378282246310005";
    private static final List<String> CARDS = List.of(ANN, BOB, EVE);
    private static final MaskKey KEY = MaskKey.fromEnvironment().orElseThrow();
    private static final String PIPELINE = """
            {'name':'p','deadLetter':'bad.jsonl','late':'late.jsonl','graph':{'nodes':[
            {'id':'in','source':{'path':'payments.csv','follow':true,'time':'ts','timeUnit':'ms','maxOutOfOrderness':'1s',
                'schema':'card STRING MASKED KEEP LAST 4 AS last4, amount BIGINT, parts BIGINT'}},
            {'id':'black','source':{'path':'blacklist.csv','table':true,'schema':'card STRING MASKED'}},
            {'id':'some','filter':{'expression':'card <> ^LITERAL^ AND amount * parts > 0'}},
            {'id':'met','join':{'type':'lookup','on':['card'],'keepUnmatched':true}},
            {'id':'last','materializedView':{'groupByField':'card'}},
            {'id':'sum','window':{'size':'10s','by':['card'],'aggregates':['sum(amount) AS n']}},
            {'id':'out','sink':{'path':'out.csv'}}],
            'edges':[{'from':'in','to':'some'},{'from':'some','to':'met'},{'from':'black','to':'met'},{'from':'met','to':'last'},
            {'from':'met','to':'sum'},{'from':'sum','to':'out'}]}}""";

    private final List<Object> said = new CopyOnWriteArrayList<>();
    private final Handler log = new Handler() {
        @Override
        public void publish(LogRecord record) {
            said.add(record.getMessage() + record.getThrown());
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    };
    private Served served;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        Logger.getLogger("").addHandler(log);
        ServerSettings local = ServerSettings.local(folder.resolve("data"), folder, Served.TOKEN);
        served = new Served(
                folder,
                new ServerSettings(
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
                        local.journal(),
                        said::add));
        write(
                "payments.csv",
                "ts,card,amount,parts\n1000,ANN,10,1\n2000,BOB,20,1\n3000,EVE,30,1\n3500,ANN,5,9223372036854775807\n3600,ANN\n3800,7,ANN 7,1\n20000,ANN,1,1\n");
        write("blacklist.csv", "card,why\nBOB,stolen\n");
    }

    @AfterEach
    void nothingHasACard() throws IOException {
        served.close();
        Logger.getLogger("").removeHandler(log);
        assertThat(said.toString()).doesNotContain(CARDS).doesNotContain("ann@example.com");
        assertThat(ClearValues.filesWith(CARDS, served.folder))
                .containsExactly(served.folder.resolve("blacklist.csv"), served.folder.resolve("payments.csv"));
    }

    @Test
    void aJobOutlastsARestartAndAnEditedBlacklist() throws Exception {
        String pipeline = PIPELINE.replace("LITERAL", KEY.token(EVE));
        PreviewResponse preview = heard(served.api.preview(PreviewRequest.newBuilder()
                .setFile(Served.file(pipeline))
                .putSamples("black", "card,why\n" + ANN + ",lost\n")
                .build()));
        assertThat(preview.toString()).contains(KEY.token(ANN), "lost");
        assertThat(heard(served.apply(pipeline)).getError()).isEmpty();
        served.awaitRowsIn("p", 8);
        assertThat(lookUp(BOB)).containsExactly("2000," + KEY.token(BOB) + ",20,1,4444,stolen");
        assertThat(lookUp(EVE)).isEmpty();
        assertThat(heard(served.api.why(WhyRequest.newBuilder()
                                .setName("p")
                                .setSequence(4)
                                .build()))
                        .toString())
                .contains(KEY.token(BOB), "stolen");

        write("blacklist.csv", "ANN,lost\n");
        served.restart();
        write("payments.csv", "1500,BOB,99,1\n21000,ANN,2,1\n");
        served.awaitRowsIn("p", 10);
        assertThat(lookUp(ANN)).containsExactly("21000," + KEY.token(ANN) + ",2,1,1111,NULL");

        assertThat(heard(served.apply(pipeline)).getError()).isEmpty();
        write("payments.csv", "22000,ANN,3,1\n");
        Servers.await("the new blacklist holds", () -> lookUp(ANN).toString().contains("lost"));
        for (JobNode node : heard(served.detail("p")).getNodesList()) {
            heard(served.api.tap(
                    TapRequest.newBuilder().setName("p").setNode(node.getId()).build()));
        }
        heard(served.get("/metrics", Served.TOKEN).contentUtf8());
        assertThat(heard(served.api.stopJob(Served.named("p"))))
                .extracting(Job::getLate, Job::getBad)
                .containsExactly(1L, 3L);
        assertThat(lookUp(ANN)).containsExactly("22000," + KEY.token(ANN) + ",3,1,1111,lost");
        assertThat(served.read("late.jsonl")).contains(KEY.token(BOB));
        assertThat(served.read("out.csv")).contains(KEY.token(ANN), KEY.token(BOB));
        try (Stream<Path> files = Files.walk(served.folder.resolve("data"))) {
            assertThat(files)
                    .allSatisfy(file -> assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                            .as("%s", file)
                            .endsWith("------"));
        }
    }

    @Test
    void aFileWithAClearValueIsNotStored() {
        ApplyResponse literal = heard(served.api.apply(
                Served.request(PIPELINE.replace("LITERAL", EVE)).build()));
        assertThat(literal.getProblemsList())
                .anySatisfy(problem -> assertThat(problem.getMessage()).contains("write '" + KEY.token(EVE) + "'"));
        ApplyResponse comment = heard(
                served.api.apply(Served.request("// was " + EVE + "\n" + PIPELINE.replace("LITERAL", KEY.token(EVE)))
                        .build()));
        assertThat(comment.getProblemsList())
                .anySatisfy(problem -> assertThat(problem.getMessage()).contains("a card's number"));
        assertThat(served.errorsOf("""
                {'name':'q','query':'cat payments.csv --schema \\'card STRING MASKED\\' | grep [.card == \\'ann@example.com\\']'}""")).singleElement().asString().contains(KEY.token("ann@example.com"));
        assertThat(heard(served.api.apply(Served.request(PIPELINE.replace("LITERAL", "ann@example.com"))
                                .build()))
                        .getProblemsList())
                .anySatisfy(problem -> assertThat(problem.getExcerpt()).contains("card <> '***************'"));
        assertThat(served.api.listJobs(ListJobsRequest.getDefaultInstance()).getJobsList())
                .isEmpty();
    }

    private List<String> lookUp(String card) {
        return Served.textOf(heard(served.api.getView(
                        ViewRequest.newBuilder().setView("last").setKey(card).build()))
                .getRowsList());
    }

    private <T> T heard(T answer) {
        said.add(answer);
        return answer;
    }

    private void write(String name, String text) throws IOException {
        served.write(name, text.replace("ANN", ANN).replace("BOB", BOB).replace("EVE", EVE));
    }
}
