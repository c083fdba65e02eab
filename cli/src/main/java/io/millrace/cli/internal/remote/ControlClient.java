package io.millrace.cli.internal.remote;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.Struct;
import com.google.protobuf.Value;
import com.google.protobuf.util.JsonFormat;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.server.internal.api.JobDetail;
import io.millrace.server.internal.api.JobRequest;
import io.millrace.server.internal.api.ListJobsRequest;
import io.millrace.server.internal.api.ListJobsResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpRetryException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.time.Duration;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * Calls the control API as JSON. It uses {@link HttpURLConnection}, which sets up no TLS that it doesn't need, and has no thread
 * that the JVM's exit waits for. Any thread may use it.
 */
public final class ControlClient {
    /** For calls that answer at once. */
    static final Duration SOON = Duration.ofSeconds(30);

    /** For calls that open sources, take a checkpoint or rebuild state, which take as long as the state is large. */
    static final Duration WHENEVER = Duration.ZERO;

    private static final int CONNECT_MS = 10_000;
    private static final int MAX_REQUEST_BYTES = 8 << 20;
    private static final int MAX_FAILURE_BYTES = 1 << 20;

    private final URI url;
    private final String token;
    private final String tokenSource;
    private final @Nullable SSLSocketFactory tls;

    /** The server has no job, view, key or connection of that name. */
    static final class NotFoundException extends IOException {
        NotFoundException(String message) {
            super(message);
        }
    }

    ControlClient(URI url, String token, String tokenSource, @Nullable SSLSocketFactory tls) {
        this.url = url;
        this.token = token;
        this.tokenSource = tokenSource;
        this.tls = tls;
    }

    public ListJobsResponse jobs() throws IOException {
        return call("ListJobs", ListJobsRequest.getDefaultInstance(), ListJobsResponse.newBuilder(), SOON)
                .build();
    }

    JobDetail job(String name) throws IOException {
        return call("GetJob", JobRequest.newBuilder().setName(name).build(), JobDetail.newBuilder(), SOON)
                .build();
    }

    /** Fills the answer in, and gives it back. */
    <B extends Message.Builder> B call(String method, Message request, B answer, Duration patience) throws IOException {
        byte[] body = JsonFormat.printer()
                .omittingInsignificantWhitespace()
                .print(request)
                .getBytes(StandardCharsets.UTF_8);
        if (body.length > MAX_REQUEST_BYTES) {
            throw new UsageException("the request has " + body.length + " bytes, and the server takes "
                    + MAX_REQUEST_BYTES + ": give fewer files at a time");
        }
        HttpURLConnection http = connect(method, body.length, patience);
        Reply reply = exchange(http, body);
        if (reply.status() != HttpURLConnection.HTTP_OK) {
            throw refusal(reply);
        }
        try {
            // A later server may say more.
            JsonFormat.parser().ignoringUnknownFields().merge(reply.body(), answer);
            return answer;
        } catch (InvalidProtocolBufferException e) {
            throw new IOException(url + " did not answer as a Millrace server does: check --server", e);
        }
    }

    private record Reply(int status, String body) {}

    private HttpURLConnection connect(String method, int bodyBytes, Duration patience) throws IOException {
        HttpURLConnection http = (HttpURLConnection)
                url.resolve("/millrace.v1.Control/" + method).toURL().openConnection(Proxy.NO_PROXY);
        if (tls != null) {
            ((HttpsURLConnection) http).setSSLSocketFactory(tls);
        }
        http.setInstanceFollowRedirects(false);
        http.setConnectTimeout(CONNECT_MS);
        http.setReadTimeout((int) patience.toMillis());
        http.setRequestMethod("POST");
        http.setRequestProperty("Content-Type", "application/json");
        http.setRequestProperty("Accept", "application/json");
        http.setRequestProperty("Authorization", "Bearer " + token);
        http.setDoOutput(true);
        // Else the JDK would send a call again whose answer was lost.
        http.setFixedLengthStreamingMode(bodyBytes);
        try {
            http.connect();
            return http;
        } catch (SSLException e) {
            throw new IOException(
                    "can't set up TLS with " + url + " (" + e.getMessage() + "): "
                            + (e.getCause() instanceof GeneralSecurityException
                                    ? "give its certificate with --ca-cert FILE, and call it by a name that the certificate has"
                                    : "if it serves plain HTTP, leave https:// and --ca-cert out"),
                    e);
        } catch (IOException e) {
            throw new IOException(
                    "no server answers at " + url + " ("
                            + (e instanceof UnknownHostException ? "the host is unknown" : e.getMessage())
                            + "): start one with 'millrace serve --data DIR', or name another with --server HOST:PORT",
                    e);
        }
    }

    private Reply exchange(HttpURLConnection http, byte[] body) throws IOException {
        try {
            try (OutputStream out = http.getOutputStream()) {
                out.write(body);
            }
            int status = http.getResponseCode();
            boolean ok = status == HttpURLConnection.HTTP_OK;
            try (InputStream in = ok ? http.getInputStream() : http.getErrorStream()) {
                byte[] bytes = in == null ? new byte[0] : ok ? in.readAllBytes() : in.readNBytes(MAX_FAILURE_BYTES);
                return new Reply(status, new String(bytes, StandardCharsets.UTF_8));
            }
        } catch (HttpRetryException e) {
            return new Reply(e.responseCode(), "");
        } catch (SocketTimeoutException e) {
            throw new IOException(
                    url + " gave no answer in " + http.getReadTimeout() / 1000 + " s: see the server's log", e);
        } catch (IOException e) {
            // With no cause, since a broken pipe among the causes would pass for the output's reader leaving.
            IOException lost = new IOException(url + " closed the connection with no answer: "
                    + (http instanceof HttpsURLConnection
                            ? ""
                            : "if it serves TLS, give --server https://" + url.getAuthority() + " or --ca-cert FILE; ")
                    + "if it has stopped, see its log");
            lost.addSuppressed(e);
            throw lost;
        }
    }

    private IOException refusal(Reply reply) {
        if (reply.status() == HttpURLConnection.HTTP_UNAUTHORIZED) {
            return new IOException(url + " refuses the token in " + tokenSource + ": give its own; "
                    + ControlFlags.WHERE_THE_TOKEN_IS);
        }
        String message = messageIn(reply.body());
        if (message.isEmpty()) {
            return new IOException(url + " answered with HTTP status " + reply.status()
                    + " and no reason: check that --server names a Millrace server");
        }
        return switch (reply.status()) {
            case HttpURLConnection.HTTP_BAD_REQUEST, HttpURLConnection.HTTP_ENTITY_TOO_LARGE ->
                throw new UsageException(message);
            case HttpURLConnection.HTTP_NOT_FOUND -> new NotFoundException(message);
            default -> new IOException(message);
        };
    }

    private static String messageIn(String body) {
        try {
            Struct.Builder failure = Struct.newBuilder();
            JsonFormat.parser().merge(body, failure);
            return failure.getFieldsOrDefault("message", Value.getDefaultInstance())
                    .getStringValue();
        } catch (InvalidProtocolBufferException notJson) {
            return "";
        }
    }
}
