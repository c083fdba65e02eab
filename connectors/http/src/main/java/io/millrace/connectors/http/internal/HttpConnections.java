package io.millrace.connectors.http.internal;

import io.millrace.connectors.api.CommandFlag;
import io.millrace.connectors.api.ConnectionType;
import io.millrace.connectors.api.Endpoint;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** Named servers of one product, whose items are {@code /dev/SCHEME/NAME/FOLDER/ITEM}. */
public abstract class HttpConnections implements ConnectionType {
    private final ServerKind kind;
    private final String folder;

    protected HttpConnections(ServerKind kind, String folder) {
        this.kind = kind;
        this.folder = folder;
    }

    @Override
    public Labels labels() {
        String flag = "--" + kind.scheme();
        return new Labels(
                kind.scheme(),
                kind.title(),
                kind.title() + " server",
                "HOST:PORT",
                "search=localhost:" + kind.port(),
                new CommandFlag(
                        flag, "NAME=HOST:PORT", "A server, for /dev/" + kind.scheme() + "/NAME/" + folder + "/..."),
                new CommandFlag(flag + "-config", "FILE", "Its client's settings, such as apiKey and caFile."));
    }

    @Override
    public Optional<String> folder() {
        return Optional.of(folder);
    }

    @Override
    public Endpoint parse(String address) {
        HttpAddress server = HttpAddress.ofServer(kind, address);
        return new Endpoint(server.server(), server.given());
    }

    @Override
    public String checkHealth(Endpoint server, Duration timeout) throws IOException {
        return describe(clientOf(server, timeout));
    }

    @Override
    public List<String> list(Endpoint server, Duration timeout) throws IOException {
        return items(clientOf(server, timeout)).stream().sorted().toList();
    }

    @Override
    public List<String> allowedSettings() {
        return kind.settings();
    }

    @Override
    public List<String> usualSettings() {
        return List.of(HttpSettings.API_KEY);
    }

    @Override
    public boolean isFile(String setting) {
        return setting.equals(HttpSettings.CA_FILE) || setting.equals(HttpSettings.KEY_STORE_FILE);
    }

    @Override
    public void checkSetting(String name, String value) {
        HttpSettings.check(kind, name, value);
    }

    /** The product that answers, and its version. */
    protected abstract String describe(JsonClient client) throws IOException;

    /** The names that a sink could write to. */
    protected abstract Collection<String> items(JsonClient client) throws IOException;

    private JsonClient clientOf(Endpoint server, Duration timeout) throws IOException {
        try {
            return new JsonClient(HttpAddress.ofServer(kind, server.address()).with(server.client()), timeout);
        } catch (IllegalArgumentException e) {
            throw new IOException(e.getMessage(), e);
        }
    }
}
