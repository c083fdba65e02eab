package io.millrace.cli.internal.remote;

import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.pipelines.internal.UsageException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The options that say where the server is, and how to prove oneself to it. */
public final class ControlFlags {
    static final String SERVER_VARIABLE = "MILLRACE_SERVER";
    static final String TOKEN_VARIABLE = "MILLRACE_TOKEN";
    static final String WHERE_THE_TOKEN_IS = "the server keeps it in DIR/token, where DIR is its --data";

    private static final int DEFAULT_PORT = 4242;
    private static final int MAX_PORT = 65_535;
    private static final int MAX_TOKEN_BYTES = 4096;
    private static final int MAX_CERTIFICATES_BYTES = 1 << 20;
    private static final Pattern ADDRESS = Pattern.compile(
            "(?:(https?)://)?(\\w[\\w.-]*|\\[[0-9a-f:.]+])(?::(\\d{1,5}))?/?", Pattern.CASE_INSENSITIVE);

    @Option(
            names = "--server",
            paramLabel = "HOST:PORT",
            scope = ScopeType.INHERIT,
            description = "The server, or its http:// or https:// URL. Default: MILLRACE_SERVER, else 127.0.0.1:4242.")
    private @Nullable String server;

    @Option(
            names = "--token-file",
            paramLabel = "FILE",
            scope = ScopeType.INHERIT,
            description = "The file with the server's token. Default: the token in MILLRACE_TOKEN.")
    private @Nullable Path tokenFile;

    @Option(
            names = "--ca-cert",
            paramLabel = "FILE",
            scope = ScopeType.INHERIT,
            description = "Use TLS, and trust the certificates in this PEM file.")
    private @Nullable Path certificates;

    /** Whether an option or a variable names a server. */
    public boolean namesServer(Terminal terminal) {
        return server != null || terminal.variable(SERVER_VARIABLE).isPresent();
    }

    /** Whether anything here speaks of a server or its token. */
    boolean isGiven(Terminal terminal) {
        return namesServer(terminal)
                || tokenFile != null
                || certificates != null
                || terminal.variable(TOKEN_VARIABLE).isPresent();
    }

    /** Creating it makes no call to the server. */
    public ControlClient client(Terminal terminal) {
        return new ControlClient(
                url(terminal), token(terminal), tokenSource(), certificates == null ? null : trusting(certificates));
    }

    private URI url(Terminal terminal) {
        String text =
                server != null ? server : terminal.variable(SERVER_VARIABLE).orElse("127.0.0.1");
        Matcher parts = ADDRESS.matcher(text);
        UsageException malformed = new UsageException((server == null ? SERVER_VARIABLE : "--server") + " can't be '"
                + text + "': give HOST:PORT, http://HOST:PORT or https://HOST:PORT");
        if (!parts.matches() || (parts.group(3) != null && Integer.parseInt(parts.group(3)) > MAX_PORT)) {
            throw malformed;
        }
        String scheme = parts.group(1);
        if (certificates != null && "http".equalsIgnoreCase(scheme)) {
            throw new UsageException(
                    "--ca-cert is for TLS, and " + text + " has none: write https://, or leave --ca-cert out");
        }
        String port = parts.group(3) != null ? ":" + parts.group(3) : scheme == null ? ":" + DEFAULT_PORT : "";
        String spoken = scheme != null ? scheme.toLowerCase(Locale.ROOT) : certificates == null ? "http" : "https";
        try {
            return URI.create(spoken + "://" + parts.group(2) + port);
        } catch (IllegalArgumentException e) {
            throw malformed;
        }
    }

    private String token(Terminal terminal) {
        String token = tokenFile != null
                ? TextFile.read("the token file", tokenFile, MAX_TOKEN_BYTES).strip()
                : terminal.variable(TOKEN_VARIABLE)
                        .orElseThrow(() -> new UsageException("the server needs its token: set " + TOKEN_VARIABLE
                                + ", or give --token-file FILE; " + WHERE_THE_TOKEN_IS));
        if (!token.matches("[ -~]+")) {
            throw new UsageException(
                    tokenSource() + " holds no token, which is one line of ASCII: " + WHERE_THE_TOKEN_IS);
        }
        return token;
    }

    private String tokenSource() {
        return tokenFile == null ? TOKEN_VARIABLE : tokenFile.toString();
    }

    private static SSLSocketFactory trusting(Path file) {
        byte[] pem = TextFile.read("--ca-cert", file, MAX_CERTIFICATES_BYTES).getBytes(StandardCharsets.UTF_8);
        String refusal = "--ca-cert " + file + " holds no certificate: give a PEM file with BEGIN CERTIFICATE";
        try {
            KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
            trusted.load(null, null);
            for (Certificate each :
                    CertificateFactory.getInstance("X.509").generateCertificates(new ByteArrayInputStream(pem))) {
                trusted.setCertificateEntry(String.valueOf(trusted.size()), each);
            }
            if (trusted.size() == 0) {
                throw new UsageException(refusal);
            }
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(trusted);
            SSLContext tls = SSLContext.getInstance("TLS");
            tls.init(null, trust.getTrustManagers(), null);
            return tls.getSocketFactory();
        } catch (GeneralSecurityException | IOException e) {
            throw new UsageException(refusal + " (" + e.getMessage() + ")");
        }
    }
}
