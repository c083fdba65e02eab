package io.millrace.connectors.kafka.internal.client;

import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.Setting;
import io.millrace.row.diagnostic.Setting.Scope;

/** The settings that errors with Kafka advise. */
public final class KafkaRemedies {
    public static final Setting CLIENT_SETTINGS = new Setting(Scope.CONNECTION, "kafkaConfig", "ClientSettings");
    public static final Setting SCHEMA_REGISTRY =
            new Setting(Scope.CONNECTION, "schemaRegistry", "KafkaInput.schemaRegistry");

    public static final Diagnostic LOOKS_LIKE_AVRO = FileMessages.badRow(
            "the value starts like Avro in the Confluent wire format",
            SCHEMA_REGISTRY.advise("put format=avro in the address, and give", "URL"));

    private KafkaRemedies() {}
}
