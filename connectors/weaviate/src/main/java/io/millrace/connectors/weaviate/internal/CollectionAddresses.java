package io.millrace.connectors.weaviate.internal;

import io.millrace.connectors.http.internal.DocumentValues;
import io.millrace.connectors.http.internal.HttpAddress;
import io.millrace.connectors.http.internal.ServerKind;
import java.util.List;
import java.util.stream.Stream;

/** The addresses of collections. */
public final class CollectionAddresses {
    /** A collection's vectorizer calls its provider with the key in one of these headers. */
    private static final List<String> PROVIDER_KEYS = Stream.of(
                    "OpenAI", "Azure", "Cohere", "HuggingFace", "JinaAI", "Mistral", "VoyageAI")
            .map(provider -> "X-" + provider + "-Api-Key")
            .toList();

    private static final int PORT = 8080;

    static final ServerKind WEAVIATE =
            new ServerKind("weaviate", "Weaviate", "collection", PORT, key -> "Bearer " + key, PROVIDER_KEYS);

    private CollectionAddresses() {}

    /** Refuses a bad address with an {@link IllegalArgumentException}. */
    public static HttpAddress parse(String text) {
        HttpAddress typed = HttpAddress.ofItem(WEAVIATE, text);
        return new HttpAddress(WEAVIATE, typed.host(), typed.port(), nameOf(typed.item()), typed.given());
    }

    /** As the server spells it, with a capital. */
    static String nameOf(String typed) {
        if (!typed.matches("[A-Za-z]\\w{0,254}")) {
            throw new IllegalArgumentException("a collection can't be named " + DocumentValues.shown(typed)
                    + ": give a letter, and then up to 254 letters, digits and underscores");
        }
        return Character.toUpperCase(typed.charAt(0)) + typed.substring(1);
    }
}
