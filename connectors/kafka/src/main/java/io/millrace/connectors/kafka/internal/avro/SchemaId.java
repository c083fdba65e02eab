package io.millrace.connectors.kafka.internal.avro;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.UUID;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * How a value names its schema in Confluent's wire format: by a zero byte and an id, or by a one and a GUID. A producer puts those bytes before the
 * value, or in a header.
 *
 * @param guid null for a schema that is named by its id
 */
public record SchemaId(int id, @Nullable UUID guid) {
    private static final String HEADER = "__value_schema_id";
    private static final String KEY_HEADER = "__key_schema_id";
    private static final int ID_BYTES = 5;
    private static final int GUID_BYTES = 17;

    /** Null unless the value starts with one. */
    public static @Nullable SchemaId of(byte[] value) {
        if (value.length >= ID_BYTES && value[0] == 0) {
            return new SchemaId(ByteBuffer.wrap(value).getInt(1), null);
        }
        if (value.length >= GUID_BYTES && value[0] == 1) {
            ByteBuffer bytes = ByteBuffer.wrap(value);
            return new SchemaId(0, new UUID(bytes.getLong(1), bytes.getLong(1 + Long.BYTES)));
        }
        return null;
    }

    /** A message's value, starting with its schema's id wherever the producer put that. A header goes first, as for Confluent's readers. */
    public static byte @Nullable [] framedValue(ConsumerRecord<byte[], byte[]> message) {
        return framed(message.value(), message.headers().lastHeader(HEADER));
    }

    /** The same for its key. */
    public static byte @Nullable [] framedKey(ConsumerRecord<byte[], byte[]> message) {
        return framed(message.key(), message.headers().lastHeader(KEY_HEADER));
    }

    private static byte @Nullable [] framed(byte @Nullable [] value, @Nullable Header header) {
        if (value == null || header == null || header.value() == null) {
            return value;
        }
        SchemaId named = of(header.value());
        // A header that names no schema leaves a value that names none.
        byte[] prefix = named == null ? new byte[] {-1} : Arrays.copyOf(header.value(), named.lengthBytes());
        return ByteBuffer.allocate(prefix.length + value.length)
                .put(prefix)
                .put(value)
                .array();
    }

    /** Where the Avro starts in a value. */
    public int lengthBytes() {
        return guid == null ? ID_BYTES : GUID_BYTES;
    }

    @Override
    public String toString() {
        return guid == null ? "id " + id : "GUID " + guid;
    }
}
