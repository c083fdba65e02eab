package io.millrace.connectors.api;

import io.millrace.engine.ClientSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A server, or what a source or a sink names there. Immutable.
 *
 * @param address a whole address, in which any connection's name has been replaced
 * @param client the settings for the server's client, secrets included
 * @param options the values of options as the user wrote them, by name
 */
public record Endpoint(String address, ClientSettings client, Map<String, List<String>> options) {
    /** Copies the options. */
    public Endpoint {
        options = Map.copyOf(options);
    }

    /** An endpoint with no options. */
    public Endpoint(String address, ClientSettings client) {
        this(address, client, Map.of());
    }

    /**
     * An option's value, if it was given.
     *
     * @throws IllegalArgumentException if the option can't have that value
     */
    public <T> Optional<T> get(ConnectorOption<T> option) {
        return Optional.ofNullable(options.get(option.name())).map(option::parse);
    }

    /** Whether an option of true or false was given as true. */
    public boolean is(ConnectorOption<Boolean> option) {
        return get(option).orElse(false);
    }

    /** The address, with its secrets hidden. */
    @Override
    public String toString() {
        return client.hideIn(address);
    }
}
