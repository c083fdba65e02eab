package io.millrace.connectors.http.internal;

import io.millrace.engine.ClientSettings;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A server, and perhaps one of its indexes or collections. Immutable. Its methods refuse a bad address with an {@link IllegalArgumentException}.
 *
 * @param port 0 if the address has none
 * @param item empty for a whole server
 * @param given the settings that the address holds, and any that were added
 */
public record HttpAddress(ServerKind kind, String host, int port, String item, ClientSettings given) {
    private static final int HTTP_PORT = 80;
    private static final int HTTPS_PORT = 443;
    private static final int MAX_PORT = 65_535;

    /** The host ends at the first slash, so that no item's name can lead a connection's login elsewhere. */
    private static final Pattern FORM = Pattern.compile(
            "(?:(?<scheme>[A-Za-z]+)://)?(?:(?<login>[^/]*)@)?(?<host>[^/?@:\\[]+|\\[[\\p{XDigit}:.]+])(?::(?<port>[1-9]\\d{0,4}))?"
                    + "(?:/(?<item>[^/?]*)/?)?(?:\\?(?<query>.*))?");

    /** From {@code SCHEME://HOST:PORT/ITEM}. A URL of HTTP or HTTPS will do too. */
    public static HttpAddress ofItem(ServerKind kind, String text) {
        HttpAddress address = parse(kind, text, kind.addressForm());
        if (address.item.isEmpty()) {
            throw refusal(text, "names no " + kind.item(), kind.addressForm());
        }
        return address;
    }

    /** From {@code HOST:PORT}, or the server's URL. */
    static HttpAddress ofServer(ServerKind kind, String text) {
        String form = "HOST:PORT, or https://HOST:PORT";
        HttpAddress address = parse(kind, text, form);
        if (!address.item.isEmpty()) {
            throw refusal(text, "has more than a server", form);
        }
        return address;
    }

    /** With further settings. They may not contradict the address, or a path could turn a connection's TLS off. */
    public HttpAddress with(ClientSettings more) {
        Map<String, String> all = new HashMap<>(more.values());
        Optional<Boolean> usesTls = new HttpSettings(kind, withoutLogin(all)).usesTls();
        String own = given.values().get(HttpSettings.TLS);
        if (own != null && usesTls.isPresent() && usesTls.get() != HttpSettings.isTrue(own)) {
            throw new IllegalArgumentException(
                    "the address of " + this + " and its settings disagree on TLS: say it in one of them");
        }
        all.putAll(given.values());
        return new HttpAddress(kind, host, port, item, ClientSettings.of(all));
    }

    public HttpSettings settings() {
        return new HttpSettings(kind, given.values());
    }

    /** The same for all addresses of this server and item, whatever their logins. */
    public String identity() {
        return kind.scheme() + "://" + host + ":" + usedPort() + "/" + item;
    }

    /** The server's name in messages. */
    @Override
    public String toString() {
        return kind.title() + " at " + host + ":" + usedPort();
    }

    boolean usesTls() {
        return new HttpSettings(kind, withoutLogin(given.values())).usesTls().orElse(port == HTTPS_PORT);
    }

    String url() {
        return (usesTls() ? "https://" : "http://") + host + ":" + usedPort();
    }

    /** As a connection saves it. */
    String server() {
        return port == 0 ? host : host + ":" + port;
    }

    private int usedPort() {
        if (port != 0) {
            return port;
        }
        return usesTls() ? HTTPS_PORT : kind.port();
    }

    /** The user may be in the address, and the password in the settings. */
    private static Map<String, String> withoutLogin(Map<String, String> settings) {
        Map<String, String> others = new HashMap<>(settings);
        others.keySet().removeAll(Set.of(HttpSettings.USER, HttpSettings.PASSWORD));
        return others;
    }

    private static HttpAddress parse(ServerKind kind, String text, String form) {
        Matcher parts = FORM.matcher(text.strip());
        if (!parts.matches() || !isHost(parts.group("host"))) {
            throw refusal(text, "is no address of " + kind.title(), form);
        }
        int port = Integer.parseInt(Objects.requireNonNullElse(parts.group("port"), "0"));
        String scheme =
                Objects.requireNonNullElse(parts.group("scheme"), kind.scheme()).toLowerCase(Locale.ROOT);
        boolean isUrl = scheme.matches("https?");
        if (port > MAX_PORT || !(isUrl || scheme.equals(kind.scheme()))) {
            throw refusal(text, "is no address of " + kind.title(), form);
        }
        Map<String, String> settings = new HashMap<>();
        if (isUrl) {
            settings.put(HttpSettings.TLS, String.valueOf(scheme.equals("https")));
            port = port == 0 && scheme.equals("http") ? HTTP_PORT : port;
        }
        String query = parts.group("query");
        if (query != null) {
            if (isUrl || !query.matches(HttpSettings.TLS + "=\\w*")) {
                throw refusal(
                        text,
                        "has a parameter that belongs in the client's settings",
                        form + (isUrl ? "" : ", with ?tls=true at most"));
            }
            settings.put(
                    HttpSettings.TLS, String.valueOf(HttpSettings.isTrue(query.substring(query.indexOf('=') + 1))));
        }
        String login = parts.group("login");
        if (login != null) {
            String[] pair = login.split(":", 2);
            settings.put(HttpSettings.USER, decoded(pair[0]));
            if (pair.length > 1) {
                settings.put(HttpSettings.PASSWORD, decoded(pair[1]));
            }
        }
        return new HttpAddress(
                kind,
                parts.group("host").toLowerCase(Locale.ROOT),
                port,
                Objects.requireNonNullElse(parts.group("item"), ""),
                ClientSettings.of(settings));
    }

    private static boolean isHost(String host) {
        try {
            return host.equals(new URI("http://" + host).getHost());
        } catch (URISyntaxException e) {
            return false;
        }
    }

    private static String decoded(String text) {
        try {
            return URLDecoder.decode(text.replace("+", "%2B"), StandardCharsets.UTF_8);
        } catch (IllegalArgumentException quotesThePassword) {
            throw new IllegalArgumentException("the login in an address has a % that is no escape: write it as %25");
        }
    }

    /** What is no address may hold a secret anywhere before its last @, or after a question mark. */
    private static IllegalArgumentException refusal(String text, String problem, String form) {
        String shown = text.replaceFirst("(?s)^([A-Za-z]+://)?.*@", "$1").replaceFirst("(?s)\\?.*", "?...");
        return new IllegalArgumentException("'" + shown + "' " + problem + ": write " + form);
    }
}
