package io.millrace.connectors.kafka.internal.avro;

import io.millrace.engine.ClientSettings;
import io.millrace.engine.UnavailableException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLParameters;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.security.ssl.DefaultSslEngineFactory;

/** Requests to a Schema Registry and to the issuer of its tokens, under the registry's TLS settings. It follows no redirect. */
final class RegistryHttp {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final String HOST_CHECK = "ssl.endpoint.identification.algorithm";

    private final ClientSettings secrets;
    private final HttpClient http;

    RegistryHttp(RegistrySettings settings, ClientSettings secrets) throws IOException {
        this.secrets = secrets;
        ConfigDef known = new ConfigDef().withClientSslSupport();
        Map<String, String> own = new HashMap<>();
        for (String name : known.names()) {
            // The JDK's client checks the host's name whatever it is told.
            boolean isHonoured = name.equals(HOST_CHECK)
                    ? settings.peek(name).filter("https"::equalsIgnoreCase).isPresent()
                    : !name.equals("ssl.engine.factory.class");
            if (isHonoured) {
                settings.take(name).ifPresent(value -> own.put(name, value));
            }
        }
        HttpClient.Builder builder =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(TIMEOUT);
        if (!own.isEmpty()) {
            try (DefaultSslEngineFactory tls = new DefaultSslEngineFactory()) {
                tls.configure(known.parse(own));
                SSLParameters protocolsAndCiphers =
                        tls.createClientSslEngine(null, -1, "https").getSSLParameters();
                builder.sslContext(tls.sslContext()).sslParameters(protocolsAndCiphers);
            } catch (KafkaException | IllegalArgumentException e) {
                throw failure("can't set up TLS for the Schema Registry: " + e.getMessage(), e);
            }
        }
        this.http = builder.build();
    }

    /** Whether an answer of this status may be another in a while. */
    static boolean mayPass(int status) {
        return status >= 500 || status == 408 || status == 429;
    }

    /** {@code server} is its name in messages. */
    HttpResponse<String> send(HttpRequest request, String server) throws IOException {
        // A request's own timeout would end with the headers.
        CompletableFuture<HttpResponse<String>> response =
                http.sendAsync(request, HttpResponse.BodyHandlers.ofString());
        try {
            return response.get(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the wait for " + server + " was interrupted");
        } catch (ExecutionException | TimeoutException e) {
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            if (cause instanceof SSLHandshakeException && cause.getCause() instanceof GeneralSecurityException) {
                throw failure(
                        server + " is not trusted (" + cause.getMessage()
                                + "): set schema.registry.ssl.truststore.location",
                        cause);
            }
            throw new UnavailableException(
                    secrets.hideIn("can't reach " + server + " (" + cause + ")"), secrets.hideIn(cause));
        } finally {
            response.cancel(true);
        }
    }

    private IOException failure(String message, Throwable cause) {
        return new IOException(secrets.hideIn(message), secrets.hideIn(cause));
    }
}
