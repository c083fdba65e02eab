package io.millrace.connectors.kafka.internal.avro;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.engine.ClientSettings;
import io.millrace.row.BadRowException;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** The Avro schemas in a Schema Registry, by its REST API. One thread at a time owns it. */
public final class Registry {
    public static final String URL = "schema.registry.url";
    public static final String ISSUER_URL = "bearer.auth.issuer.endpoint.url";

    private static final int MAX_REFERENCES = 1000;

    /** How a subject's name starts outside the default context. */
    private static final Pattern CONTEXT = Pattern.compile(":\\.[^:]*:");

    private final RegistryClient client;
    private final ObjectMapper json = new ObjectMapper();

    /** Null unless the ids that it looks up are known to be this subject's. */
    private final @Nullable String subject;

    public Registry(ClientSettings settings) throws IOException {
        this(new RegistryClient(settings), null);
    }

    private Registry(RegistryClient client, @Nullable String subject) {
        this.client = client;
        this.subject = subject;
    }

    /** Whether a setting is for the registry, and so none of Kafka's clients'. */
    public static boolean isItsSetting(String name) {
        return RegistrySettings.includes(name);
    }

    public static boolean isWireFormat(byte[] value) {
        return SchemaId.of(value) != null;
    }

    /** The same registry, for the ids of one subject. Each context numbers its schemas anew, and only the subject tells which is meant. */
    public Registry under(String name) {
        return new Registry(client, name);
    }

    /** Empty where there is no such subject. */
    public Optional<Schema> latest(String name) throws IOException {
        try {
            return find(pathOf(name, "latest"));
        } catch (BadRowException unusable) {
            throw new IOException("can't use the subject '" + name + "': " + unusable.getMessage(), unusable);
        }
    }

    /** Empty unless the value names an Avro schema that is there. */
    public Optional<Schema> ofMessage(byte[] value) throws IOException {
        SchemaId id = SchemaId.of(value);
        try {
            return id == null ? Optional.empty() : Optional.of(byId(id));
        } catch (BadRowException unusable) {
            return Optional.empty();
        }
    }

    /** Throws {@link BadRowException} unless there is an Avro schema of this id. */
    Schema byId(SchemaId id) throws IOException {
        String path = id.guid() == null ? "/schemas/ids/" + id.id() : "/schemas/guids/" + id.guid();
        Optional<Schema> found =
                id.guid() == null && subject != null ? find(path + "?subject=" + encode(subject)) : Optional.empty();
        // Confluent's registry goes on to other subjects by itself, and others don't.
        return (found.isPresent() ? found : find(path))
                .orElseThrow(() -> new BadRowException(
                        this + " has no schema of " + id + ": is it the registry that the producer uses?"));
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
                            "",
                            new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false),
                            new HashSet<>()));
        } catch (AvroRuntimeException e) {
            throw new BadRowException("the schema at " + path + " in " + this + " is no valid Avro: " + e.getMessage());
        }
    }

    /** The schemas that it refers to go through the parser first, each once. They are in its own context, and may have been soft-deleted since. */
    private Schema parse(JsonNode answer, String outerContext, Schema.Parser parser, Set<String> seen)
            throws IOException {
        String type = answer.path("schemaType").asText("AVRO");
        if (!type.equals("AVRO")) {
            throw new BadRowException("its schema in " + this + " is " + type
                    + ", and only AVRO is read: take the bytes with format=raw in the address");
        }
        String context = contextOf(answer.path("subject").asText(), outerContext);
        for (JsonNode reference : answer.path("references")) {
            String name = reference.path("subject").asText();
            String path = pathOf(
                    CONTEXT.matcher(name).lookingAt() ? name : context + name,
                    reference.path("version").asText());
            if (seen.size() == MAX_REFERENCES) {
                throw new BadRowException("its schema refers to over " + MAX_REFERENCES + " others: merge some");
            }
            if (seen.add(path)) {
                parse(
                        get(path + "?deleted=true")
                                .orElseThrow(() -> new BadRowException("its schema refers to " + path + ", which "
                                        + this + " lacks: register it again")),
                        contextOf(name, context),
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

    private static String contextOf(String subject, String otherwise) {
        Matcher context = CONTEXT.matcher(subject);
        return context.lookingAt() ? context.group() : otherwise;
    }

    private static String pathOf(String subject, String version) {
        return "/subjects/" + encode(subject) + "/versions/" + encode(version);
    }

    private static String encode(String part) {
        return URLEncoder.encode(part, StandardCharsets.UTF_8).replace("+", "%20");
    }
}
