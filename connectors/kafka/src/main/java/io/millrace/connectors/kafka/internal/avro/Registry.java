package io.millrace.connectors.kafka.internal.avro;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.engine.ClientSettings;
import io.millrace.row.BadRowException;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;

/** The Avro schemas in a Schema Registry, by its REST API. One thread at a time owns it. */
public final class Registry {
    public static final String URL = "schema.registry.url";

    /** A zero byte, and a schema's id. */
    static final int HEADER_BYTES = 5;

    private static final int MAX_REFERENCES = 1000;

    private final RegistryClient client;
    private final ObjectMapper json = new ObjectMapper();

    public Registry(ClientSettings settings) throws IOException {
        client = new RegistryClient(settings);
    }

    /** Whether a setting is for the registry, and so none of Kafka's clients'. */
    public static boolean isItsSetting(String name) {
        return name.startsWith("schema.registry.") || name.startsWith("basic.auth.") || name.startsWith("bearer.auth.");
    }

    public static boolean isWireFormat(byte[] value) {
        return value.length >= HEADER_BYTES && value[0] == 0;
    }

    static int idOf(byte[] value) {
        return ByteBuffer.wrap(value).getInt(1);
    }

    /** Empty where there is no such subject. */
    public Optional<Schema> latest(String subject) throws IOException {
        try {
            return find(pathOf(subject, "latest"));
        } catch (BadRowException unusable) {
            throw new IOException("can't use the subject '" + subject + "': " + unusable.getMessage(), unusable);
        }
    }

    /** Empty unless the value names an Avro schema that is there. */
    public Optional<Schema> ofMessage(byte[] value) throws IOException {
        try {
            return isWireFormat(value) ? Optional.of(byId(idOf(value))) : Optional.empty();
        } catch (BadRowException unusable) {
            return Optional.empty();
        }
    }

    /** Throws {@link BadRowException} unless there is an Avro schema of this id. */
    Schema byId(int id) throws IOException {
        return find("/schemas/ids/" + id)
                .orElseThrow(() -> new BadRowException(
                        this + " has no schema of id " + id + ": is it the registry that the producer uses?"));
    }

    @Override
    public String toString() {
        return client.toString();
    }

    private Optional<Schema> find(String path) throws IOException {
        Optional<JsonNode> answer = get(path);
        try {
            return answer.isEmpty()
                    ? Optional.empty()
                    : Optional.of(parse(
                            answer.get(),
                            new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false),
                            new HashSet<>()));
        } catch (AvroRuntimeException e) {
            throw new BadRowException("the schema at " + path + " in " + this + " is no valid Avro: " + e.getMessage());
        }
    }

    /** The schemas that it refers to go through the parser first, each once. */
    private Schema parse(JsonNode answer, Schema.Parser parser, Set<String> seen) throws IOException {
        String type = answer.path("schemaType").asText("AVRO");
        if (!type.equals("AVRO")) {
            throw new BadRowException("its schema in " + this + " is " + type
                    + ", and only AVRO is read: take the bytes with format=raw in the address");
        }
        for (JsonNode reference : answer.path("references")) {
            String path = pathOf(
                    reference.path("subject").asText(),
                    reference.path("version").asText());
            if (seen.size() == MAX_REFERENCES) {
                throw new BadRowException("its schema refers to over " + MAX_REFERENCES + " others: merge some");
            }
            if (seen.add(path)) {
                parse(
                        get(path)
                                .orElseThrow(() -> new BadRowException("its schema refers to " + path + ", which "
                                        + this + " lacks: register it again")),
                        parser,
                        seen);
            }
        }
        return parser.parse(answer.path("schema").asText());
    }

    private Optional<JsonNode> get(String path) throws IOException {
        Optional<String> body = client.get(path);
        try {
            return body.isEmpty() ? Optional.empty() : Optional.of(json.readTree(body.get()));
        } catch (JsonProcessingException e) {
            throw new IOException(this + " answered " + path + " with no JSON: check its address", e);
        }
    }

    private static String pathOf(String subject, String version) {
        return "/subjects/" + encode(subject) + "/versions/" + encode(version);
    }

    private static String encode(String part) {
        return URLEncoder.encode(part, StandardCharsets.UTF_8).replace("+", "%20");
    }
}
