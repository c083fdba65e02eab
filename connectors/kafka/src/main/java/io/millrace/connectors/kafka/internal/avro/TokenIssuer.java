package io.millrace.connectors.kafka.internal.avro;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.millrace.engine.UnavailableException;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.Set;

/** Gets a Schema Registry's tokens by OAuth's client-credentials grant, RFC 6749 section 4.4. */
final class TokenIssuer {
    private static final String CLIENT_ID = "bearer.auth.client.id";
    private static final String CLIENT_SECRET = "bearer.auth.client.secret";

    /** The standard's own, which say what is wrong and can't quote a secret. No more of an answer is shown. */
    private static final Set<String> ERRORS = Set.of(
            "invalid_request",
            "invalid_client",
            "invalid_grant",
            "unauthorized_client",
            "unsupported_grant_type",
            "invalid_scope");

    private final RegistryHttp http;
    private final HttpRequest request;
    private final String name;

    TokenIssuer(RegistrySettings settings, RegistryHttp http) throws IOException {
        URI url = settings.url(
                required(settings, Registry.ISSUER_URL), "a token issuer", "https://login.example.com/oauth2/token");
        String form = "grant_type=client_credentials"
                + settings.take("bearer.auth.scope")
                        .filter(scope -> !scope.isBlank())
                        .map(scope -> "&scope=" + URLEncoder.encode(scope.strip(), StandardCharsets.UTF_8))
                        .orElse("");
        this.http = http;
        this.name = "the token issuer " + RegistrySettings.plain(url);
        // As Kafka's clients do by default, it doesn't URL-encode the two.
        this.request = HttpRequest.newBuilder(url)
                .header(
                        "Authorization",
                        RegistryLogin.basic(required(settings, CLIENT_ID) + ":" + required(settings, CLIENT_SECRET)))
                .header("Accept", "application/json")
                .header("Content-Type", "application/x-www-form-urlencoded")
                .POST(HttpRequest.BodyPublishers.ofString(form))
                .build();
    }

    String newToken() throws IOException {
        HttpResponse<String> response = http.send(request, name);
        int status = response.statusCode();
        JsonNode answer = parse(response.body());
        String token = answer.path("access_token").asText("");
        if (status == 200 && token.matches("[!-~]+")) {
            return token;
        }
        String error = answer.path("error").asText("");
        String problem = name + " answered with status " + status + (ERRORS.contains(error) ? " (" + error + ")" : "")
                + " and no token";
        if (RegistryHttp.mayPass(status)) {
            throw new UnavailableException(problem, null);
        }
        throw new IOException(problem + ": check "
                + (status == 400 || status == 401 || status == 403
                        ? CLIENT_ID + ", " + CLIENT_SECRET + " and bearer.auth.scope"
                        : Registry.ISSUER_URL));
    }

    private static JsonNode parse(String body) {
        try {
            return new ObjectMapper().readTree(body);
        } catch (JsonProcessingException quotesTheBody) {
            return MissingNode.getInstance();
        }
    }

    private static String required(RegistrySettings settings, String name) throws IOException {
        return settings.take(name)
                .map(String::strip)
                .filter(value -> !value.isEmpty())
                .orElseThrow(() -> new IOException("the Schema Registry's OAuth login lacks " + name + ": set it"));
    }
}
