package io.millrace.connectors.kafka.internal.debezium;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * What tells an event's row from all others: the values in its message's key. Their names, schema and format are left out, so that the key outlasts a
 * change of any.
 *
 * @param columns the key's columns, where it names them
 */
record EventKey(String text, List<String> columns) {
    /** Null for no key. One that is not JSON counts by its bytes. */
    static @Nullable EventKey of(byte @Nullable [] key) {
        if (key == null) {
            return null;
        }
        JsonNode json = parse(key);
        if (json == null) {
            return new EventKey("#" + Base64.getEncoder().encodeToString(key), List.of());
        }
        JsonNode schema = json.path("schema");
        JsonNode content = json.size() == 2 && json.has("payload") && (schema.isObject() || schema.isNull())
                ? json.get("payload")
                : json;
        if (!content.isObject()) {
            return content.isNull() ? null : new EventKey(content.toString(), List.of());
        }
        StringJoiner values = new StringJoiner(",");
        List<String> columns = new ArrayList<>();
        content.properties().forEach(column -> {
            columns.add(column.getKey());
            values.add(column.getValue().toString());
        });
        return new EventKey(values.toString(), columns);
    }

    private static @Nullable JsonNode parse(byte[] key) {
        try {
            JsonNode json = JsonEvents.TREES
                    .reader()
                    .with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                    .readTree(key);
            return json.isMissingNode() ? null : json;
        } catch (IOException | NumberFormatException noJson) {
            return null;
        }
    }
}
