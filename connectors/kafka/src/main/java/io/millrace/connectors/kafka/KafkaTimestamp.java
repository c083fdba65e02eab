package io.millrace.connectors.kafka;

/** Which timestamp a message that is written gets. A row with no event time always gives the time of writing. */
public enum KafkaTimestamp {
    /** The row's event time, unless the topic would refuse that or delete the message early for it; then the time of writing, with a warning. */
    AUTO,

    /** The row's event time, whatever the topic's retention. A time that Kafka refuses fails the job. */
    EVENT,

    /** The time of writing. */
    NOW
}
