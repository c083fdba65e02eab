package io.millrace.connectors.kafka.internal.avro;

import io.millrace.engine.ClientSettings;
import io.millrace.engine.UnavailableException;
import io.millrace.row.internal.RowText;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** GET requests to a Schema Registry, under the settings that Confluent's clients use. */
final class RegistryClient {
    private static final System.Logger LOG = System.getLogger("io.millrace.connectors.kafka");
    private static final String SERVER = "a Schema Registry";
    private static final String EXAMPLE = "http://localhost:8081";
    private static final int MAX_SHOWN_CHARS = 200;

    private final ClientSettings secrets;
    private final List<String> urls = new ArrayList<>();
    private final RegistryHttp http;
    private final RegistryLogin login;
    private final String ignored;

    RegistryClient(ClientSettings given) throws IOException {
        RegistrySettings settings = new RegistrySettings(given);
        String userInUrl = null;
        for (String text : settings.take("url").orElse("").split(",", -1)) {
            URI url = settings.url(text, SERVER, EXAMPLE);
            if (url.getRawQuery() != null) {
                throw settings.notAnAddress(text, SERVER, EXAMPLE);
            }
            userInUrl = url.getUserInfo() == null ? userInUrl : url.getUserInfo();
            urls.add(RegistrySettings.plain(url));
        }
        this.secrets = given;
        this.http = new RegistryHttp(settings, given);
        this.login = new RegistryLogin(settings, userInUrl, http);
        this.ignored = settings.untaken();
        if (!ignored.isEmpty()) {
            LOG.log(
                    System.Logger.Level.WARNING,
                    this + " is used without these settings, which have no effect as they are given: " + ignored);
        }
    }

    /** The body, or empty for what is not there. Each address is tried in turn. */
    Optional<String> get(String path) throws IOException {
        UnavailableException outage = null;
        for (String url : urls) {
            try {
                return get(url, path);
            } catch (UnavailableException e) {
                outage = e;
            }
        }
        throw Objects.requireNonNull(outage);
    }

    @Override
    public String toString() {
        return "the Schema Registry " + String.join(",", urls);
    }

    private Optional<String> get(String url, String path) throws IOException {
        HttpResponse<String> response = send(url + path);
        if ((response.statusCode() == 401 || response.statusCode() == 403) && login.dropToken()) {
            response = send(url + path);
        }
        int status = response.statusCode();
        // Its own codes for a subject, a version and a schema. Any other 404 is a wrong address.
        if (status == 200
                || (status == 404 && response.body().matches("(?s).*\"error_code\"\\s*:\\s*4040[1-3]\\b.*"))) {
            return status == 200 ? Optional.of(response.body()) : Optional.empty();
        }
        String problem = this + " answered " + path + " with status " + status + " ("
                + RowText.shorten(secrets.hideIn(login.hideIn(response.body())).strip(), MAX_SHOWN_CHARS) + ")";
        if (RegistryHttp.mayPass(status)) {
            throw new UnavailableException(problem, null);
        }
        throw new IOException(problem
                + (status == 401 || status == 403
                        ? ": check " + login.settingsToCheck()
                                + (ignored.isEmpty() ? "" : ". These settings have no effect: " + ignored)
                        : ": check its address"));
    }

    private HttpResponse<String> send(String url) throws IOException {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url))
                .header("Accept", "application/vnd.schemaregistry.v1+json, application/json");
        login.addTo(request);
        return http.send(request.build(), toString());
    }
}
