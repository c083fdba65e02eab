package io.millrace.testservers;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpServer;
import io.millrace.testservers.HttpFront.Answer;
import io.millrace.testservers.HttpFront.Call;
import java.io.IOException;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The calls of Weaviate's REST API that a writer makes, after its documentation and its source. It is strict where that is, keeps numbers as doubles
 * as that does, and guesses no schema. Any thread may use it.
 */
public final class WeaviateStandIn implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String UUID = "\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}";
    private static final Answer NOT_FOUND = new Answer(404, "");

    private final HttpServer server = HttpServer.create();
    private final Map<String, ObjectNode> collections = new TreeMap<>();
    private final Map<String, Map<String, JsonNode>> objects = new HashMap<>();
    private final Map<String, Integer> dimensions = new HashMap<>();
    private final Set<String> readOnly = new HashSet<>();
    private @Nullable String apiKey;
    private int maxResults = 10_000;

    /** What the server answers with 422, or as one object's error. */
    private static final class Invalid extends Exception {
        Invalid(String message) {
            super(message);
        }
    }

    private WeaviateStandIn() throws IOException {
        HttpFront.serve(server, this::answer);
    }

    public static WeaviateStandIn start() throws IOException {
        return new WeaviateStandIn();
    }

    /** As {@code HOST:PORT}. */
    public String server() {
        return "127.0.0.1:" + server.getAddress().getPort();
    }

    /** As a sink takes it. */
    public String address(String collection) {
        return "weaviate://" + server() + "/" + collection;
    }

    public synchronized void requireKey(String key) {
        apiKey = key;
    }

    /** As a full disk makes a collection's shards. */
    public synchronized void setReadOnly(String collection, boolean value) {
        readOnly.remove(collection);
        if (value) {
            readOnly.add(collection);
        }
    }

    /** Its QUERY_MAXIMUM_RESULTS, which also bounds a batch's deletes. */
    public synchronized void setMaxResults(int value) {
        maxResults = value;
    }

    /** Makes a collection from its definition in JSON. */
    public synchronized void create(String definition) throws IOException {
        try {
            create((ObjectNode) JSON.readTree(definition));
        } catch (Invalid e) {
            throw new IOException(e);
        }
    }

    public synchronized void drop(String collection) {
        collections.remove(collection);
        objects.remove(collection);
        dimensions.remove(collection);
    }

    /** Null if there is no such collection. */
    public synchronized @Nullable JsonNode definition(String collection) {
        return collections.get(collection);
    }

    /** Each object by its id, with its {@code properties} and any {@code vector} or {@code vectors}. */
    public synchronized Map<String, JsonNode> objects(String collection) {
        return new LinkedHashMap<>(objectsOf(collection));
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private synchronized Answer answer(Call call) throws IOException {
        if (apiKey != null && !("Bearer " + apiKey).equals(call.headers().getFirst("Authorization"))) {
            return new Answer(401, "{\"code\":401,\"message\":\"unauthorized: invalid api key\"}");
        }
        JsonNode body;
        try {
            body = JSON.readTree(call.body());
        } catch (IOException e) {
            return new Answer(400, "{\"code\":400,\"message\":\"parsing body failed\"}");
        }
        try {
            return route(call.method(), call.path(), body);
        } catch (Invalid e) {
            return new Answer(422, errorOf(e).toString());
        }
    }

    private Answer route(String method, String path, JsonNode body) throws Invalid {
        String[] parts = path.split("[/?]", -1);
        String name = parts.length > 3 ? parts[3] : "";
        String route = method + " "
                + path.replaceFirst("\\?.*", "")
                        .replaceFirst("^(/v1/(?:schema|objects))/[^/]+", "$1/C")
                        .replaceFirst(UUID, "ID");
        return switch (route) {
            case "GET /v1/.well-known/ready" -> new Answer(200, "");
            case "GET /v1/meta" -> ok(JSON.createObjectNode().put("version", "1.30.0"));
            case "GET /v1/schema" -> ok(Map.of("classes", collections.values()));
            case "POST /v1/schema" -> ok(create((ObjectNode) body));
            case "GET /v1/schema/C" -> ok(collections.get(name));
            case "GET /v1/schema/C/shards" ->
                ok(List.of(Map.of("name", "one", "status", readOnly.contains(name) ? "READONLY" : "READY")));
            case "POST /v1/schema/C/properties" -> ok(addProperty(collectionOf(name), (ObjectNode) body));
            case "GET /v1/objects/C/ID" -> ok(objectsOf(name).get(parts[4]));
            case "GET /v1/objects" ->
                ok(Map.of(
                        "objects",
                        objectsOf(path.replaceFirst(".*[?&]class=(\\w*).*", "$1")).values().stream()
                                .limit(1)
                                .toList()));
            case "POST /v1/batch/objects" -> storeAll(body.path("objects"));
            case "DELETE /v1/batch/objects" -> ok(delete(body.path("match")));
            default -> NOT_FOUND;
        };
    }

    private ObjectNode create(ObjectNode wanted) throws Invalid {
        String name = wanted.path("class").asText();
        require(name.matches("[A-Z]\\w{0,254}"), "'" + name + "' is not a valid class name");
        require(
                collections.keySet().stream().noneMatch(name::equalsIgnoreCase),
                "class name " + name + " already exists");
        ObjectNode made = wanted.deepCopy();
        made.putArray("properties");
        if (!made.has("vectorConfig")) {
            made.put("vectorIndexType", "hnsw");
        }
        for (JsonNode property : wanted.path("properties")) {
            addProperty(made, (ObjectNode) property);
        }
        collections.put(name, made);
        objects.put(name, new LinkedHashMap<>());
        return made;
    }

    private static ObjectNode addProperty(ObjectNode collection, ObjectNode property) throws Invalid {
        String given = property.path("name").asText();
        require(given.matches("[_A-Za-z]\\w{0,230}"), "'" + given + "' is not a valid property name");
        String name = Character.toLowerCase(given.charAt(0)) + given.substring(1);
        require(!Set.of("id", "_id", "_additional").contains(name), "'" + name + "' is a reserved property name");
        require(
                collection.path("properties").findValuesAsText("name").stream().noneMatch(name::equalsIgnoreCase),
                "property '" + name + "' already exists");
        require(
                property.at("/dataType/0").asText().matches("(text|int|number|boolean|date|uuid|object)(\\[])?|blob"),
                "invalid dataType");
        collection.withArray("properties").add(property.deepCopy().put("name", name));
        return property;
    }

    private Answer storeAll(JsonNode batch) throws Invalid {
        require(!batch.isEmpty(), "invalid param 'objects': cannot be empty");
        for (JsonNode object : batch) {
            require(object.path("id").asText().matches(UUID), "id in body must be of type uuid");
            if (object.path("vector")
                    .valueStream()
                    .anyMatch(value -> !value.isNumber() || !Float.isFinite(value.floatValue()))) {
                return new Answer(400, "{\"code\":400,\"message\":\"parsing body failed: not a float32\"}");
            }
        }
        ArrayNode results = JSON.createArrayNode();
        for (JsonNode object : batch) {
            ObjectNode result =
                    results.addObject().put("id", object.path("id").asText()).putObject("result");
            try {
                store(object.deepCopy());
                result.put("status", "SUCCESS");
            } catch (Invalid e) {
                result.put("status", "FAILED").set("errors", errorOf(e));
            }
        }
        return ok(results);
    }

    private void store(ObjectNode object) throws Invalid {
        String name = object.path("class").asText();
        ObjectNode collection = collectionOf(name);
        require(
                !collection.at("/multiTenancyConfig/enabled").asBoolean(),
                "class " + name + " has multi-tenancy enabled, but request was without tenant");
        ObjectNode kept = JSON.createObjectNode();
        for (Map.Entry<String, JsonNode> property : object.path("properties").properties()) {
            if (!property.getValue().isNull()) {
                String type = collection
                        .path("properties")
                        .valueStream()
                        .filter(each -> each.path("name").asText().equals(property.getKey()))
                        .findFirst()
                        .orElseThrow(() -> new Invalid("no such prop with name '" + property.getKey() + "'"))
                        .at("/dataType/0")
                        .asText();
                require(
                        isOfType(property.getValue(), type),
                        "invalid " + type + " property '" + property.getKey() + "' on class '" + name + "'");
                kept.set(property.getKey(), keptOf(property.getValue()));
            }
        }
        checkVector(name, collection, object);
        require(!readOnly.contains(name), "store is read-only");
        objectsOf(name).put(object.path("id").asText(), object.set("properties", kept));
    }

    private void checkVector(String name, ObjectNode collection, ObjectNode object) throws Invalid {
        JsonNode vector = object.path("vector");
        require(
                vector.isEmpty() || collection.path("vectorConfig").size() <= 1,
                "collection " + name + " does not have single vector index");
        for (Map.Entry<String, JsonNode> named : object.path("vectors").properties()) {
            require(
                    collection.path("vectorConfig").has(named.getKey()),
                    "no configuration for vector " + named.getKey());
            vector = named.getValue();
        }
        if (!vector.isEmpty()) {
            dimensions.putIfAbsent(name, vector.size());
            require(
                    Objects.equals(dimensions.get(name), vector.size()),
                    "new node has a vector with length " + vector.size() + ". Existing nodes have vectors with length "
                            + dimensions.get(name));
        }
    }

    private static JsonNode keptOf(JsonNode value) {
        return value.isIntegralNumber() ? JSON.getNodeFactory().numberNode((long) value.doubleValue()) : value;
    }

    private static boolean isOfType(JsonNode value, String type) {
        if (type.endsWith("[]")) {
            return value.isArray() && value.valueStream().allMatch(each -> isOfType(each, type.replace("[]", "")));
        }
        return switch (type) {
            case "int" -> value.isIntegralNumber() && value.canConvertToLong();
            case "number" -> value.isNumber();
            case "boolean" -> value.isBoolean();
            case "object" -> value.isObject();
            case "uuid" -> value.asText().matches(UUID);
            case "date" -> isDate(value.asText());
            case "blob" -> value.isTextual() && value.asText().matches("[A-Za-z0-9+/]*={0,2}");
            default -> value.isTextual() && value.asText().indexOf(0) < 0;
        };
    }

    private static boolean isDate(String text) {
        try {
            return OffsetDateTime.parse(text).getYear() >= 0 && text.matches("\\d{4}-.*T\\d\\d:\\d\\d:\\d\\d.*");
        } catch (DateTimeParseException e) {
            return false;
        }
    }

    private Map<String, Object> delete(JsonNode match) throws Invalid {
        String name = collectionOf(match.path("class").asText()).path("class").asText();
        JsonNode where = match.path("where");
        require(
                where.path("operator").asText().equals("ContainsAny")
                        && where.path("path").toString().equals("[\"id\"]"),
                "unsupported filter");
        List<String> ids = where.path("valueTextArray")
                .valueStream()
                .map(JsonNode::asText)
                .filter(objectsOf(name)::containsKey)
                .toList();
        List<String> taken = ids.subList(0, Math.min(ids.size(), maxResults));
        Map<String, Object> results =
                new HashMap<>(Map.of("matches", ids.size(), "limit", maxResults, "successful", 0, "failed", 0));
        if (readOnly.contains(name)) {
            results.put("failed", taken.size());
            results.put(
                    "objects",
                    taken.stream()
                            .map(id -> Map.of(
                                    "id", id, "status", "FAILED", "errors", errorOf(new Invalid("store is read-only"))))
                            .toList());
        } else {
            taken.forEach(objectsOf(name)::remove);
            results.put("successful", taken.size());
        }
        return Map.of("match", match, "results", results);
    }

    private ObjectNode collectionOf(String name) throws Invalid {
        return Optional.ofNullable(collections.get(name))
                .orElseThrow(() -> new Invalid("class '" + name + "' not present in schema"));
    }

    private Map<String, JsonNode> objectsOf(String collection) {
        return objects.getOrDefault(collection, new HashMap<>());
    }

    private static void require(boolean isSo, String otherwise) throws Invalid {
        if (!isSo) {
            throw new Invalid(otherwise);
        }
    }

    private static JsonNode errorOf(Invalid invalid) {
        return JSON.valueToTree(Map.of("error", List.of(Map.of("message", String.valueOf(invalid.getMessage())))));
    }

    private static Answer ok(@Nullable Object body) {
        return body == null ? NOT_FOUND : new Answer(200, JSON.valueToTree(body).toString());
    }
}
