package io.millrace.server.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.linecorp.armeria.client.BlockingWebClient;
import com.linecorp.armeria.client.grpc.GrpcClients;
import com.linecorp.armeria.common.AggregatedHttpResponse;
import com.linecorp.armeria.common.auth.AuthToken;
import io.millrace.server.internal.access.ServerSettings;
import io.millrace.server.internal.api.ApplyRequest;
import io.millrace.server.internal.api.ApplyResponse;
import io.millrace.server.internal.api.Change;
import io.millrace.server.internal.api.ControlGrpc;
import io.millrace.server.internal.api.Job;
import io.millrace.server.internal.api.JobDetail;
import io.millrace.server.internal.api.JobRequest;
import io.millrace.server.internal.api.PipelineFile;
import io.millrace.server.internal.api.Row;
import io.millrace.server.internal.api.StartJobRequest;
import io.millrace.server.internal.api.ValidateRequest;
import io.millrace.server.internal.api.Validation;
import io.millrace.server.internal.api.ViewRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A server in this JVM on a folder of a test's, and a gRPC client of it. JSON is written with single quotes, and a caret for SQL's own. */
final class Served implements AutoCloseable {
    static final String TOKEN = "test-token";

    final Path folder;
    ControlGrpc.ControlBlockingStub api;

    private final ServerSettings settings;
    private final AtomicLong clockNs = new AtomicLong();
    private MillraceServer server;

    Served(Path folder) throws IOException {
        this(folder, ServerSettings.local(folder.resolve("data"), folder, TOKEN));
    }

    Served(Path folder, ServerSettings settings) throws IOException {
        this.folder = folder;
        this.settings = settings;
        open();
    }

    String url() {
        return "http://127.0.0.1:" + server.port();
    }

    void restart() throws IOException {
        close();
        open();
    }

    AggregatedHttpResponse get(String path, String token) {
        return BlockingWebClient.of(url().replace("http:", "h1c:"))
                .prepare()
                .get(path)
                .header("authorization", "Bearer " + token)
                .execute();
    }

    Job job(String name) {
        return detail(name).getJob();
    }

    Job start(String name) {
        return api.startJob(StartJobRequest.newBuilder().setName(name).build());
    }

    /** Moves the clock of taps and of waits, and has the server look at it. */
    void pass(Duration time) {
        clockNs.addAndGet(time.toNanos());
        server.scheduler().sample();
    }

    void write(String name, String text) throws IOException {
        Files.writeString(folder.resolve(name), text, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    String read(String name) throws IOException {
        return Files.readString(folder.resolve(name));
    }

    static PipelineFile file(String json) {
        return file("test.millrace.json", json);
    }

    static PipelineFile file(String path, String json) {
        return PipelineFile.newBuilder()
                .setPath(path)
                .setText(json.replace('\'', '"').replace('^', '\''))
                .build();
    }

    static ApplyRequest.Builder request(String... files) {
        return ApplyRequest.newBuilder()
                .addAllFiles(Stream.of(files).map(Served::file).toList());
    }

    /** It checks that the plan foretold it, and that nothing is lost. */
    Change apply(String json) {
        return apply(request(json));
    }

    /** It checks that it is refused without consent, and then gives that. */
    Change applyWithLoss(String json) {
        ApplyResponse refused = api.apply(request(json).build());
        assertThat(refused.getRefusal()).as(refused.toString()).isEqualTo(ApplyResponse.Refusal.LOSS);
        return apply(request(json).setAllowLoss(true));
    }

    Change apply(ApplyRequest.Builder request) {
        ApplyResponse planned = api.plan(request.build());
        ApplyResponse applied = api.apply(request.setPlanId(planned.getPlanId()).build());
        assertThat(applied.getRefusal()).as(applied.toString()).isEqualTo(ApplyResponse.Refusal.NOT_REFUSED);
        assertThat(applied.getChangesList()).as(applied.toString()).hasSize(1);
        assertThat(applied.getChanges(0).toBuilder().clearError().clearLive().build())
                .isEqualTo(planned.getChanges(0));
        return applied.getChanges(0);
    }

    Validation validate(String json) {
        return api.validate(ValidateRequest.newBuilder().addFiles(file(json)).build())
                .getFiles(0);
    }

    /** Each as its node, and its message. */
    List<String> errorsOf(String json) {
        return validate(json).getProblemsList().stream()
                .filter(problem -> !problem.getWarning())
                .map(problem -> problem.getNode() + ": " + problem.getMessage())
                .toList();
    }

    JobDetail detail(String name) {
        return api.getJob(named(name));
    }

    static JobRequest named(String name) {
        return JobRequest.newBuilder().setName(name).build();
    }

    void await(String name, Job.State state) throws Exception {
        io.millrace.testservers.Servers.await(
                name + " is " + state, () -> detail(name).getJob().getState() == state);
    }

    void awaitRowsIn(String name, long rows) throws Exception {
        io.millrace.testservers.Servers.await(
                name + " has read " + rows, () -> detail(name).getJob().getRowsIn() >= rows);
    }

    List<String> view(String name) {
        return textOf(
                api.getView(ViewRequest.newBuilder().setView(name).build()).getRowsList());
    }

    /** Each with commas between its values. */
    static List<String> textOf(List<Row> rows) {
        return rows.stream()
                .map(row -> row.getCellsList().stream()
                        .map(cell -> cell.hasText() ? cell.getText() : "NULL")
                        .collect(Collectors.joining(",")))
                .toList();
    }

    @Override
    public void close() throws IOException {
        server.close();
    }

    void open() throws IOException {
        server = MillraceServer.start(settings, clockNs::get);
        api = GrpcClients.builder(url())
                .auth(AuthToken.ofOAuth2(server.token()))
                .responseTimeoutMillis(0)
                .build(ControlGrpc.ControlBlockingStub.class);
    }
}
