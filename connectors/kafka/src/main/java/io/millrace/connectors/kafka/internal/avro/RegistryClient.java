package io.millrace.connectors.kafka.internal.avro;

import io.millrace.engine.ClientSettings;
import io.millrace.engine.UnavailableException;
import io.millrace.row.internal.RowText;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLHandshakeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.security.ssl.DefaultSslEngineFactory;
import org.jspecify.annotations.Nullable;

/** GET requests to a Schema Registry, under the settings that Confluent's clients use. */
final class RegistryClient {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final String PREFIX = "schema.registry.";
    private static final int MAX_SHOWN_CHARS = 200;

    private final ClientSettings settings;
    private final List<String> urls = new ArrayList<>();
    private final HttpClient http;
    private @Nullable String authorization;

    RegistryClient(ClientSettings settings) throws IOException {
        Map<String, String> own = new HashMap<>();
        settings.values().forEach((name, value) -> {
            if (Registry.isItsSetting(name)) {
                own.put(name.startsWith(PREFIX) ? name.substring(PREFIX.length()) : name, value);
            }
        });
        this.settings = settings;
        for (String url : own.getOrDefault("url", "").split(",", -1)) {
            addUrl(url.strip());
        }
        Optional.ofNullable(own.get("basic.auth.user.info")).ifPresent(this::logInAs);
        Optional.ofNullable(own.get("bearer.auth.token")).ifPresent(token -> authorization = "Bearer " + token);
        own.keySet().removeIf(name -> !name.startsWith("ssl."));
        HttpClient.Builder builder =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(TIMEOUT);
        if (!own.isEmpty()) {
            try (DefaultSslEngineFactory tls = new DefaultSslEngineFactory()) {
                tls.configure(new ConfigDef().withClientSslSupport().parse(own));
                builder.sslContext(tls.sslContext());
            } catch (KafkaException e) {
                throw failure("can't set up TLS for " + this + ": " + e.getMessage(), e);
            }
        }
        this.http = builder.build();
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
        int status = response.statusCode();
        // Its own codes for a subject, a version and a schema. Any other 404 is a wrong address.
        if (status == 200
                || (status == 404 && response.body().matches("(?s).*\"error_code\"\\s*:\\s*4040[1-3]\\b.*"))) {
            return status == 200 ? Optional.of(response.body()) : Optional.empty();
        }
        String problem = this + " answered " + path + " with status " + status + " ("
                + RowText.shorten(settings.hideIn(response.body()).strip(), MAX_SHOWN_CHARS) + ")";
        if (status >= 500 || status == 408 || status == 429) {
            throw new UnavailableException(problem, null);
        }
        throw new IOException(problem
                + (status == 401 || status == 403
                        ? ": check basic.auth.user.info or bearer.auth.token"
                        : ": check its address"));
    }

    private HttpResponse<String> send(String url) throws IOException {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url))
                .header("Accept", "application/vnd.schemaregistry.v1+json, application/json");
        try {
            if (authorization != null) {
                request.header("Authorization", authorization);
            }
        } catch (IllegalArgumentException quotesTheValue) {
            throw new IOException(
                    "bearer.auth.token holds a character that no header can, such as a line break: remove it");
        }
        // A request's own timeout would end with the headers.
        CompletableFuture<HttpResponse<String>> response =
                http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString());
        try {
            return response.get(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the wait for " + this + " was interrupted");
        } catch (ExecutionException | TimeoutException e) {
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            if (cause instanceof SSLHandshakeException && cause.getCause() instanceof GeneralSecurityException) {
                throw failure(
                        this + " is not trusted (" + cause.getMessage()
                                + "): set schema.registry.ssl.truststore.location",
                        cause);
            }
            throw new UnavailableException(
                    settings.hideIn("can't reach " + this + " (" + cause + ")"), settings.hideIn(cause));
        } finally {
            response.cancel(true);
        }
    }

    private void addUrl(String text) throws IOException {
        try {
            URI url = new URI(text);
            if (url.getHost() != null
                    && url.getRawQuery() == null
                    && String.valueOf(url.getScheme()).matches("https?")) {
                Optional.ofNullable(url.getUserInfo()).ifPresent(this::logInAs);
                urls.add(url.getScheme() + "://" + url.getHost() + (url.getPort() < 0 ? "" : ":" + url.getPort())
                        + url.getRawPath().replaceFirst("/+$", ""));
                return;
            }
        } catch (URISyntaxException e) {
            throw new IOException("the Schema Registry's address is no URL (" + e.getReason()
                    + "): give one such as http://localhost:8081");
        }
        throw new IOException(settings.hideIn("'" + text.replaceFirst("(?s).*@", "")
                + "' is no address of a Schema Registry: give one such as http://localhost:8081"));
    }

    private void logInAs(String userInfo) {
        authorization = "Basic " + Base64.getEncoder().encodeToString(userInfo.getBytes(StandardCharsets.UTF_8));
    }

    private IOException failure(String message, Throwable cause) {
        return new IOException(settings.hideIn(message), settings.hideIn(cause));
    }
}
