package io.millrace.connectors.elasticsearch;

import io.millrace.connectors.elasticsearch.internal.IndexAddresses;
import io.millrace.connectors.elasticsearch.internal.IndexStore;
import io.millrace.connectors.http.internal.HttpAddress;
import io.millrace.engine.ClientSettings;
import io.millrace.engine.Sink;
import java.util.List;

/** How to write rows to an index of Elasticsearch or OpenSearch. Immutable: each method gives a changed copy, and any thread may use it. */
public final class ElasticsearchOutput {
    private final HttpAddress address;
    private final ClientSettings settings;
    private final List<String> key;
    private final boolean merges;

    private ElasticsearchOutput(HttpAddress address, ClientSettings settings, List<String> key, boolean merges) {
        this.address = address;
        this.settings = settings;
        this.key = key;
        this.merges = merges;
    }

    /**
     * Adds a document for each row to an index, which is made if it is missing.
     *
     * @param address {@code elasticsearch://HOST:PORT/INDEX}, the same with {@code opensearch:}, or the index's URL
     */
    public static ElasticsearchOutput of(String address) {
        return new ElasticsearchOutput(IndexAddresses.parse(address), ClientSettings.none(), List.of(), false);
    }

    /** With the client's settings, such as {@code apiKey}, {@code user}, {@code password} and {@code caFile}. */
    public ElasticsearchOutput settings(ClientSettings client) {
        return new ElasticsearchOutput(address, client, key, merges);
    }

    /** Makes these fields the document's id, so that a row replaces the one of its key, and a table's delete removes it. */
    public ElasticsearchOutput key(String... fields) {
        return new ElasticsearchOutput(address, settings, List.of(fields), merges);
    }

    /** With a key, keeps those fields of a document that its row lacks, such as another program's. It reads each document before it writes it. */
    public ElasticsearchOutput merge() {
        return new ElasticsearchOutput(address, settings, key, true);
    }

    /**
     * A sink for one stream. It connects and checks the mapping as the job starts. If that has a journal, the position is kept in the index
     * {@code millrace-positions}, and no crash loses or doubles a row.
     */
    public Sink sink() {
        return Sink.committingTo(IndexStore.destination(address.with(settings), key, merges));
    }
}
