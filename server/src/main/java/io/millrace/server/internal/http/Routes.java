package io.millrace.server.internal.http;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.google.protobuf.InvalidProtocolBufferException;
import com.linecorp.armeria.common.HttpHeaderNames;
import com.linecorp.armeria.common.HttpRequest;
import com.linecorp.armeria.common.HttpResponse;
import com.linecorp.armeria.common.HttpStatus;
import com.linecorp.armeria.common.MediaType;
import com.linecorp.armeria.common.SessionProtocol;
import com.linecorp.armeria.common.TlsKeyPair;
import com.linecorp.armeria.common.grpc.GrpcJsonMarshaller;
import com.linecorp.armeria.common.metric.NoopMeterRegistry;
import com.linecorp.armeria.server.HttpService;
import com.linecorp.armeria.server.Server;
import com.linecorp.armeria.server.ServerBuilder;
import com.linecorp.armeria.server.ServiceRequestContext;
import com.linecorp.armeria.server.grpc.GrpcService;
import com.linecorp.armeria.server.grpc.UnframedGrpcErrorHandler;
import io.grpc.Status;
import io.grpc.protobuf.services.ProtoReflectionServiceV1;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.server.internal.access.ServerSettings;
import io.millrace.server.internal.jobs.Scheduler;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Optional;

/** What the port serves, and to whom. */
public final class Routes {
    private static final int MAX_REQUEST_BYTES = 8 << 20;
    private static final int MAX_CONNECTIONS = 1000;
    private static final int CALL_THREADS = 32;

    /** An apply may stop and start many jobs. */
    private static final Duration CALL_TIMEOUT = Duration.ofMinutes(10);

    private static final String POLICY =
            "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'";
    private static final String GRPC_HEALTH = "/grpc.health.v1.Health/";
    private static final String BEARER = "Bearer ";

    private Routes() {}

    /** Builds the HTTP server, which doesn't listen yet. */
    public static Server build(ServerSettings settings, String token, ControlService control, Scheduler scheduler)
            throws IOException {
        GrpcService grpc = GrpcService.builder()
                .addServices(control, ProtoReflectionServiceV1.newInstance())
                .enableHealthCheckService(true)
                .enableUnframedRequests(true)
                .unframedGrpcErrorHandler(UnframedGrpcErrorHandler.ofJson())
                // A misspelt field must not pass for one that is left out.
                .jsonMarshallerFactory(service -> GrpcJsonMarshaller.builder()
                        .jsonMarshallerCustomizer(
                                json -> json.includingDefaultValueFields(true).ignoringUnknownFields(false))
                        .build(service))
                .exceptionHandler((context, status, cause, metadata) ->
                        cause instanceof InvalidProtocolBufferException || cause instanceof JsonProcessingException
                                ? Status.INVALID_ARGUMENT.withDescription("the request is not this method's message: "
                                        + (cause instanceof JsonProcessingException
                                                ? "its JSON is not valid"
                                                : cause.getMessage()))
                                : null)
                .useBlockingTaskExecutor(true)
                .maxRequestMessageLength(MAX_REQUEST_BYTES)
                .build();
        byte[] secret = token.getBytes(StandardCharsets.UTF_8);
        ReadinessPage readiness = new ReadinessPage(scheduler, request -> hasToken(secret, request));
        ServerBuilder server = Server.builder()
                .port(settings.address(), settings.tls().isPresent() ? SessionProtocol.HTTPS : SessionProtocol.HTTP)
                .maxRequestLength(MAX_REQUEST_BYTES)
                .maxNumConnections(MAX_CONNECTIONS)
                .requestTimeout(CALL_TIMEOUT)
                // Else HTTP/2 takes new calls for a second after the server was told to stop.
                .connectionDrainDuration(Duration.ZERO)
                .blockingTaskExecutor(CALL_THREADS)
                .disableServerHeader()
                .meterRegistry(NoopMeterRegistry.get())
                .setHeader(HttpHeaderNames.CONTENT_SECURITY_POLICY, POLICY)
                .setHeader(HttpHeaderNames.X_CONTENT_TYPE_OPTIONS, "nosniff")
                .setHeader("referrer-policy", "no-referrer")
                .service(
                        "/health",
                        (context, request) ->
                                HttpResponse.of(HttpStatus.OK, MediaType.JSON_UTF_8, "{\"status\":\"SERVING\"}\n"))
                .service("/ready", readiness)
                .service("/ready/{name}", readiness)
                .service(
                        "/metrics",
                        (context, request) -> withToken(secret, new MetricsPage(scheduler), context, request))
                .service(
                        grpc,
                        open -> open.decorate(
                                (calls, context, request) -> context.path().startsWith(GRPC_HEALTH)
                                        ? calls.serve(context, request)
                                        : withToken(secret, calls, context, request)))
                .serviceUnder("/", ConsoleFiles.service());
        settings.tls().ifPresent(tls -> server.tls(keyPairOf(tls)));
        return server.build();
    }

    /** A page of another site can't set this header, and no cookie stands in for it. */
    private static HttpResponse withToken(
            byte[] secret, HttpService service, ServiceRequestContext context, HttpRequest request) throws Exception {
        if (hasToken(secret, request)) {
            return service.serve(context, request);
        }
        return HttpResponse.builder()
                .status(HttpStatus.UNAUTHORIZED)
                .header(HttpHeaderNames.WWW_AUTHENTICATE, "Bearer")
                .content(
                        MediaType.JSON_UTF_8,
                        "{\"code\":16,\"message\":\""
                                + (tokenOf(request).isPresent()
                                        ? "the token is not this server's"
                                        : "the call has no token")
                                + ": send the header 'Authorization: Bearer TOKEN', with the server's MILLRACE_TOKEN or else the one in its file 'token'\"}\n")
                .build();
    }

    private static boolean hasToken(byte[] secret, HttpRequest request) {
        return tokenOf(request)
                .filter(token -> MessageDigest.isEqual(token.getBytes(StandardCharsets.UTF_8), secret))
                .isPresent();
    }

    private static Optional<String> tokenOf(HttpRequest request) {
        return Optional.of(request.headers().get(HttpHeaderNames.AUTHORIZATION, ""))
                .filter(header -> header.regionMatches(true, 0, BEARER, 0, BEARER.length()))
                .map(header -> header.substring(BEARER.length()).strip());
    }

    private static TlsKeyPair keyPairOf(ServerSettings.Tls tls) {
        try {
            return TlsKeyPair.of(tls.key().toFile(), tls.certificates().toFile());
        } catch (Exception e) {
            throw new UsageException("can't read the certificate " + tls.certificates() + " and its key " + tls.key()
                    + " (" + e.getMessage() + "): give PEM files, the key in PKCS #8 with no password");
        }
    }
}
