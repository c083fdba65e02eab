package io.millrace.connectors.kafka.internal.avro;

import io.millrace.engine.ClientSettings;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** A Schema Registry's settings, under the names of Confluent's clients. It notes which were taken, so that none is dropped in silence. */
final class RegistrySettings {
    private static final String PREFIX = "schema.registry.";
    private static final Set<String> WITH_NO_PREFIX = Set.of(
            "proxy.host",
            "proxy.port",
            "http.connect.timeout.ms",
            "http.read.timeout.ms",
            "context.name.strategy",
            "value.subject.name.strategy",
            "use.latest.version",
            "use.latest.with.metadata");

    private final ClientSettings settings;

    /** By their names as given. */
    private final Set<String> untaken = new TreeSet<>();

    RegistrySettings(ClientSettings settings) {
        this.settings = settings;
        settings.values().keySet().stream().filter(RegistrySettings::includes).forEach(untaken::add);
    }

    static boolean includes(String name) {
        return name.startsWith(PREFIX)
                || name.startsWith("basic.auth.")
                || name.startsWith("bearer.auth.")
                || WITH_NO_PREFIX.contains(name);
    }

    /** By its name without {@code schema.registry.}, which any may have before it. */
    Optional<String> peek(String name) {
        return Optional.ofNullable(settings.values().get(PREFIX + name))
                .or(() -> Optional.ofNullable(includes(name) ? settings.values().get(name) : null));
    }

    /** The same, for a setting that is honoured. */
    Optional<String> take(String name) {
        untaken.remove(name);
        untaken.remove(PREFIX + name);
        return peek(name);
    }

    /** The names of those that were given and are not honoured, with commas between. */
    String untaken() {
        return String.join(", ", untaken);
    }

    /** Refuses all but HTTP, and shows no password while it does. */
    URI url(String text, String server, String example) throws IOException {
        try {
            URI url = new URI(text.strip());
            if (url.getHost() != null && String.valueOf(url.getScheme()).matches("https?")) {
                return url;
            }
        } catch (URISyntaxException e) {
            throw new IOException(
                    "the address of " + server + " is no URL (" + e.getReason() + "): give one such as " + example);
        }
        throw notAnAddress(text, server, example);
    }

    IOException notAnAddress(String text, String server, String example) {
        return new IOException(settings.hideIn("'" + text.strip().replaceFirst("(?s).*@", "") + "' is no address of "
                + server + ": give one such as " + example));
    }

    /** With no user, password or query. */
    static String plain(URI url) {
        return url.getScheme() + "://" + url.getHost() + (url.getPort() < 0 ? "" : ":" + url.getPort())
                + url.getRawPath().replaceFirst("/+$", "");
    }
}
