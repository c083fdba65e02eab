package io.millrace.connectors.elasticsearch.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.connectors.http.internal.Document;
import io.millrace.connectors.http.internal.DocumentDestination;
import io.millrace.connectors.http.internal.DocumentStore;
import io.millrace.connectors.http.internal.HttpAddress;
import io.millrace.connectors.http.internal.JsonClient;
import io.millrace.connectors.http.internal.JsonReply;
import io.millrace.engine.Destination;
import io.millrace.engine.UnavailableException;
import io.millrace.row.Field;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** An index, an alias or a data stream. */
public final class IndexStore implements DocumentStore {
    private static final int MAX_ID_BYTES = 512;
    private static final int MAX_DOCUMENTS = 20_000;
    private static final int IDS_AT_ONCE = 5000;
    private static final String HASHED = "millrace-sha256-";

    /** Enough to see that nothing has changed, with no mapping of an alias's many indexes. */
    private static final String BRIEFLY =
            "?filter_path=*.aliases.*.is_write_index,*.settings.index.uuid,*.settings.index.history,"
                    + "*.settings.index.blocks,*.settings.index.verified_before_close";

    private final HttpAddress address;
    private final List<String> key;
    private final boolean merges;
    private final JsonClient client;
    private final String path;
    private final BulkWriter bulk;
    private final PositionIndex positions;
    private final StringBuilder json = new StringBuilder();

    private @Nullable JsonNode lastSeen;
    private @Nullable IndexState state;

    /** The instance that {@link #fields} are checked against. */
    private String prepared = "";

    private List<MappedField> fields = List.of();
    private Set<String> ownNames = Set.of();

    private IndexStore(HttpAddress address, List<String> key, boolean merges) {
        if (merges && key.isEmpty()) {
            throw new IllegalArgumentException(
                    "a row is merged into the document of its key, and " + address.item() + " has none: give a key");
        }
        this.address = address;
        this.key = key;
        this.merges = merges;
        this.client = new JsonClient(address);
        this.path = "/" + JsonClient.segment(address.item());
        this.bulk = new BulkWriter(client, path, "the index " + address.item());
        this.positions = new PositionIndex(client, address.settings());
        if (positions.name().equals(address.item())) {
            throw new IllegalArgumentException(
                    "the index " + address.item() + " is for positions: give the results another");
        }
    }

    /** Refuses bad settings with an {@link IllegalArgumentException}. */
    public static Destination destination(HttpAddress address, List<String> key, boolean merges) {
        return new DocumentDestination(new IndexStore(address, key, merges), key);
    }

    static void create(JsonClient client, String name, JsonNode index) throws IOException {
        JsonReply reply = client.send("PUT", "/" + JsonClient.segment(name), index);
        if (!reply.body().at("/error/type").asText().equals("resource_already_exists_exception")) {
            client.require(reply, "make the index " + name);
        }
    }

    @Override
    public String name() {
        return address.item();
    }

    @Override
    public boolean look() throws IOException {
        JsonReply brief = client.get(path + BRIEFLY);
        if (PositionIndex.isMissingIndex(brief)) {
            // A server that is starting knows no index yet, and only a search says that it is not ready.
            if (client.get(path + "/_count?terminate_after=1").isOk()) {
                brief = client.get(path + BRIEFLY);
            } else {
                return false;
            }
        }
        String action = "open " + this;
        JsonNode seen = client.require(brief, action);
        if (!seen.equals(lastSeen)) {
            state = new IndexState(name(), client.require(client.get(path), action));
            if (state.indexes().findValues("uuid").isEmpty()) {
                throw client.unexpected(action);
            }
            lastSeen = seen;
        }
        return true;
    }

    /** It gets its fields afterwards, so that those of a template stand. */
    @Override
    public void create(Schema schema) throws IOException {
        IndexMapping.storedFields(schema, key, toString());
        create(client, name(), JsonClient.object());
    }

    @Override
    public String instance() {
        return prepared;
    }

    @Override
    public boolean continues(String instance) {
        return state().has(instance) || (key.isEmpty() && state().hasMovedOnFrom(instance));
    }

    @Override
    public void prepare(Schema schema) throws IOException {
        IndexState now = state();
        if (!key.isEmpty() && (now.isDataStream() || now.names().size() > 1)) {
            throw new IOException(
                    "'" + name() + "' is " + (now.isDataStream() ? "a data stream" : "an alias of several indexes")
                            + ", in which a row can't replace that of its key: name one index, or leave the key out");
        }
        String index = now.writeIndex()
                .orElseThrow(() -> new IOException(
                        "the alias " + name() + " has no write index: set is_write_index on one, or name that"));
        Optional<String> block = now.blockOf(index);
        if (block.isPresent()) {
            throw new UnavailableException("the index " + index + " " + block.get(), null);
        }
        if (!now.instanceOf(index).equals(prepared)) {
            List<Field> stored = IndexMapping.storedFields(schema, key, toString());
            fields = map(stored, index, now.mappingOf(index));
            ownNames = stored.stream().map(Field::name).collect(Collectors.toSet());
            prepared = now.instanceOf(index);
        }
    }

    /** An index that the login may not search is taken to have its rows still. */
    @Override
    public boolean isEmpty() throws IOException {
        return client.send("POST", path + "/_refresh", "application/json", new byte[0])
                        .isOk()
                && client.get(path + "/_count?terminate_after=1")
                                .body()
                                .path("count")
                                .asLong(1)
                        == 0;
    }

    /** The documents that it merges into are other writers' too. */
    @Override
    public boolean hasRows() throws IOException {
        return !merges
                && !isEmpty()
                && client.get(path + "/_count?terminate_after=1")
                                .body()
                                .path("count")
                                .asLong()
                        > 0;
    }

    @Override
    public Set<String> partsSince(String instance) {
        return state().indexesSince(instance);
    }

    /** By id, since a search would miss what has not been refreshed. */
    @Override
    public Set<String> findRolledOver(Set<String> parts, Collection<String> ids) throws IOException {
        Set<String> found = new HashSet<>();
        List<String> all = List.copyOf(ids);
        for (String index : state().names()) {
            if (parts.contains(index) && !state().writeIndex().equals(Optional.of(index))) {
                for (int from = 0; from < all.size(); from += IDS_AT_ONCE) {
                    findIn(index, all.subList(from, Math.min(all.size(), from + IDS_AT_ONCE)), found);
                }
            }
        }
        return found;
    }

    /** The server takes no id that is empty or long. A key that looks like a hashed one is hashed too, so that no two share an id. */
    @Override
    public String idOf(String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        if (bytes.length > 0 && bytes.length <= MAX_ID_BYTES && !text.startsWith(HASHED)) {
            return text;
        }
        try {
            return HASHED
                    + HexFormat.of()
                            .formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
    }

    @Override
    public String jsonOf(Row row) {
        json.setLength(0);
        json.append('{');
        for (MappedField field : fields) {
            field.append(row, json.length() > 1 ? json.append(',') : json);
        }
        return json.append('}').toString();
    }

    @Override
    public int maxDocuments() {
        return MAX_DOCUMENTS;
    }

    @Override
    public JsonClient client() {
        return client;
    }

    @Override
    public boolean hasVersions() {
        return true;
    }

    @Override
    public List<Rejection> send(List<Document> documents, boolean isRepeat) throws IOException {
        return merges ? bulk.merge(documents, isRepeat, ownNames) : bulk.send(documents, state().isDataStream());
    }

    @Override
    public void prepareNotes() throws IOException {
        positions.prepare();
    }

    @Override
    public JsonNode readNote(UUID id) throws IOException {
        return positions.read(id);
    }

    @Override
    public void writeNote(UUID id, JsonNode note) throws IOException {
        positions.write(id, note);
    }

    @Override
    public String toString() {
        return "the index " + name();
    }

    /** Checks the fields that the mapping has, and then adds the others, unless its owner has said that it is complete. */
    private List<MappedField> map(List<Field> stored, String index, JsonNode mapping) throws IOException {
        List<MappedField> checked = check(stored, mapping);
        String dynamic = mapping.path("dynamic").asText();
        if (dynamic.equals("strict")) {
            for (Field field : stored) {
                if (IndexMapping.find(mapping, field.name()).isMissingNode()) {
                    throw new IOException(this + " has a strict mapping with no field '" + field.name()
                            + "': add it there, or leave it out of the results");
                }
            }
        }
        ObjectNode additions = IndexMapping.additions(stored, mapping);
        if (additions.isEmpty()
                || dynamic.matches("false|strict")
                || !mapping.path("enabled").asBoolean(true)) {
            return checked;
        }
        String mappingPath = "/" + JsonClient.segment(index) + "/_mapping";
        String action = "add the results' fields to " + this;
        client.require(client.send("PUT", mappingPath, additions), action);
        return check(
                stored,
                client.require(client.get(mappingPath), action).path(index).path("mappings"));
    }

    private List<MappedField> check(List<Field> stored, JsonNode mapping) throws IOException {
        List<MappedField> checked = new ArrayList<>();
        for (Field field : stored) {
            checked.add(new MappedField(field, IndexMapping.find(mapping, field.name()), toString()));
        }
        return checked;
    }

    private void findIn(String index, List<String> ids, Set<String> found) throws IOException {
        ObjectNode request = JsonClient.object();
        ids.forEach(request.putArray("ids")::add);
        String action = "read the index " + index + ", which may have rows of an interrupted batch that " + name()
                + " would get twice";
        JsonReply reply = client.send("POST", "/" + JsonClient.segment(index) + "/_mget?_source=false", request);
        for (JsonNode document : client.require(reply, action).path("docs")) {
            if (document.has("error")) {
                throw new UnavailableException(
                        "can't " + action + ": " + client.reasonOf(document.path("error")), null);
            }
            if (document.path("found").asBoolean()) {
                found.add(document.path("_id").asText());
            }
        }
    }

    private IndexState state() {
        return Objects.requireNonNull(state, "the index has not been looked at");
    }
}
