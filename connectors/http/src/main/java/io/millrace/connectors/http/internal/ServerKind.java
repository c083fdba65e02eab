package io.millrace.connectors.http.internal;

import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * What tells one product's servers from another's, for their addresses and logins. Immutable.
 *
 * @param title the product's name
 * @param item what messages call the thing that an address names
 * @param port the one that it listens on by default
 * @param keyHeader makes the Authorization header of an API key
 * @param headers the settings that are sent as headers of their names
 */
public record ServerKind(
        String scheme, String title, String item, int port, UnaryOperator<String> keyHeader, List<String> headers) {
    /** All the client settings that it takes. */
    public List<String> settings() {
        return Stream.concat(HttpSettings.NAMES.stream(), headers.stream()).toList();
    }

    public String addressForm() {
        return scheme + "://HOST:PORT/" + item.toUpperCase(Locale.ROOT);
    }
}
