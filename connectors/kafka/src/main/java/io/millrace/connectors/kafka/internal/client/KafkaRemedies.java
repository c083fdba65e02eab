package io.millrace.connectors.kafka.internal.client;

import io.millrace.row.diagnostic.Setting;
import io.millrace.row.diagnostic.Setting.Scope;

/** The settings that errors with Kafka advise. */
public final class KafkaRemedies {
    public static final Setting CLIENT_SETTINGS = new Setting(Scope.CONNECTION, "kafkaConfig", "ClientSettings");
    public static final Setting SCHEMA_REGISTRY =
            new Setting(Scope.CONNECTION, "schemaRegistry", "KafkaInput.schemaRegistry");

    private KafkaRemedies() {}
}
