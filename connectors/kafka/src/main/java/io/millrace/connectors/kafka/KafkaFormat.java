package io.millrace.connectors.kafka;

/** How the values of a topic's messages are written. */
public enum KafkaFormat {
    /** One JSON object, in UTF-8. */
    JSON,

    /** Avro in the Confluent wire format: a zero byte, the id of a schema in a registry, and the data. It is only read. */
    AVRO,

    /** The bytes as they are, in one field. */
    RAW
}
