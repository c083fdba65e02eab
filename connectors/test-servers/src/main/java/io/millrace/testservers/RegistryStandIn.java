package io.millrace.testservers;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** The calls of a Schema Registry's REST API that a reader makes, with its error codes. Any thread may use it. */
public final class RegistryStandIn implements AutoCloseable {
    private final HttpServer server;
    private final @Nullable String authorization;
    private final Map<String, Map<String, Object>> answers = new ConcurrentHashMap<>();
    private final Map<String, Integer> versions = new ConcurrentHashMap<>();
    private final AtomicInteger lastId = new AtomicInteger();
    private volatile boolean failing;

    private RegistryStandIn(HttpServer server, @Nullable String userInfo) throws IOException {
        this.server = server;
        this.authorization =
                userInfo == null ? null : "Basic " + Base64.getEncoder().encodeToString(Topics.bytes(userInfo));
        server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", this::answer);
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

    /** The same, with further members such as {@code references}, or the {@code schemaType} that Avro leaves out. */
    public int register(String subject, String schema, Map<String, Object> more) {
        int id = lastId.incrementAndGet();
        int version = versions.merge(subject, 1, Integer::sum);
        Map<String, Object> byId = new HashMap<>(more);
        byId.put("schema", schema);
        answers.put("/schemas/ids/" + id, byId);
        Map<String, Object> bySubject = new HashMap<>(byId);
        bySubject.putAll(Map.of("subject", subject, "version", version, "id", id));
        for (Object name : List.of(version, "latest")) {
            answers.put("/subjects/" + subject + "/versions/" + name, bySubject);
        }
        return id;
    }

    public void setFailing(boolean value) {
        failing = value;
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void answer(HttpExchange exchange) throws IOException {
        String path = exchange.getRequestURI().getPath();
        Map<String, Object> found = answers.get(path);
        if (authorization != null
                && !authorization.equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
            send(exchange, 401, Map.of("error_code", 401, "message", "Unauthorized"));
        } else if (failing) {
            send(exchange, 500, Map.of("error_code", 50001, "message", "Error in the backend datastore"));
        } else if (found != null) {
            send(exchange, 200, found);
        } else if (path.startsWith("/schemas/ids/")) {
            send(exchange, 404, Map.of("error_code", 40403, "message", "Schema not found"));
        } else {
            send(exchange, 404, Map.of("error_code", 40401, "message", "Subject not found"));
        }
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
