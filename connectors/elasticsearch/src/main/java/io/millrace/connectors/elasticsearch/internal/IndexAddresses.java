package io.millrace.connectors.elasticsearch.internal;

import io.millrace.connectors.http.internal.DocumentValues;
import io.millrace.connectors.http.internal.HttpAddress;
import io.millrace.connectors.http.internal.ServerKind;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.Locale;

/** The addresses of indexes. The two products differ in nothing that is used here but their names. */
public final class IndexAddresses {
    private static final int PORT = 9200;
    private static final int MAX_NAME_BYTES = 255;

    static final ServerKind ELASTICSEARCH = kind("elasticsearch", "Elasticsearch");
    static final ServerKind OPENSEARCH = kind("opensearch", "OpenSearch");

    private IndexAddresses() {}

    /** Refuses a bad address with an {@link IllegalArgumentException}. */
    public static HttpAddress parse(String text) {
        boolean isOpenSearch = text.strip().toLowerCase(Locale.ROOT).startsWith(OPENSEARCH.scheme() + ":");
        HttpAddress address = HttpAddress.ofItem(isOpenSearch ? OPENSEARCH : ELASTICSEARCH, text);
        checkName(address.item());
        return address;
    }

    /** The server would read some of these as a pattern, a list or another request. */
    static String checkName(String name) {
        if (!name.matches("(?!\\.\\.?$)(?![-_+])[^\\\\/*?\"<>|,#:\\s\\p{Cntrl}]+")
                || !name.equals(name.toLowerCase(Locale.ROOT))
                || name.getBytes(StandardCharsets.UTF_8).length > MAX_NAME_BYTES) {
            throw new IllegalArgumentException(
                    "an index can't be named " + DocumentValues.shown(name)
                            + ": give up to 255 bytes in lower case, with no space, none of \\ / * ? \" < > | , # : and no - _ + at the start");
        }
        return name;
    }

    private static ServerKind kind(String scheme, String title) {
        return new ServerKind(scheme, title, "index", PORT, IndexAddresses::keyHeader, List.of());
    }

    /** Kibana shows a key both as ID:SECRET and encoded. */
    private static String keyHeader(String key) {
        return "ApiKey "
                + (key.contains(":") ? Base64.getEncoder().encodeToString(key.getBytes(StandardCharsets.UTF_8)) : key);
    }
}
