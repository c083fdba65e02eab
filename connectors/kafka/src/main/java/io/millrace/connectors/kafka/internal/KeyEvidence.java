package io.millrace.connectors.kafka.internal;

import io.millrace.connectors.files.internal.text.ValueText;
import io.millrace.row.BadRowException;
import io.millrace.row.Field;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** What a topic's last messages show of their keys: whether a key stands for one row, or only keeps several in one partition. One thread owns it. */
final class KeyEvidence {
    static final int MAX_MESSAGES = 50_000;

    private final MessageReader reader;
    private final List<Field> lookedUpBy;

    /** By key, a hash of the values that its row is looked up by. */
    private final Map<ByteBuffer, Integer> rows = new HashMap<>();

    private boolean hasKeyless;
    private boolean hasKey;
    private boolean hasTombstone;
    private boolean hasSharedKey;
    private boolean hasOtherKey;

    /** Names that the rows lack are another table's. With no names, any field tells two rows apart. */
    KeyEvidence(MessageLayout layout, List<String> names) {
        this.reader =
                new MessageReader(layout.withoutWarnings(), TopicUse.Form.plain(TopicUse.Deletes.NOTHING), () -> "");
        this.lookedUpBy = reader.schema().fields().stream()
                .filter(field -> names.stream().anyMatch(field.name()::equalsIgnoreCase))
                .toList();
    }

    void add(ConsumerRecord<byte[], byte[]> message) throws IOException {
        byte[] key = message.key();
        hasKey |= key != null;
        hasKeyless |= key == null;
        if (key != null && message.value() == null) {
            hasTombstone = true;
            rows.remove(ByteBuffer.wrap(key));
        } else if (key != null && !hasSharedKey) {
            RowWriter row = reader.schema().newRow();
            try {
                reader.readAlone(message, row);
            } catch (BadRowException unreadable) {
                return; // The job reports it.
            }
            add(key, row);
        }
    }

    /** False for an empty topic. */
    boolean areAllMissing() {
        return hasKeyless && !hasKey;
    }

    boolean haveTombstone() {
        return hasTombstone;
    }

    /** Whether rows that a lookup tells apart have one key, or can have. */
    boolean areShared() {
        return hasSharedKey;
    }

    /** Whether each message's key is just the value that it is looked up by. */
    boolean areLookedUp() {
        return !rows.isEmpty() && !hasKeyless && !hasOtherKey;
    }

    private void add(byte[] key, Row row) {
        List<@Nullable String> values = new ArrayList<>();
        (lookedUpBy.isEmpty() ? row.schema().fields() : lookedUpBy)
                .forEach(field -> values.add(ValueText.of(row, field)));
        boolean isAmongThem = !lookedUpBy.isEmpty() && values.contains(new String(key, StandardCharsets.UTF_8));
        Integer earlier = rows.put(ByteBuffer.wrap(key), values.hashCode());
        hasSharedKey |= (earlier != null && earlier != values.hashCode()) || (isAmongThem && values.size() > 1);
        hasOtherKey |= !isAmongThem;
    }
}
