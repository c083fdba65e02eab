package io.millrace.connectors.elasticsearch.internal;

/** The same connector under OpenSearch's name. */
public final class OpenSearchConnector extends ElasticsearchConnector {
    public OpenSearchConnector() {
        super(IndexAddresses.OPENSEARCH);
    }
}
