package io.millrace.connectors.http.internal;

import io.millrace.connectors.api.ConnectorOption;
import io.millrace.engine.ClientSettings;
import io.millrace.row.internal.Suggestions;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** The client's settings for one server, checked. Immutable. */
public final class HttpSettings {
    static final String USER = "user";
    static final String PASSWORD = "password";
    static final String API_KEY = "apiKey";
    static final String TLS = "tls";
    static final String CA_FILE = "caFile";
    static final String KEY_STORE_FILE = "keyStoreFile";
    private static final String KEY_STORE_PASSWORD = "keyStorePassword";
    private static final String TIMEOUT = "timeoutSeconds";
    private static final String POSITIONS = "positions";
    static final List<String> NAMES =
            List.of(API_KEY, USER, PASSWORD, TLS, CA_FILE, KEY_STORE_FILE, KEY_STORE_PASSWORD, TIMEOUT, POSITIONS);

    private static final String DEFAULT_TIMEOUT_SECONDS = "90";

    private final ServerKind kind;
    private final Map<String, String> values;

    /** Refuses an unknown name or a bad value with an {@link IllegalArgumentException}. */
    HttpSettings(ServerKind kind, Map<String, String> values) {
        this.kind = kind;
        this.values = Map.copyOf(values);
        new TreeMap<>(values).forEach((name, value) -> check(kind, name, value));
        if (values.containsKey(USER) != values.containsKey(PASSWORD)) {
            throw new IllegalArgumentException(
                    "a login to " + kind.title() + " needs both 'user' and 'password': give the other too");
        }
        if (values.containsKey(USER) && values.containsKey(API_KEY)) {
            throw new IllegalArgumentException(
                    kind.title() + " takes one login: leave out 'apiKey', or 'user' and 'password'");
        }
    }

    static void check(ServerKind kind, String name, String value) {
        if (!kind.settings().contains(name)) {
            throw new IllegalArgumentException(kind.title() + " has no setting '" + name + "'. "
                    + Suggestions.hint(name, kind.settings(), "known ones"));
        }
        if (name.equals(TLS)) {
            isTrue(value);
        } else if (name.equals(TIMEOUT) && !value.strip().matches("[1-9]\\d{0,4}")) {
            throw new IllegalArgumentException(
                    "'" + TIMEOUT + "' can't be '" + value + "': give a number from 1 to 99999");
        } else if ((name.equals(API_KEY) || kind.headers().contains(name))
                && !value.strip().matches("[!-~]+")) {
            throw new IllegalArgumentException(
                    "'" + name + "' is empty, or holds a space or a character that no key has: give the key alone");
        }
    }

    static boolean isTrue(String tls) {
        return ConnectorOption.oneOf("'" + TLS + "'", tls.strip(), Map.of("true", true, "false", false));
    }

    /** The name that the user has given to the place of the positions. */
    public Optional<String> positions() {
        return get(POSITIONS);
    }

    /** Empty if the settings don't say. */
    Optional<Boolean> usesTls() {
        return get(TLS).map(HttpSettings::isTrue)
                .or(() -> get(CA_FILE).or(() -> get(KEY_STORE_FILE)).map(file -> true));
    }

    Duration timeout() {
        return Duration.ofSeconds(Long.parseLong(get(TIMEOUT).orElse(DEFAULT_TIMEOUT_SECONDS)));
    }

    /** Those of every request, with the login. */
    Map<String, String> headers() {
        Map<String, String> headers = new HashMap<>();
        kind.headers().forEach(name -> get(name).ifPresent(value -> headers.put(name, value)));
        authorization().ifPresent(value -> headers.put("Authorization", value));
        return headers;
    }

    /** It also hides the login in the form in which it is sent, which a proxy's error page may quote. */
    ClientSettings secrets() {
        String sent = authorization().orElse("");
        return ClientSettings.of(values).with("sentSecret", sent.substring(sent.indexOf(' ') + 1));
    }

    SSLContext tlsContext() throws IOException {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keyManagers(), trustManagers(), null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IOException("can't set up TLS for " + kind.title() + ": " + e.getMessage(), e);
        }
    }

    private Optional<String> authorization() {
        return get(API_KEY)
                .map(kind.keyHeader())
                .or(() -> get(USER)
                        .map(user -> "Basic "
                                + Base64.getEncoder()
                                        .encodeToString(
                                                (user + ":" + values.get(PASSWORD)).getBytes(StandardCharsets.UTF_8))));
    }

    private KeyManager @Nullable [] keyManagers() throws IOException, GeneralSecurityException {
        Optional<String> file = get(KEY_STORE_FILE);
        if (file.isEmpty()) {
            return null;
        }
        char[] password = values.getOrDefault(KEY_STORE_PASSWORD, "").toCharArray();
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        try {
            keys.init(KeyStore.getInstance(Path.of(file.get()).toFile(), password), password);
        } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
            throw new IOException(
                    "can't read the " + KEY_STORE_FILE + " " + file.get() + " (" + e.getMessage()
                            + "): give a PKCS #12 file, and its '" + KEY_STORE_PASSWORD + "'",
                    e);
        }
        return keys.getKeyManagers();
    }

    private TrustManager @Nullable [] trustManagers() throws IOException, GeneralSecurityException {
        Optional<String> file = get(CA_FILE);
        if (file.isEmpty()) {
            return null;
        }
        KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
        trusted.load(null, null);
        try (InputStream in = Files.newInputStream(Path.of(file.get()))) {
            for (Certificate certificate :
                    CertificateFactory.getInstance("X.509").generateCertificates(in)) {
                trusted.setCertificateEntry("ca" + trusted.size(), certificate);
            }
            if (trusted.size() == 0) {
                throw new CertificateException("it is empty");
            }
        } catch (IOException | CertificateException e) {
            throw new IOException(
                    "can't read the " + CA_FILE + " " + file.get() + " (" + e + "): give a file of certificates in PEM",
                    e);
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(trusted);
        return trust.getTrustManagers();
    }

    private Optional<String> get(String name) {
        return Optional.ofNullable(values.get(name)).map(String::strip);
    }
}
