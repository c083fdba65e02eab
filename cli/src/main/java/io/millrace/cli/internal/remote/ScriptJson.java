package io.millrace.cli.internal.remote;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import java.io.IOException;
import java.io.StringWriter;
import java.util.List;

/** Writes an answer for scripts: as the API's JSON, but with every field, and with 64-bit counts as numbers. */
final class ScriptJson {
    private ScriptJson() {}

    /** One line. */
    static String of(Message answer) throws IOException {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = new JsonFactory().createGenerator(text)) {
            write(json, answer);
        }
        return text.toString();
    }

    private static void write(JsonGenerator json, Object value) throws IOException {
        if (value instanceof Message message) {
            json.writeStartObject();
            for (FieldDescriptor field : message.getDescriptorForType().getFields()) {
                json.writeFieldName(field.getJsonName());
                writeField(json, message, field);
            }
            json.writeEndObject();
        } else if (value instanceof Number || value instanceof Boolean) {
            json.writeObject(value);
        } else {
            // Text, or an enum's constant.
            json.writeString(value.toString());
        }
    }

    private static void writeField(JsonGenerator json, Message message, FieldDescriptor field) throws IOException {
        if (field.isMapField()) {
            json.writeStartObject();
            for (Object each : (List<?>) message.getField(field)) {
                Message entry = (Message) each;
                List<FieldDescriptor> keyAndValue = entry.getDescriptorForType().getFields();
                json.writeFieldName(entry.getField(keyAndValue.get(0)).toString());
                write(json, entry.getField(keyAndValue.get(1)));
            }
            json.writeEndObject();
        } else if (field.isRepeated()) {
            json.writeStartArray();
            for (Object each : (List<?>) message.getField(field)) {
                write(json, each);
            }
            json.writeEndArray();
        } else if (field.hasPresence() && !message.hasField(field)) {
            json.writeNull();
        } else {
            write(json, message.getField(field));
        }
    }
}
