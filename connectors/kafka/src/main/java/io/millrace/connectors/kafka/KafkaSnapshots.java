package io.millrace.connectors.kafka;

/** What it means that a row is missing from a snapshot of Debezium's which follows other events. Its events don't say whether it had a condition. */
public enum KafkaSnapshots {
    /** The job stops before such a snapshot. This is the default. */
    STOP,
    /** Each snapshot has all rows, so those that it lacks are deleted at its end. In a topic of several partitions, the job still stops. */
    WHOLE,
    /** A snapshot only adds and replaces rows. */
    PARTIAL
}
