package io.millrace.connectors.kafka;

import static io.millrace.connectors.kafka.AvroWire.encoded;
import static io.millrace.connectors.kafka.AvroWire.framed;
import static io.millrace.connectors.kafka.AvroWire.message;
import static io.millrace.connectors.kafka.AvroWire.record;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.connectors.kafka.internal.avro.Registry;
import io.millrace.engine.ClientSettings;
import io.millrace.engine.JobOptions;
import io.millrace.engine.UnavailableException;
import io.millrace.testservers.RegistryStandIn;
import io.millrace.testservers.Topics;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

class RegistryTest extends WithAvroTopic {
    private static final String ONLY_ID = record("{'name':'id','type':'long'}");
    private static final String MONEY =
            "{'type':'record','name':'Money','fields':[{'name':'%s','type':'long'}]}".replace('\'', '"');
    private static final Map<String, String> OF_A_CLOUD =
            Map.of("target-sr-cluster", "lsrc-1", "Confluent-Identity-Pool-Id", "pool-1");

    @Test
    void anIdAndItsReferencesAreThoseOfTheSubjectsContext() throws Exception {
        registry.register("money", MONEY.formatted("euros"));
        registry.register("other", record("{'name':'paid','type':'long'}"));
        registry.register(":.linked:money", MONEY.formatted("cents"));
        int id = registerPaid(":.linked:" + topic + "-value");
        send(framed(id, new byte[] {24}));

        assertThat(id).isEqualTo(2);
        assertThat(Reader.toEnd(input).rows).containsExactly("{\"cents\":12}");
    }

    @Test
    void aReferenceMayHaveBeenSoftDeleted() throws Exception {
        registry.register("money", MONEY.formatted("cents"));
        send(framed(registerPaid(topic + "-value"), new byte[] {24}));
        registry.softDelete("money");

        assertThat(Reader.toEnd(input).rows).containsExactly("{\"cents\":12}");
    }

    @Test
    void aHeaderMayNameTheSchemaByItsGuidOrItsId() throws Exception {
        int id = registry.register("Payment", ONLY_ID);
        byte[] guid = guid(RegistryStandIn.guidOf(ONLY_ID));
        topics.send(List.of(
                withHeader(guid, 0),
                withHeader(framed(id, new byte[0]), 2),
                new ProducerRecord<>(topic, message(id, ONLY_ID, "{'id':3}")),
                withHeader(guid(new UUID(0, 7)), 4),
                withHeader(new byte[] {9}, 5)));

        Reader reader = Reader.toEnd(input.format(KafkaFormat.AVRO));
        assertThat(reader.rows).containsExactly("0", "2", "3");
        assertThat(reader.bad).hasSize(2);
        assertThat(reader.bad.get(0)).contains("has no schema of GUID 00000000-0000-0000-0000-000000000007");
        assertThat(reader.bad.get(1)).contains("not in the Confluent wire format");
        assertThat(Reader.toEnd(input.format(KafkaFormat.RAW)).rows).startsWith("00", "04");
    }

    @Test
    void aSubjectOfRecordsTakesItsTypesFromAMessageWithAHeader() throws Exception {
        registry.register("Payment", ONLY_ID);
        topics.send(List.of(withHeader(guid(RegistryStandIn.guidOf(ONLY_ID)), 1)));

        assertThat(input.format(KafkaFormat.AVRO).open().schema()).hasToString("id BIGINT");
    }

    @Test
    void aTokenIsFetchedOnceAndAgainWhenItHasExpired() throws Exception {
        int id = register(ONLY_ID);
        registry.requireOAuth("fraud:hunter2", OF_A_CLOUD);
        try (Warnings warnings = new Warnings();
                Reader reader = new Reader(input.settings(oauth()), JobOptions.staged())) {
            send(message(id, ONLY_ID, "{'id':1}"));
            reader.awaitRows(1);
            assertThat(registry.tokensIssued()).isOne();

            registry.expireToken();
            send(message(register(ONLY_ID), ONLY_ID, "{'id':2}"));
            reader.awaitRows(2);

            assertThat(registry.tokensIssued()).isEqualTo(2);
            assertThat(warnings.has("no effect")).isFalse();
        }
    }

    @Test
    void aFailedLoginNamesItsSettingsAndNoSecret() {
        registry.requireOAuth("fraud:hunter2", OF_A_CLOUD);

        assertRefused(
                oauth().with("bearer.auth.client.secret", "hunter3"),
                "(invalid_client) and no token: check bearer.auth.client.id");
        assertRefused(oauth().with("bearer.auth.scope", "all"), "(invalid_scope)");
        assertRefused(oauth().with("bearer.auth.client.id", ""), "lacks bearer.auth.client.id");
        assertRefused(oauth().with("bearer.auth.identity.pool.id", "pool-2"), "check the client's rights");
        assertRefused(oauth().with(Registry.ISSUER_URL, "file:token"), "is no address of a token issuer");
        assertRefused(ClientSettings.none().with("basic.auth.user.info", "fraud:hunter3"), "status 401");
        registry.setFailing(true);
        assertThatThrownBy(input.settings(oauth())::open).isInstanceOf(UnavailableException.class);
    }

    @Test
    void aSettingThatIsNotHonouredIsNamed() throws Exception {
        register(ONLY_ID);
        ClientSettings settings = ClientSettings.of(Map.of(
                "basic.auth.credentials.source", "SASL_INHERIT",
                "bearer.auth.client.secret", "hunter2",
                "proxy.host", "127.0.0.1",
                "schema.registry.ssl.endpoint.identification.algorithm", "",
                "schema.registry.ssl.protocol", "TLSv1.3"));
        String names =
                "basic.auth.credentials.source, bearer.auth.client.secret, proxy.host, schema.registry.ssl.endpoint.identification.algorithm";
        try (Warnings warnings = new Warnings()) {
            input.settings(settings).open().close();

            assertThat(warnings.all).singleElement().asString().endsWith(": " + names);
        }
        registry.requireOAuth("fraud:hunter2", Map.of());
        assertRefused(settings, "These settings have no effect: " + names);
    }

    private void assertRefused(ClientSettings settings, String reason) {
        assertThatThrownBy(input.settings(settings)::open)
                .isExactlyInstanceOf(IOException.class)
                .hasMessageContaining(reason)
                .satisfies(failure -> {
                    StringWriter trace = new StringWriter();
                    failure.printStackTrace(new PrintWriter(trace));
                    assertThat(trace.toString())
                            .doesNotContain(
                                    "hunter",
                                    "issued-token",
                                    Base64.getEncoder().encodeToString(Topics.bytes("fraud:hunter")));
                });
    }

    private ClientSettings oauth() {
        return ClientSettings.of(Map.of(
                "bearer.auth.credentials.source", "OAUTHBEARER",
                "bearer.auth.issuer.endpoint.url", registry.issuerUrl(),
                "bearer.auth.client.id", "fraud",
                "bearer.auth.client.secret", "hunter2",
                "bearer.auth.scope", "registry",
                "bearer.auth.logical.cluster", "lsrc-1",
                "bearer.auth.identity.pool.id", "pool-1"));
    }

    private int registerPaid(String subject) {
        return registry.register(
                subject,
                record("{'name':'paid','type':'Money'}"),
                Map.of("references", List.of(Map.of("name", "Money", "subject", "money", "version", 1))));
    }

    private ProducerRecord<byte[], byte[]> withHeader(byte[] header, long id) throws IOException {
        ProducerRecord<byte[], byte[]> message = new ProducerRecord<>(topic, encoded(ONLY_ID, "{'id':" + id + "}"));
        message.headers().add("__value_schema_id", header);
        return message;
    }

    private static byte[] guid(UUID guid) {
        return ByteBuffer.allocate(17)
                .put((byte) 1)
                .putLong(guid.getMostSignificantBits())
                .putLong(guid.getLeastSignificantBits())
                .array();
    }
}
