package io.millrace.server.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.linecorp.armeria.client.BlockingWebClient;
import com.linecorp.armeria.client.ClientFactory;
import com.linecorp.armeria.client.WebClient;
import com.linecorp.armeria.client.grpc.GrpcClients;
import com.linecorp.armeria.common.AggregatedHttpResponse;
import com.linecorp.armeria.common.HttpStatus;
import com.linecorp.armeria.common.MediaType;
import com.linecorp.armeria.common.auth.AuthToken;
import com.linecorp.armeria.common.grpc.GrpcSerializationFormats;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse;
import io.grpc.health.v1.HealthGrpc;
import io.millrace.server.internal.access.ServerSettings;
import io.millrace.server.internal.api.ControlGrpc;
import io.millrace.server.internal.api.Job;
import io.millrace.server.internal.api.JobNode;
import io.millrace.server.internal.api.PreviewRequest;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PortTest extends ServerTest {
    private static final String COUNT = "{'name':'p','query':'cat payments.csv | wc'}";

    @Test
    void onePortAnswersGrpcGrpcWebAndJson() {
        served.apply(COUNT);
        for (var format : List.of(
                GrpcSerializationFormats.PROTO,
                GrpcSerializationFormats.PROTO_WEB,
                GrpcSerializationFormats.PROTO_WEB_TEXT)) {
            assertThat(GrpcClients.builder(served.url())
                            .serializationFormat(format)
                            .auth(AuthToken.ofOAuth2(Served.TOKEN))
                            .build(ControlGrpc.ControlBlockingStub.class)
                            .getJob(Served.named("p"))
                            .getText())
                    .isEqualTo(Served.file(COUNT).getText());
        }
        assertThat(post("GetJob", "{\"name\":\"p\"}", Served.TOKEN).contentUtf8())
                .contains("\"name\":\"p\"", "\"late\":\"0\"");
        assertThat(post("Apply", "{\"prnue\":true}", Served.TOKEN).contentUtf8())
                .contains("INVALID_ARGUMENT", "prnue");
        assertThat(post("Apply", "{", Served.TOKEN).contentUtf8()).contains("INVALID_ARGUMENT", "not this method");
    }

    @Test
    void everyCallButHealthNeedsTheToken() {
        ControlGrpc.getServiceDescriptor()
                .getMethods()
                .forEach(method -> Stream.of("", Served.TOKEN + "x")
                        .forEach(token -> assertThat(post(method.getBareMethodName(), "{}", token)
                                        .status())
                                .isEqualTo(HttpStatus.UNAUTHORIZED)));
        assertThatThrownBy(() -> GrpcClients.newClient(served.url(), ControlGrpc.ControlBlockingStub.class)
                        .getJob(Served.named("p")))
                .hasMessageContaining("UNAUTHENTICATED");
        assertThat(web().get("/metrics").status()).isEqualTo(HttpStatus.UNAUTHORIZED);
        assertThat(web().get("/health").status()).isEqualTo(HttpStatus.OK);
        assertThat(web().get("/health").headers().get("access-control-allow-origin"))
                .isNull();
        assertThat(GrpcClients.newClient(served.url(), HealthGrpc.HealthBlockingStub.class)
                        .check(HealthCheckRequest.getDefaultInstance())
                        .getStatus())
                .isEqualTo(HealthCheckResponse.ServingStatus.SERVING);
    }

    @Test
    void aRequestPastTheLimitIsRefused() {
        assertThat(post("Validate", "{\"files\":[{\"text\":\"" + "x".repeat(9 << 20) + "\"}]}", Served.TOKEN)
                        .status())
                .isEqualTo(HttpStatus.REQUEST_ENTITY_TOO_LARGE);
    }

    @Test
    void metricsAreInPrometheusText() throws Exception {
        served.apply(chain("p", "in 'source':{'path':'payments.csv'}", "a\\'b 'filter':{'expression':'.amount > 50'}"));
        served.await("p", Job.State.FINISHED);
        assertThat(web().prepare()
                        .get("/metrics")
                        .header("authorization", "Bearer " + Served.TOKEN)
                        .execute()
                        .contentUtf8()
                        .lines())
                .contains(
                        "# TYPE millrace_rows_in_total counter",
                        "millrace_rows_in_total{pipeline=\"p\"} 4.0",
                        "millrace_node_rows_out_total{node=\"a\\\"b\",pipeline=\"p\"} 2.0",
                        "millrace_job_state{pipeline=\"p\",state=\"FINISHED\"} 1.0");
    }

    @Test
    void aRulesHitsShowInTheApiAndTheMetrics() throws Exception {
        served.apply(chain(
                "p",
                "in 'source':{'path':'payments.csv'}",
                "f 'filter':{'expression':'array_length(rules(amount > 50 AS large)) > 0'}"));
        served.await("p", Job.State.FINISHED);
        assertThat(post("GetJob", "{\"name\":\"p\"}", Served.TOKEN).contentUtf8())
                .containsIgnoringWhitespaces("\"rules\":[{\"name\":\"large\",\"step\":\"f/rules\",\"hits\":\"2\"}]");
        assertThat(web().prepare()
                        .get("/metrics")
                        .header("authorization", "Bearer " + Served.TOKEN)
                        .execute()
                        .contentUtf8()
                        .lines())
                .contains("millrace_rule_hits_total{pipeline=\"p\",rule=\"large\",step=\"f/rules\"} 2.0");
    }

    @Test
    void earlyRowsShowInTheApiTheMetricsAndAPreview() throws Exception {
        served.write("payments.csv", "2026-01-01T00:00:00Z,b,1\n2025-01-01T00:01:05Z,a,1\n2025-01-01T00:01:02Z,a,1\n");
        String json = chain(
                "p",
                "in 'source':{'path':'payments.csv','time':'ts'}",
                "w 'window':{'size':'1m','aggregates':['count(*) AS n']}");
        served.apply(json);
        served.await("p", Job.State.FINISHED);
        assertThat(web().prepare()
                        .get("/metrics")
                        .header("authorization", "Bearer " + Served.TOKEN)
                        .execute()
                        .contentUtf8()
                        .lines())
                .contains(
                        "millrace_rows_early_total{pipeline=\"p\"} 1.0",
                        "millrace_node_out_of_orderness_seconds{node=\"in\",pipeline=\"p\"} 6.0");
        assertThat(served.api
                        .preview(PreviewRequest.newBuilder()
                                .setFile(Served.file(json))
                                .build())
                        .getResult()
                        .getProblemsList())
                .anyMatch(problem -> problem.getMessage().contains("payments.csv line 6"));
        served.restart();
        assertThat(served.detail("p").getJob().getEarly()).isEqualTo(1);
        assertThat(served.detail("p").getNodesList())
                .extracting(JobNode::getEarly)
                .containsExactly(1L, 0L);
        assertThat(served.detail("p").getNodes(0).getFirstEarly()).startsWith("sequence 5 ");
    }

    @Test
    void aSecondServerIsRefusedTheFolderAndThePort() {
        ServerSettings same = ServerSettings.local(served.folder.resolve("data"), served.folder, "x");
        assertThatThrownBy(() -> MillraceServer.start(same)).hasMessageContaining("another server is running");
        assertThatThrownBy(() -> MillraceServer.start(ServerSettings.local(served.folder, served.folder, "x")))
                .hasMessageContaining("is not empty");
        assertThatThrownBy(() -> MillraceServer.start(
                        other(java.net.URI.create(served.url()).getPort(), Optional.empty())))
                .hasMessageContaining("give another ServerSettings.address");
    }

    @Test
    void aClosedServerHasLetGoOfItsPortAndItsConnections() throws IOException {
        // Several times, since a close that returns too soon does so by a moment.
        for (int round = 0; round < 10; round++) {
            MillraceServer server = MillraceServer.start(other(0, Optional.empty()));
            int port = server.port();
            try (Socket open = new Socket(InetAddress.getLoopbackAddress(), port)) {
                open.getOutputStream()
                        .write("GET /health HTTP/1.1\r\nHost: a\r\n\r\n".getBytes(StandardCharsets.UTF_8));
                assertThat(open.getInputStream().read()).isEqualTo('H');
                server.close();
                new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
                assertThat(new String(open.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
                        .contains("SERVING");
            }
        }
    }

    @Test
    void withACertificateItSpeaksOnlyTls() throws Exception {
        Path store = served.folder.resolve("store.p12");
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        assertThat(new ProcessBuilder(
                                keytool,
                                "-genkeypair",
                                "-alias",
                                "a",
                                "-keyalg",
                                "EC",
                                "-dname",
                                "CN=test",
                                "-ext",
                                "san=ip:127.0.0.1",
                                "-storepass",
                                "secret",
                                "-keystore",
                                store.toString())
                        .start()
                        .waitFor())
                .isZero();
        KeyStore keys = KeyStore.getInstance(store.toFile(), "secret".toCharArray());
        Path certificate = pem("CERTIFICATE", keys.getCertificate("a").getEncoded());
        ServerSettings.Tls tls = new ServerSettings.Tls(
                certificate,
                pem("PRIVATE KEY", keys.getKey("a", "secret".toCharArray()).getEncoded()));
        try (MillraceServer secure = MillraceServer.start(other(0, Optional.of(tls)));
                ClientFactory trusting = ClientFactory.builder()
                        .tlsCustomizer(client -> client.trustManager(certificate.toFile()))
                        .build()) {
            assertThat(WebClient.builder("https://127.0.0.1:" + secure.port())
                            .factory(trusting)
                            .build()
                            .blocking()
                            .get("/health")
                            .status())
                    .isEqualTo(HttpStatus.OK);
            assertThatThrownBy(() -> BlockingWebClient.of("h1c://127.0.0.1:" + secure.port())
                            .get("/health"))
                    .isInstanceOf(RuntimeException.class);
        }
    }

    private Path pem(String kind, byte[] bytes) throws IOException {
        return Files.writeString(
                served.folder.resolve(kind + ".pem"),
                "-----BEGIN " + kind + "-----\n" + Base64.getMimeEncoder().encodeToString(bytes) + "\n-----END " + kind
                        + "-----\n");
    }

    private ServerSettings other(int port, Optional<ServerSettings.Tls> tls) {
        ServerSettings local = ServerSettings.local(served.folder.resolve("other"), served.folder, "x");
        return new ServerSettings(
                local.data(),
                new java.net.InetSocketAddress(local.address().getAddress(), port),
                tls,
                local.token(),
                local.workingFolder(),
                local.allowedFolders(),
                local.servers(),
                local.geoIp(),
                local.jobs(),
                local.directMemoryBytes(),
                local.journal(),
                local.log());
    }

    private BlockingWebClient web() {
        return BlockingWebClient.of(served.url().replace("http:", "h1c:"));
    }

    private AggregatedHttpResponse post(String method, String json, String token) {
        return web().prepare()
                .post("/millrace.v1.Control/" + method)
                .header("authorization", "Bearer " + token)
                .content(MediaType.JSON_UTF_8, json)
                .execute();
    }
}
