package io.millrace.connectors.weaviate.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.connectors.http.internal.Document;
import io.millrace.connectors.http.internal.DocumentDestination;
import io.millrace.connectors.http.internal.DocumentStore;
import io.millrace.connectors.http.internal.HttpAddress;
import io.millrace.connectors.http.internal.JsonClient;
import io.millrace.connectors.http.internal.JsonReply;
import io.millrace.engine.Destination;
import io.millrace.engine.UnavailableException;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A collection, and beside it the one of positions and marks. */
public final class CollectionStore implements DocumentStore {
    private static final String DEFAULT_POSITIONS = "MillracePositions";
    private static final String NOTE = "note";

    /** A vectorizer makes a large batch slow. */
    private static final int MAX_OBJECTS = 500;

    /** The server gives a collection no id, so one that is made here has this in its description. */
    private static final String MADE = "Made by Millrace as ";

    private static final Pattern INSTANCE = Pattern.compile(MADE + "([\\p{XDigit}-]{36})");

    private final JsonClient client;
    private final String name;
    private final String positions;
    private final Optional<String> vectorField;
    private final ObjectBatches objects;
    private final ObjectBatches notes;

    private JsonNode collection = MissingNode.getInstance();
    private @Nullable JsonNode prepared;
    private @Nullable ObjectLayout layout;

    private CollectionStore(HttpAddress address, Optional<String> vectorField) {
        this.client = new JsonClient(address);
        this.name = address.item();
        this.positions =
                CollectionAddresses.nameOf(address.settings().positions().orElse(DEFAULT_POSITIONS));
        this.vectorField = vectorField;
        this.objects = new ObjectBatches(client, name);
        this.notes = new ObjectBatches(client, positions);
        if (positions.equalsIgnoreCase(name)) {
            throw new IllegalArgumentException(
                    "the collection " + name + " is for positions: give the results another");
        }
    }

    /** Refuses bad settings with an {@link IllegalArgumentException}. */
    public static Destination destination(HttpAddress address, List<String> key, Optional<String> vectorField) {
        return new DocumentDestination(new CollectionStore(address, vectorField), key);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public boolean look() throws IOException {
        collection = describe(name);
        return !collection.isMissingNode();
    }

    /** With no vector field, it gets the server's default vectorizer. */
    @Override
    public void create(Schema schema) throws IOException {
        ObjectNode wanted = JsonClient.object().put("description", MADE + UUID.randomUUID());
        vectorField.ifPresent(field -> wanted.put("vectorizer", "none"));
        wanted.putArray("properties")
                .addAll(new ObjectLayout(schema, vectorField, MissingNode.getInstance(), toString())
                        .missing().stream().map(ObjectProperty::definition).toList());
        create(name, wanted);
    }

    @Override
    public String instance() {
        Matcher made = INSTANCE.matcher(collection.path("description").asText());
        return made.find() ? made.group(1) : "";
    }

    @Override
    public boolean continues(String instance) {
        return instance.equals(instance());
    }

    @Override
    public void prepare(Schema schema) throws IOException {
        if (collection.equals(prepared)) {
            return;
        }
        ObjectLayout wanted = new ObjectLayout(schema, vectorField, collection, toString());
        for (ObjectProperty property : wanted.missing()) {
            JsonReply reply = client.send("POST", "/v1/schema/" + name + "/properties", property.definition());
            // Another job may have added it meanwhile.
            if (!reply.isOk()
                    && !describe(name)
                            .path("properties")
                            .findValuesAsText("name")
                            .contains(property.name())) {
                client.require(reply, "add the property '" + property.name() + "' to " + this);
            }
        }
        layout = wanted;
        prepared = collection;
    }

    @Override
    public boolean isEmpty() throws IOException {
        JsonReply reply = client.get("/v1/objects?limit=1&class=" + name);
        return reply.isOk() && reply.body().path("objects").isEmpty();
    }

    @Override
    public boolean hasRows() throws IOException {
        return !client.get("/v1/objects?limit=1&class=" + name)
                .body()
                .path("objects")
                .isEmpty();
    }

    @Override
    public boolean lacksIdentity() {
        return instance().isEmpty();
    }

    @Override
    public boolean has(String id) throws IOException {
        JsonReply reply = client.get("/v1/objects/" + name + "/" + id);
        return reply.status() != JsonReply.NOT_FOUND
                && client.require(reply, "read " + this).isObject();
    }

    /** As Weaviate's own connector for Kafka makes it of a field. */
    @Override
    public String idOf(String key) {
        return UUID.nameUUIDFromBytes(key.getBytes(StandardCharsets.UTF_8)).toString();
    }

    @Override
    public String jsonOf(Row row) {
        return Objects.requireNonNull(layout).membersOf(row);
    }

    @Override
    public int maxDocuments() {
        return MAX_OBJECTS;
    }

    @Override
    public JsonClient client() {
        return client;
    }

    @Override
    public boolean hasVersions() {
        return false;
    }

    @Override
    public List<Rejection> send(List<Document> documents, boolean isRepeat) throws IOException {
        return objects.send(documents);
    }

    @Override
    public void prepareNotes() throws IOException {
        if (describe(positions).isMissingNode()) {
            ObjectNode wanted = JsonClient.object()
                    .put("description", "How far Millrace's jobs have written")
                    .put("vectorizer", "none");
            wanted.putArray("properties")
                    .addObject()
                    .put("name", NOTE)
                    .put("indexFilterable", false)
                    .put("indexSearchable", false)
                    .putArray("dataType")
                    .add("text");
            create(positions, wanted);
        }
    }

    @Override
    public JsonNode readNote(UUID id) throws IOException {
        if (describe(positions).isMissingNode()) {
            return MissingNode.getInstance();
        }
        JsonReply reply = client.get("/v1/objects/" + positions + "/" + id);
        if (reply.status() == JsonReply.NOT_FOUND) {
            return MissingNode.getInstance();
        }
        return JsonClient.parse(
                client.require(reply, "read the collection " + positions + ", which keeps the job's position")
                        .path("properties")
                        .path(NOTE)
                        .asText());
    }

    @Override
    public void writeNote(UUID id, JsonNode note) throws IOException {
        String members = "\"properties\":" + JsonClient.object().put(NOTE, note.toString());
        List<Rejection> rejections = notes.send(List.of(new Document(id.toString(), members)));
        if (!rejections.isEmpty()) {
            throw new UnavailableException(
                    "can't keep the job's position in the collection " + positions + ": "
                            + rejections.get(0).reason(),
                    null);
        }
    }

    @Override
    public String toString() {
        return "the collection " + name;
    }

    /** A missing node if it is not there. */
    private JsonNode describe(String wanted) throws IOException {
        JsonReply reply = client.get("/v1/schema/" + wanted);
        if (reply.status() == JsonReply.NOT_FOUND) {
            // A server that is starting may not know its collections yet, and says so here with a 503.
            client.get("/v1/.well-known/ready");
            return MissingNode.getInstance();
        }
        String action = "open the collection " + wanted;
        JsonNode found = client.require(reply, action);
        if (!found.has("class")) {
            throw client.unexpected(action);
        }
        return found;
    }

    private void create(String wanted, ObjectNode definition) throws IOException {
        JsonReply reply = client.send("POST", "/v1/schema", definition.put("class", wanted));
        if (!reply.isOk() && describe(wanted).isMissingNode()) {
            client.require(reply, "make the collection " + wanted);
        }
    }
}
