package io.millrace.connectors.kafka.internal;

import io.millrace.connectors.files.internal.ReadSettings;
import io.millrace.connectors.kafka.KafkaChanges;
import io.millrace.connectors.kafka.internal.client.ReadPlan;
import io.millrace.engine.Changes;
import io.millrace.row.Schema;
import io.millrace.row.diagnostic.DiagnosedIOException;
import io.millrace.row.diagnostic.Remedy;
import java.io.IOException;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * What a pipeline does with a topic, which decides whether its messages are changes where the user has not.
 *
 * @param lookedUpBy the fields that lookups go by, where they are all that reads it
 * @param recorded its schema in the job's journal
 */
public record TopicUse(
        boolean isTable, List<String> lookedUpBy, @Nullable Schema recorded) {
    public static final TopicUse UNKNOWN = new TopicUse(false, List.of(), null);

    /**
     * How the messages become rows.
     *
     * @param isAsRecorded whether they stay plain and undecoded only because a journal has them so
     * @param missesDeletes whether a tombstone is worth a warning, since a lookup would keep its row
     */
    record Form(KafkaChanges changes, boolean isAsRecorded, boolean missesDeletes) {}

    TopicUse asTable() {
        return new TopicUse(true, lookedUpBy, recorded);
    }

    Form formOf(ReadPlan reading, ReadSettings read, MessageSampler sample) throws IOException {
        boolean wasPlain = recorded != null && Changes.of(recorded).isEmpty();
        KafkaChanges asked = reading.changes();
        // A log differs from plain rows chiefly by its kinds, so a job that doesn't read those can go on.
        if (wasPlain && (asked == KafkaChanges.UPSERT || (asked == KafkaChanges.LOG && read.uses(Changes.KIND)))) {
            throw new DiagnosedIOException(
                    "the journal has the messages of " + read.name()
                            + " as plain rows, without the keys that changes need",
                    Remedy.of("leave 'changes' out of the address"),
                    Remedy.of("start over with a new journal folder and new outputs"));
        }
        if (asked == KafkaChanges.NONE || (asked != null && !wasPlain)) {
            return new Form(asked, false, false);
        }
        boolean isLookedUp = isTable || !lookedUpBy.isEmpty();
        boolean hadChanges = recorded != null && !wasPlain;
        if (asked == null && !reading.isDebezium() && !(isLookedUp && (hadChanges || holdsCurrentRows(sample)))) {
            return new Form(KafkaChanges.NONE, false, isLookedUp);
        }
        if (wasPlain) {
            read.warn(
                    read.name() + ": the journal has its messages as plain rows, so they stay that, and "
                            + (reading.isDebezium()
                                    ? "an update is one more row, a delete removes none, and decimals and times are not decoded"
                                    : "a tombstone deletes nothing")
                            + ". To follow the changes, start over with a new journal folder and new outputs; on a server, add changes=upsert to the address");
        }
        return new Form(wasPlain ? KafkaChanges.NONE : KafkaChanges.UPSERT, wasPlain, false);
    }

    /** Changes keep a row for each key. A stream may have a new key in each message, so that takes a sign that its keys come again. */
    private boolean holdsCurrentRows(MessageSampler sample) throws IOException {
        List<ConsumerRecord<byte[], byte[]>> recent = sample.recent();
        if (!recent.isEmpty() && recent.stream().allMatch(message -> message.key() == null)) {
            return false;
        }
        return isTable
                || lookedUpBy.stream().anyMatch(Envelope.KAFKA_KEY.name()::equalsIgnoreCase)
                || recent.stream().anyMatch(message -> message.key() != null && message.value() == null)
                || sample.cluster().isCompacted().orElse(false);
    }
}
