package io.millrace.connectors.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.millrace.connectors.kafka.internal.avro.Registry;
import io.millrace.engine.ClientSettings;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.testservers.Broker;
import io.millrace.testservers.RegistryStandIn;
import io.millrace.testservers.Servers;
import io.millrace.testservers.Topics;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.assertj.core.api.ThrowableAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(SharedBroker.class)
class SecurityTest {
    private static final String JAAS =
            "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"ann\" password=\"${PW}\";";

    @TempDir
    Path folder;

    @Test
    void saslAndTlsPassThroughAndNoSecretIsInThePlanOrTheJournal(Broker broker, Topics topics) throws Exception {
        try (RegistryStandIn registry = RegistryStandIn.startSecure(broker.keyStore(), "ann:" + Broker.PASSWORD)) {
            topics.create("secured", 1);
            registry.register("secured-value", "\"long\"");
            topics.send(List.of(new ProducerRecord<>("secured", new byte[] {0, 0, 0, 0, 1, 14})));
            ClientSettings settings =
                    settings(broker, JAAS, Broker.PASSWORD).with("schema.registry.url", registry.url());
            KafkaInput input = KafkaInput.of(broker.secureAddress(), "secured").settings(settings);
            Pipeline pipeline = Pipeline.named("secured");
            pipeline.input("in", input.stopAtEnd().open())
                    .to(KafkaOutput.of(broker.secureAddress(), "securedOut")
                            .settings(settings)
                            .sink());
            JobOptions options = JobOptions.staged().journal(folder.resolve("journal"));
            assertThat(pipeline.explain(options)).doesNotContain("sesame", Broker.STORE_PASSWORD);
            pipeline.start(options).awaitEnd();
            Servers.await("the commit shows", () -> topics.lines("securedOut").equals(List.of("{\"value\":7}")));
            try (Stream<Path> files = Files.walk(folder.resolve("journal"))) {
                for (Path file : files.filter(Files::isRegularFile).toList()) {
                    assertThat(Files.readString(file, StandardCharsets.ISO_8859_1))
                            .doesNotContain("sesame", Broker.STORE_PASSWORD);
                }
            }
            assertRefused(
                    input.settings(ClientSettings.of(Map.of("basic.auth.user.info", "ann:hunter2")))::open,
                    "status 401");
            assertRefused(
                    input.settings(ClientSettings.of(Map.of("bearer.auth.token", "hunter2\n")))::open, "no header can");
            assertRefused(
                    KafkaInput.of(broker.address(), "secured")
                            .schemaRegistry(registry.url().replace("//", "//ann:hunter2@"))::open,
                    "is not trusted");
        }
    }

    @Test
    void aWrongOrMistypedSecretIsRefusedAtOnceAndNotShown(Broker broker) throws Exception {
        KafkaInput input = KafkaInput.of(broker.secureAddress(), "any");
        assertRefused(input.settings(settings(broker, JAAS, "hunter2"))::open, "Invalid username or password");
        assertRefused(
                () -> io.millrace.connectors.kafka.internal.client.TopicList.list(
                        broker.secureAddress(), settings(broker, JAAS, "hunter2"), Duration.ofSeconds(20)),
                "Invalid username or password");
        assertRefused(
                input.settings(settings(broker, JAAS.replace("\"${PW}\"", "${PW}"), "my hunter2"))::open,
                "can't be parsed");
        assertRefused(
                input.settings(settings(broker, JAAS, Broker.PASSWORD).with("ssl.truststore.password", "hunter2"))
                        ::open,
                "keystore password was incorrect");
        assertThatThrownBy(() -> new Registry(ClientSettings.none().with(Registry.URL, "ann:hunter2@127.0.0.1:1")))
                .hasMessageStartingWith("'127.0.0.1:1' is no address");
        assertThatThrownBy(() -> KafkaInput.of("ann:hunter2@127.0.0.1:1", "any"))
                .hasMessageNotContaining("hunter2");
    }

    private static void assertRefused(ThrowableAssert.ThrowingCallable call, String reason) {
        Throwable failure = catchThrowable(call);
        assertThat(failure).isExactlyInstanceOf(IOException.class).hasMessageContaining(reason);
        StringWriter trace = new StringWriter();
        failure.printStackTrace(new PrintWriter(trace));
        assertThat(trace.toString()).doesNotContain("hunter2", "sesame");
    }

    private ClientSettings settings(Broker broker, String jaas, String password) throws IOException {
        String store = "ssl.truststore.type=PKCS12\nssl.truststore.location=" + broker.keyStore()
                + "\nssl.truststore.password=${STORE}\n";
        return ClientSettings.read(
                Files.writeString(
                        folder.resolve("client.properties"),
                        "security.protocol=SASL_SSL\nsasl.mechanism=PLAIN\nsasl.jaas.config=" + jaas + "\n" + store
                                + store.replace("ssl.", "schema.registry.ssl.") + "basic.auth.user.info=ann:${PW}\n"),
                Map.of("PW", password, "STORE", Broker.STORE_PASSWORD)::get);
    }
}
