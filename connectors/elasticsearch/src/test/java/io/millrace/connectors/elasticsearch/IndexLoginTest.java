package io.millrace.connectors.elasticsearch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.millrace.connectors.api.ConnectionType;
import io.millrace.connectors.api.Endpoint;
import io.millrace.connectors.elasticsearch.internal.ElasticsearchConnector;
import io.millrace.engine.ClientSettings;
import io.millrace.testservers.HttpFront;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class IndexLoginTest extends WithSearchServer {
    @Test
    void overTlsItLogsInByPasswordKeyOrCertificate() throws Exception {
        try (HttpFront front = HttpFront.secureBefore(server.url(), folder, false);
                HttpFront mutual = HttpFront.secureBefore(server.url(), folder, true)) {
            Set<String> logins = Set.of("Basic YW5uOm9wZW4vc2VzYW1l", "ApiKey aWQ6a2V5");
            front.answerBy(call -> {
                String login = String.valueOf(call.headers().getFirst("Authorization"));
                return logins.contains(login)
                        ? front.pass(call)
                        : new HttpFront.Answer(401, "no such login as " + login);
            });
            ClientSettings trust =
                    ClientSettings.of(Map.of("caFile", folder.resolve("ca.pem").toString()));

            write(through(front).settings(trust.with("user", "ann").with("password", "open/sesame")), N, 1);
            write(
                    ElasticsearchOutput.of(
                                    "opensearch://ann:open%2Fsesame@" + front.server() + "/" + index + "?tls=true")
                            .settings(trust),
                    N,
                    2);
            write(through(front).settings(trust.with("apiKey", "aWQ6a2V5")), N, 3);
            write(through(front).settings(trust.with("apiKey", "id:key")), N, 4);
            write(
                    through(mutual)
                            .settings(trust.with(
                                            "keyStoreFile",
                                            folder.resolve("keys.p12").toString())
                                    .with("keyStorePassword", HttpFront.STORE_PASSWORD)),
                    N,
                    5);
            assertThat(numbers()).containsExactly(1L, 2L, 3L, 4L, 5L);

            assertFails(through(front).settings(trust), "needs a login");
            assertFails(through(front).settings(trust.with("apiKey", "hunter2")), "refused the login");
            assertFails(
                    through(front).settings(trust.with("user", "ann").with("password", "hunter2")),
                    "no such login as Basic [hidden]");
            assertFails(through(front).settings(ClientSettings.of(Map.of("tls", "true"))), "is not trusted");
            assertFails(
                    ElasticsearchOutput.of("elasticsearch://" + front.server().replace("127.0.0.1", "localhost") + "/i")
                            .settings(trust),
                    "is not trusted");
            assertFails(through(front), "add ?tls=true");
            assertFails(through(mutual).settings(trust), "keyStoreFile");
            assertFails(output().settings(trust.with("timeoutSeconds", "1")), "speaks TLS");
            assertFails(
                    through(front)
                            .settings(trust.with(
                                    "caFile", folder.resolve("keys.p12").toString())),
                    "certificates in PEM");
        }
    }

    @Test
    void aConnectionIsCheckedAndListed() throws Exception {
        call("PUT", "/" + index, "");
        write(output(), N, journaled(), 1);
        ConnectionType type = new ElasticsearchConnector().connectionType().orElseThrow();
        Endpoint connection = type.parse(server.url());

        assertThat(type.checkHealth(connection, Duration.ofSeconds(30))).startsWith("OpenSearch 2.");
        assertThat(type.list(connection, Duration.ofSeconds(30)))
                .contains(index)
                .doesNotContain("millrace-positions");
    }

    @Test
    void anotherKindOfServerIsRefused() throws Exception {
        try (HttpFront front = HttpFront.before(server.url())) {
            for (String body : List.of("<html>", "{}")) {
                front.answerBy(call -> new HttpFront.Answer(200, body));
                assertFails(through(front), "check the address");
            }
        }
    }

    private static void assertFails(ElasticsearchOutput output, String reason) {
        StringWriter trace = new StringWriter();
        catchThrowable(() -> write(output, N)).printStackTrace(new PrintWriter(trace));
        assertThat(trace.toString()).contains(reason).doesNotContain("hunter2");
    }
}
