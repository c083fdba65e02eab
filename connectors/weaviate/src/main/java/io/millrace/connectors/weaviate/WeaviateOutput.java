package io.millrace.connectors.weaviate;

import io.millrace.connectors.http.internal.HttpAddress;
import io.millrace.connectors.weaviate.internal.CollectionAddresses;
import io.millrace.connectors.weaviate.internal.CollectionStore;
import io.millrace.engine.ClientSettings;
import io.millrace.engine.Sink;
import java.util.List;
import java.util.Optional;

/** How to write rows to a collection of Weaviate. Immutable: each method gives a changed copy, and any thread may use it. */
public final class WeaviateOutput {
    private final HttpAddress address;
    private final ClientSettings settings;
    private final List<String> key;
    private final Optional<String> vectorField;

    private WeaviateOutput(
            HttpAddress address, ClientSettings settings, List<String> key, Optional<String> vectorField) {
        this.address = address;
        this.settings = settings;
        this.key = key;
        this.vectorField = vectorField;
    }

    /**
     * Adds an object for each row to a collection, which is made if it is missing.
     *
     * @param address {@code weaviate://HOST:PORT/COLLECTION}, or the same with {@code http:} or {@code https:}
     */
    public static WeaviateOutput of(String address) {
        return new WeaviateOutput(
                CollectionAddresses.parse(address), ClientSettings.none(), List.of(), Optional.empty());
    }

    /** With the client's settings, such as {@code apiKey} and {@code caFile}. */
    public WeaviateOutput settings(ClientSettings client) {
        return new WeaviateOutput(address, client, key, vectorField);
    }

    /** Makes the object's id of these fields, so that a row replaces the one of its key, and a table's delete removes it. */
    public WeaviateOutput key(String... fields) {
        return new WeaviateOutput(address, settings, List.of(fields), vectorField);
    }

    /** Takes the object's vector from this field, which holds a JSON array of numbers, and is no property then. */
    public WeaviateOutput vectorField(String field) {
        return new WeaviateOutput(address, settings, key, Optional.of(field));
    }

    /**
     * A sink for one stream. It connects and checks the collection as the job starts. If that has a journal, the position is kept in the collection
     * {@code MillracePositions}, and no crash loses or doubles a row.
     */
    public Sink sink() {
        return Sink.committingTo(CollectionStore.destination(address.with(settings), key, vectorField));
    }
}
