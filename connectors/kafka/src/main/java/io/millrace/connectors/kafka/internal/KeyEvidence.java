package io.millrace.connectors.kafka.internal;

import io.millrace.connectors.files.internal.text.ValueText;
import io.millrace.connectors.kafka.internal.client.ReadPlan;
import io.millrace.row.BadRowException;
import io.millrace.row.Field;
import io.millrace.row.RowWriter;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** What a topic's last messages show of their keys: whether they come again. One thread owns it. */
final class KeyEvidence {
    static final int MAX_MESSAGES = 50_000;

    private final MessageReader reader;
    private final List<Field> lookedUpBy;

    private boolean hasRow;
    private boolean hasKeyless;
    private boolean hasKey;
    private boolean hasTombstone;

    private boolean hasOtherKey;

    KeyEvidence(MessageLayout layout, List<String> names) {
        this.reader = new MessageReader(
                layout.withoutWarnings(), TopicUse.Form.plain(TopicUse.Deletes.NOTHING), ReadPlan.DEFAULTS, () -> "");
        this.lookedUpBy = reader.schema().fields().stream()
                .filter(field -> names.contains(field.name()))
                .toList();
    }

    void add(ConsumerRecord<byte[], byte[]> message) throws IOException {
        byte[] key = message.key();
        hasKey |= key != null;
        hasKeyless |= key == null;
        if (key != null && message.value() == null) {
            hasTombstone = true;
        } else if (key != null && !hasOtherKey) {
            RowWriter row = reader.schema().newRow();
            try {
                reader.readAlone(message, row);
            } catch (BadRowException unreadable) {
                return; // The job reports it.
            }
            hasRow = true;
            String text = new String(key, StandardCharsets.UTF_8);
            hasOtherKey = lookedUpBy.stream().noneMatch(field -> text.equals(ValueText.of(row, field)));
        }
    }

    /** False for an empty topic. */
    boolean areAllMissing() {
        return hasKeyless && !hasKey;
    }

    boolean haveTombstone() {
        return hasTombstone;
    }

    /** Whether each message's key is a value that it is looked up by. */
    boolean areLookedUp() {
        return hasRow && !hasKeyless && !hasOtherKey;
    }
}
