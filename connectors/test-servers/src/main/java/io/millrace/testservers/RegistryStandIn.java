package io.millrace.testservers;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * The calls of a Schema Registry's REST API that a reader makes, with its error codes, contexts and soft deletes. At {@link #issuerUrl} it also
 * gives OAuth tokens. Any thread may use it.
 */
public final class RegistryStandIn implements AutoCloseable {
    private static final Pattern BY_ID = Pattern.compile("/schemas/(ids|guids)/([^/]+)");
    private static final Pattern BY_VERSION = Pattern.compile("/subjects/([^/]+)/versions/([^/]+)");
    private static final Pattern CONTEXT = Pattern.compile("^:\\.[^:]*:");

    private final HttpServer server;
    private final List<Version> versions = new ArrayList<>();
    private final Set<String> deletedSubjects = new HashSet<>();
    private final Map<String, String> requiredHeaders = new HashMap<>();
    private @Nullable String client;
    private int tokens;
    private boolean failing;

    /** @param context empty for the default one, and else what stands before its subjects' names, such as {@code :.staging:} */
    private record Version(String context, String name, int number, int id, UUID guid, Map<String, Object> members) {
        Map<String, Object> answer() {
            Map<String, Object> answer = new HashMap<>(members);
            answer.putAll(Map.of("subject", context + name, "version", number, "id", id, "guid", guid.toString()));
            return answer;
        }
    }

    private RegistryStandIn(HttpServer server, @Nullable String userInfo) throws IOException {
        this.server = server;
        if (userInfo != null) {
            requiredHeaders.put("Authorization", basic(userInfo));
        }
        server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", this::answer);
        server.createContext("/oauth2/token", this::issueToken);
        server.start();
    }

    public static RegistryStandIn start() throws IOException {
        return new RegistryStandIn(HttpServer.create(), null);
    }

    /** Over TLS with a {@link Broker#keyStore}, and only for this {@code user:password}. */
    public static RegistryStandIn startSecure(Path keyStore, String userInfo)
            throws IOException, GeneralSecurityException {
        char[] password = Broker.STORE_PASSWORD.toCharArray();
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(KeyStore.getInstance(keyStore.toFile(), password), password);
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(keys.getKeyManagers(), null, null);
        HttpsServer server = HttpsServer.create();
        server.setHttpsConfigurator(new HttpsConfigurator(tls));
        return new RegistryStandIn(server, userInfo);
    }

    public String url() {
        return (server instanceof HttpsServer ? "https" : "http") + "://127.0.0.1:"
                + server.getAddress().getPort();
    }

    /** Adds an Avro schema as a subject's next version, and returns its id. */
    public int register(String subject, String schema) {
        return register(subject, schema, Map.of());
    }

    /**
     * The same, with further members such as {@code references}, or the {@code schemaType} that Avro leaves out. A subject such as {@code
     * :.staging:orders} is in a context, and each context numbers its schemas from 1.
     */
    public synchronized int register(String subject, String schema, Map<String, Object> more) {
        String context = contextOf(subject);
        String name = subject.substring(context.length());
        List<Version> beside =
                versions.stream().filter(each -> each.context.equals(context)).toList();
        Map<String, Object> members = new HashMap<>(more);
        members.put("schema", schema);
        int number =
                (int) beside.stream().filter(each -> each.name.equals(name)).count() + 1;
        versions.add(new Version(context, name, number, beside.size() + 1, guidOf(schema), members));
        return beside.size() + 1;
    }

    public static UUID guidOf(String schema) {
        return UUID.nameUUIDFromBytes(Topics.bytes(schema));
    }

    /** Its schemas keep their ids, but its versions are found only with {@code deleted=true}. */
    public synchronized void softDelete(String subject) {
        deletedSubjects.add(subject);
    }

    public String issuerUrl() {
        return url() + "/oauth2/token";
    }

    /** From now on it takes only the last token that it has issued to this {@code id:secret} for the scope {@code registry}, with these headers. */
    public synchronized void requireOAuth(String idAndSecret, Map<String, String> headers) {
        client = idAndSecret;
        requiredHeaders.putAll(headers);
        expireToken();
    }

    public synchronized void expireToken() {
        requiredHeaders.put("Authorization", "none");
    }

    public synchronized int tokensIssued() {
        return tokens;
    }

    public synchronized void setFailing(boolean value) {
        failing = value;
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private synchronized void answer(HttpExchange exchange) throws IOException {
        Headers headers = exchange.getRequestHeaders();
        Map<String, String> query = parameters(exchange.getRequestURI().getRawQuery());
        Matcher byId = BY_ID.matcher(exchange.getRequestURI().getRawPath());
        Matcher byVersion = BY_VERSION.matcher(exchange.getRequestURI().getRawPath());
        if (!requiredHeaders.entrySet().stream()
                .allMatch(each -> each.getValue().equals(headers.getFirst(each.getKey())))) {
            // Some gateways echo what they refuse.
            send(
                    exchange,
                    401,
                    Map.of("error_code", 401, "message", "Unauthorized: " + headers.getFirst("Authorization")));
        } else if (failing) {
            send(exchange, 500, Map.of("error_code", 50001, "message", "Error in the backend datastore"));
        } else if (byId.matches()) {
            send(
                    exchange,
                    byId.group(1).equals("ids")
                            ? byId(byId.group(2), query.get("subject"))
                            : versions.stream()
                                    .filter(each -> each.guid.toString().equals(byId.group(2)))
                                    .findFirst(),
                    40403,
                    "Schema not found");
        } else if (byVersion.matches()) {
            send(
                    exchange,
                    byVersion(decode(byVersion.group(1)), byVersion.group(2), "true".equals(query.get("deleted"))),
                    40401,
                    "Subject not found");
        } else {
            send(exchange, 404, Map.of("error_code", 404, "message", "HTTP 404 Not Found"));
        }
    }

    /** Under the subject in any context, and failing that in the subject's own context. */
    private Optional<Version> byId(String id, @Nullable String subject) {
        String context = subject == null ? "" : contextOf(subject);
        return Stream.concat(
                        subject == null ? Stream.empty() : named(subject),
                        versions.stream().filter(each -> each.context.equals(context)))
                .filter(each -> String.valueOf(each.id).equals(id))
                .findFirst();
    }

    private Optional<Version> byVersion(String subject, String version, boolean withDeleted) {
        boolean isLatest = version.equals("latest");
        return named(subject)
                .filter(each -> (withDeleted && !isLatest) || !deletedSubjects.contains(each.context + each.name))
                .filter(each -> isLatest || String.valueOf(each.number).equals(version))
                .min(Comparator.comparing(Version::context).thenComparing(Version::number, Comparator.reverseOrder()));
    }

    /** A name with no context is looked for in the default one, and then in the others. */
    private Stream<Version> named(String subject) {
        return versions.stream()
                .filter(each -> subject.equals(each.name) || subject.equals(each.context + each.name))
                .sorted(Comparator.comparing(Version::context));
    }

    private synchronized void issueToken(HttpExchange exchange) throws IOException {
        Map<String, String> form =
                parameters(new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8));
        String given = exchange.getRequestHeaders().getFirst("Authorization");
        if (failing) {
            send(exchange, 503, Map.of());
        } else if (client == null || !basic(client).equals(given)) {
            send(exchange, 401, Map.of("error", "invalid_client", "error_description", "unknown: " + given));
        } else if (!exchange.getRequestMethod().equals("POST")
                || !"client_credentials".equals(form.get("grant_type"))) {
            send(exchange, 400, Map.of("error", "unsupported_grant_type"));
        } else if (!"registry".equals(form.get("scope"))) {
            send(exchange, 400, Map.of("error", "invalid_scope"));
        } else {
            String token = "issued-token-" + ++tokens;
            requiredHeaders.put("Authorization", "Bearer " + token);
            send(exchange, 200, Map.of("access_token", token, "token_type", "Bearer", "expires_in", 3600));
        }
    }

    private static String contextOf(String subject) {
        Matcher context = CONTEXT.matcher(subject);
        return context.find() ? context.group() : "";
    }

    private static Map<String, String> parameters(@Nullable String encoded) {
        return Arrays.stream(Objects.requireNonNullElse(encoded, "").split("&", -1))
                .map(pair -> pair.split("=", 2))
                .filter(pair -> pair.length == 2)
                .collect(Collectors.toMap(pair -> pair[0], pair -> decode(pair[1])));
    }

    private static String decode(String text) {
        return URLDecoder.decode(text, StandardCharsets.UTF_8);
    }

    private static String basic(String userInfo) {
        return "Basic " + Base64.getEncoder().encodeToString(Topics.bytes(userInfo));
    }

    private static void send(HttpExchange exchange, Optional<Version> found, int errorCode, String problem)
            throws IOException {
        send(
                exchange,
                found.isPresent() ? 200 : 404,
                found.map(Version::answer).orElse(Map.of("error_code", errorCode, "message", problem)));
    }

    private static void send(HttpExchange exchange, int status, Map<String, Object> body) throws IOException {
        byte[] bytes = new ObjectMapper().writeValueAsBytes(body);
        try (exchange) {
            exchange.getResponseHeaders().set("Content-Type", "application/vnd.schemaregistry.v1+json");
            exchange.sendResponseHeaders(status, bytes.length);
            exchange.getResponseBody().write(bytes);
        }
    }
}
