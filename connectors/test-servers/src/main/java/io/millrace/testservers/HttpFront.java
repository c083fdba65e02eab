package io.millrace.testservers;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.Objects;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManagerFactory;

/** A proxy before a test's own server, which can add TLS, a login or faults. It serves one request at a time, and any thread may use it. */
public final class HttpFront implements AutoCloseable {
    public static final String STORE_PASSWORD = "front-store";

    /** A request; its path has the query too. */
    public record Call(String method, String path, Headers headers, String body) {
        public Call withBody(String other) {
            return new Call(method, path, headers, other);
        }
    }

    /** A status of 0 closes the connection with no answer. */
    public record Answer(int status, String body) {}

    /** Answers a request, perhaps by {@link #pass}. */
    public interface Rule {
        Answer answer(Call call) throws Exception;
    }

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final HttpServer server;
    private final String behind;
    private volatile Rule rule = this::pass;

    private HttpFront(HttpServer server, String behind) throws IOException {
        this.server = server;
        this.behind = behind;
        serve(server, call -> rule.answer(call));
    }

    public static HttpFront before(String url) throws IOException {
        return new HttpFront(HttpServer.create(), url);
    }

    /** One that goes on serving while a rule holds a request back. */
    public static HttpFront parallelBefore(String url) throws IOException {
        HttpServer server = HttpServer.create();
        server.setExecutor(exchange -> new Thread(exchange, "front").start());
        return new HttpFront(server, url);
    }

    /** Over TLS for 127.0.0.1. It leaves its certificate in the folder's {@code ca.pem}, and in {@code keys.p12} the one key that a client may show. */
    public static HttpFront secureBefore(String url, Path folder, boolean wantsCertificate) throws Exception {
        Path file = folder.resolve("keys.p12");
        if (!Files.exists(file)) {
            Servers.makeKeyStore(file, STORE_PASSWORD);
        }
        KeyStore store = KeyStore.getInstance(file.toFile(), STORE_PASSWORD.toCharArray());
        byte[] certificate = store.getCertificate(store.aliases().nextElement()).getEncoded();
        Files.writeString(
                folder.resolve("ca.pem"),
                "-----BEGIN CERTIFICATE-----\n" + Base64.getMimeEncoder().encodeToString(certificate)
                        + "\n-----END CERTIFICATE-----\n");
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(store, STORE_PASSWORD.toCharArray());
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(store);
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        HttpsServer server = HttpsServer.create();
        server.setHttpsConfigurator(new HttpsConfigurator(tls) {
            @Override
            public void configure(HttpsParameters connection) {
                SSLParameters parameters = tls.getDefaultSSLParameters();
                parameters.setNeedClientAuth(wantsCertificate);
                connection.setSSLParameters(parameters);
            }
        });
        return new HttpFront(server, url);
    }

    /** As {@code HOST:PORT}. */
    public String server() {
        return "127.0.0.1:" + server.getAddress().getPort();
    }

    public void answerBy(Rule other) {
        rule = other;
    }

    /** What the server behind it answers. */
    public Answer pass(Call call) throws IOException, InterruptedException {
        HttpResponse<String> response = http.send(
                HttpRequest.newBuilder(URI.create(behind + call.path()))
                        .header(
                                "Content-Type",
                                Objects.requireNonNullElse(call.headers().getFirst("Content-Type"), "application/json"))
                        .method(call.method(), HttpRequest.BodyPublishers.ofString(call.body()))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
        return new Answer(response.statusCode(), response.body());
    }

    @Override
    public void close() {
        server.stop(0);
    }

    /** Starts a server on loopback. Each answer closes its connection, or a delayed acknowledgement would hold the next for 40 ms. */
    static void serve(HttpServer server, Rule rule) throws IOException {
        server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                Answer answer = answerOf(exchange, rule);
                if (answer.status() != 0) {
                    byte[] body = answer.body().getBytes(StandardCharsets.UTF_8);
                    exchange.getResponseHeaders().set("Content-Type", "application/json");
                    exchange.getResponseHeaders().set("Connection", "close");
                    exchange.sendResponseHeaders(answer.status(), body.length == 0 ? -1 : body.length);
                    exchange.getResponseBody().write(body);
                }
            }
        });
        server.start();
    }

    private static Answer answerOf(HttpExchange exchange, Rule rule) throws IOException {
        String body = new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8);
        try {
            return rule.answer(new Call(
                    exchange.getRequestMethod(),
                    exchange.getRequestURI().toString(),
                    exchange.getRequestHeaders(),
                    body));
        } catch (Exception e) {
            return new Answer(502, e.toString());
        }
    }
}
