package io.millrace.connectors.kafka;

import io.millrace.engine.Changes;

/** Whether a topic's messages are the {@linkplain Changes changes} of a table. */
public enum KafkaChanges {
    /** A message replaces the row of its key, and a tombstone deletes it. */
    UPSERT,

    /** Rows may share a key. A message replaces only a row with its key and the values that it is looked up by, and a tombstone deletes all of its key. */
    SHARED,

    /** Each change is an event with the field {@link Changes#KIND}, a delete too, and none takes another back. */
    LOG,

    /** Each message is a plain row. The job keeps none, and a tombstone is a row of NULLs. */
    NONE
}
