package io.millrace.connectors.kafka;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;

/** Schemas and values from JSON in single quotes. Avro's own writer encodes the values. */
final class AvroWire {
    private AvroWire() {}

    static String record(String... fields) {
        return ("{'type':'record','name':'Payment','fields':[" + String.join(",", fields) + "]}").replace('\'', '"');
    }

    /** In Confluent's wire format. */
    static byte[] message(int id, String schemaText, String json) throws IOException {
        return framed(id, encoded(schemaText, json));
    }

    static byte[] framed(int id, byte[] payload) {
        return ByteBuffer.allocate(5 + payload.length)
                .put((byte) 0)
                .putInt(id)
                .put(payload)
                .array();
    }

    static byte[] encoded(String schemaText, String json) throws IOException {
        Schema schema = new Schema.Parser().parse(schemaText);
        Object value = new GenericDatumReader<>(schema)
                .read(null, DecoderFactory.get().jsonDecoder(schema, json.replace('\'', '"')));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        // This one gives each block its size, as some producers do.
        Encoder encoder = EncoderFactory.get().blockingBinaryEncoder(bytes, null);
        new GenericDatumWriter<>(schema).write(value, encoder);
        encoder.flush();
        return bytes.toByteArray();
    }
}
