package io.millrace.connectors.kafka.internal.avro;

import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The headers by which a Schema Registry knows its caller: a password, a fixed token, or an issuer's. One thread at a time owns it. */
final class RegistryLogin {
    private static final String AUTHORIZATION = "Authorization";
    private static final String BASIC_SOURCE = "basic.auth.credentials.source";
    private static final String BEARER_SOURCE = "bearer.auth.credentials.source";
    private static final String TOKEN = "bearer.auth.token";

    private final Map<String, String> headers = new HashMap<>();
    private final @Nullable TokenIssuer issuer;

    /** {@code userInUrl} is the user and password of the registry's address, if it has any. */
    RegistryLogin(RegistrySettings settings, @Nullable String userInUrl, RegistryHttp http) throws IOException {
        String basicSource = source(settings, BASIC_SOURCE, Set.of("URL", "USER_INFO"));
        String bearerSource = source(settings, BEARER_SOURCE, Set.of("STATIC_TOKEN", "OAUTHBEARER"));
        boolean usesOAuth = bearerSource.isEmpty()
                ? settings.peek(Registry.ISSUER_URL).isPresent()
                        && settings.peek(TOKEN).isEmpty()
                : bearerSource.equals("OAUTHBEARER");
        issuer = usesOAuth ? new TokenIssuer(settings, http) : null;
        if (!usesOAuth && settings.peek(TOKEN).isPresent()) {
            take(settings, TOKEN, AUTHORIZATION, "Bearer ");
        } else if (!usesOAuth) {
            Optional<String> given = basicSource.equals("URL") && userInUrl != null
                    ? Optional.empty()
                    : settings.take("basic.auth.user.info");
            given.or(() -> Optional.ofNullable(userInUrl)).ifPresent(user -> headers.put(AUTHORIZATION, basic(user)));
        }
        take(settings, "bearer.auth.logical.cluster", "target-sr-cluster", "");
        take(settings, "bearer.auth.identity.pool.id", "Confluent-Identity-Pool-Id", "");
    }

    static String basic(String userInfo) {
        return "Basic " + Base64.getEncoder().encodeToString(userInfo.getBytes(StandardCharsets.UTF_8));
    }

    void addTo(HttpRequest.Builder request) throws IOException {
        if (issuer != null && !headers.containsKey(AUTHORIZATION)) {
            headers.put(AUTHORIZATION, "Bearer " + issuer.newToken());
        }
        headers.forEach(request::header);
    }

    /** Forgets an issuer's token, and says whether there was one. A registry is asked so seldom that a token serves until it is refused. */
    boolean dropToken() {
        return issuer != null && headers.remove(AUTHORIZATION) != null;
    }

    /** The text without what was sent to log in, which a server may echo. */
    String hideIn(String text) {
        String sent = headers.getOrDefault(AUTHORIZATION, "").replaceFirst("^\\w+ ", "");
        return sent.isEmpty() ? text : text.replace(sent, "[hidden]");
    }

    /** What to check when the registry refuses it. */
    String settingsToCheck() {
        return issuer == null
                ? "basic.auth.user.info or " + TOKEN
                : "the client's rights, bearer.auth.scope, bearer.auth.logical.cluster and bearer.auth.identity.pool.id";
    }

    /** Empty unless it is one of those that are honoured. */
    private static String source(RegistrySettings settings, String name, Set<String> honoured) {
        return settings.peek(name)
                .map(String::strip)
                .filter(honoured::contains)
                .flatMap(unused -> settings.take(name))
                .map(String::strip)
                .orElse("");
    }

    private void take(RegistrySettings settings, String name, String header, String prefix) throws IOException {
        Optional<String> value = settings.take(name);
        // The JDK's own check would quote the value.
        if (value.isPresent() && !value.get().matches("[ -~]*")) {
            throw new IOException(name + " holds a character that no header can, such as a line break: remove it");
        }
        value.ifPresent(text -> headers.put(header, prefix + text));
    }
}
