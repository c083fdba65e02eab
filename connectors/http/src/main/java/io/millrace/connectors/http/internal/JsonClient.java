package io.millrace.connectors.http.internal;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.engine.ClientSettings;
import io.millrace.engine.UnavailableException;
import io.millrace.row.internal.RowText;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Requests to one server. What may pass is an {@link UnavailableException}, and no failure holds a secret. One thread at a time owns it. */
public final class JsonClient {
    /** A document that is read and written back keeps every digit. */
    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build();

    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
    private static final int MAX_SHOWN_CHARS = 500;

    private final HttpAddress server;
    private final HttpSettings settings;
    private final ClientSettings secrets;
    private final Map<String, String> headers;
    private final String url;
    private final Duration timeout;
    private @Nullable HttpClient http;
    private boolean hasAnswered;

    /** Hears of each request that fails with an unknown outcome. */
    private Consumer<OpenRequest> onOpen = OpenRequest::abandon;

    /** It checks the settings, and connects only for a request. */
    public JsonClient(HttpAddress server) {
        this(server, server.settings().timeout());
    }

    JsonClient(HttpAddress server, Duration timeout) {
        this.server = server;
        this.settings = server.settings();
        this.secrets = settings.secrets();
        this.headers = settings.headers();
        this.url = server.url();
        this.timeout = timeout;
    }

    public static ObjectNode object() {
        return JSON.createObjectNode();
    }

    public static JsonNode parse(String json) throws IOException {
        return JSON.readTree(json);
    }

    /** A name as one segment of a path. */
    public static String segment(String name) {
        return URLEncoder.encode(name, StandardCharsets.UTF_8).replace("+", "%20");
    }

    public JsonReply get(String path) throws IOException {
        return send("GET", path, "application/json", new byte[0]);
    }

    public JsonReply send(String method, String path, JsonNode body) throws IOException {
        return send(method, path, "application/json", JSON.writeValueAsBytes(body));
    }

    /** Gives any answer but those that say that the server is unavailable, or that the login is wrong. */
    public JsonReply send(String method, String path, String contentType, byte[] body) throws IOException {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url + path))
                .header("Accept", "application/json")
                .header("Content-Type", contentType)
                .method(method, HttpRequest.BodyPublishers.ofByteArray(body));
        headers.forEach(request::header);
        JsonReply reply = replyOf(exchange(request.build()));
        hasAnswered = true;
        if (JsonReply.leavesOpen(reply.status())) {
            onOpen.accept(OpenRequest.LOST);
        }
        if (JsonReply.mayPass(reply.status())) {
            throw new UnavailableException(server + " answered with " + reply.reason(), null);
        }
        if (reply.status() == JsonReply.UNAUTHORIZED) {
            throw new IOException(server
                    + (headers.containsKey("Authorization")
                            ? " refused the login (" + reply.reason() + "): check 'apiKey', or 'user' and 'password'"
                            : " needs a login: give 'apiKey', or 'user' and 'password', in the client's settings"));
        }
        return reply;
    }

    /**
     * The body of an answer that has to be a success.
     *
     * @param action what the request was for, such as {@code make the index trades}
     */
    public JsonNode require(JsonReply reply, String action) throws IOException {
        if (!reply.isOk()) {
            throw new IOException("can't " + action + ": " + server + " answered with " + reply.reason()
                    + (reply.status() == JsonReply.FORBIDDEN ? ". Check what the login may do" : ""));
        }
        if (reply.body().isMissingNode()) {
            throw unexpected(action);
        }
        return reply.body();
    }

    /** For an answer that the product would not give. */
    public IOException unexpected(String action) {
        return new IOException("can't " + action + ": the answer is not that of " + server + ", so check the address");
    }

    /** A server's words, fit for a message. */
    public String shown(String text) {
        return RowText.shorten(secrets.hideIn(text).strip().replaceAll("\\s+", " "), MAX_SHOWN_CHARS);
    }

    /** Elasticsearch's errors have a reason and perhaps a cause, and Weaviate's are a list of messages. */
    public String reasonOf(JsonNode error) {
        List<String> parts = new ArrayList<>(error.findValuesAsText("message"));
        for (JsonNode cause = error; cause.hasNonNull("reason"); cause = cause.path("caused_by")) {
            parts.add(cause.path("reason").asText());
        }
        return shown(parts.isEmpty() ? error.asText("") : String.join(": ", parts));
    }

    /** Null to abandon such requests again. */
    void handOpenRequestsTo(@Nullable Consumer<OpenRequest> keeper) {
        onOpen = keeper == null ? OpenRequest::abandon : keeper;
    }

    private JsonReply replyOf(HttpResponse<byte[]> response) {
        JsonNode body;
        try {
            body = JSON.readTree(response.body());
        } catch (IOException notJson) {
            body = MissingNode.getInstance();
        }
        JsonReply plain = new JsonReply(response.statusCode(), body, "");
        if (plain.isOk()) {
            return plain;
        }
        String said = reasonOf(body.has("error") ? body.path("error") : body);
        if (said.isEmpty()) {
            said = shown(new String(response.body(), StandardCharsets.UTF_8));
        }
        return new JsonReply(plain.status(), body, "status " + plain.status() + (said.isEmpty() ? "" : ", " + said));
    }

    private HttpResponse<byte[]> exchange(HttpRequest request) throws IOException {
        // A request's own timeout would end with the headers.
        CompletableFuture<HttpResponse<byte[]>> response =
                http().sendAsync(request, HttpResponse.BodyHandlers.ofByteArray());
        try {
            return response.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            response.cancel(true);
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the wait for " + server + " was interrupted");
        } catch (TimeoutException e) {
            // The client ends an exchange when a future that depends on it is cancelled.
            onOpen.accept(new OpenRequest(response.thenApply(HttpResponse::statusCode), timeout));
            throw new UnavailableException(server + " gave no answer in " + timeout.toSeconds() + " s", null);
        } catch (ExecutionException e) {
            Throwable failure = Objects.requireNonNullElse(e.getCause(), e);
            if (!(failure instanceof ConnectException || failure instanceof HttpConnectTimeoutException)) {
                onOpen.accept(OpenRequest.LOST);
            }
            throw failureOf(failure);
        }
    }

    private IOException failureOf(Throwable failure) {
        Exception cause = secrets.hideIn(failure);
        for (Throwable each = failure; each != null; each = each.getCause()) {
            if (each instanceof GeneralSecurityException) {
                return new IOException(
                        server + " is not trusted (" + shown(String.valueOf(each.getMessage()))
                                + "): give its authority's certificate in 'caFile', and use a host name that its own certificate has",
                        cause);
            }
        }
        String hint;
        if (hasAnswered || failure instanceof ConnectException) {
            hint = "";
        } else if (server.usesTls()) {
            hint = ". If it runs, check that it speaks TLS, and whether it wants a 'keyStoreFile'";
        } else {
            hint = ". If it speaks TLS, add ?tls=true to the address";
        }
        return new UnavailableException("can't reach " + server + " (" + shown(failure.toString()) + ")" + hint, cause);
    }

    private HttpClient http() throws IOException {
        if (http == null) {
            HttpClient.Builder builder =
                    HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(CONNECT_TIMEOUT);
            http = (server.usesTls() ? builder.sslContext(settings.tlsContext()) : builder).build();
        }
        return http;
    }
}
