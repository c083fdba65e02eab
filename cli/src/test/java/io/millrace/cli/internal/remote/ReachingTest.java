package io.millrace.cli.internal.remote;

import static io.millrace.cli.internal.remote.VerbsTest.ends;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.server.internal.MillraceServer;
import io.millrace.server.internal.access.ServerSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How the verbs find a server, and what they say when they can't. */
class ReachingTest {
    @TempDir
    Path folder;

    private static Called jobs(String token, Object... options) {
        return Called.with(
                Map.of("MILLRACE_TOKEN", token),
                false,
                "",
                Stream.concat(Stream.of("jobs"), Stream.of(options)).toArray());
    }

    private MillraceServer serve(Optional<ServerSettings.Tls> tls) throws IOException {
        ServerSettings local =
                ServerSettings.local(folder.resolve("data"), Files.createDirectory(folder.resolve("work")), "unused");
        return MillraceServer.start(new ServerSettings(
                local.data(),
                local.address(),
                tls,
                Optional.empty(),
                local.workingFolder(),
                local.allowedFolders(),
                local.servers(),
                local.geoIp(),
                local.jobs(),
                local.directMemoryBytes(),
                local.journal(),
                local.log()));
    }

    @Test
    void eachWayToMissAPlainServerHasItsFix() throws IOException {
        String address;
        try (MillraceServer server = serve(Optional.empty())) {
            address = "127.0.0.1:" + server.port();
            assertThat(jobs(
                                    "wrong",
                                    "--server",
                                    "http://" + address + "/",
                                    "--token-file",
                                    folder.resolve("data/token"))
                            .exit())
                    .isZero();
            assertThat(jobs("", "--server", address)).matches(ends(2, "set MILLRACE_TOKEN"));
            assertThat(jobs("wrong", "--server", address)).matches(ends(1, "refuses the token in MILLRACE_TOKEN"));
            assertThat(jobs("two\nlines", "--server", address)).matches(ends(2, "holds no token"));
            assertThat(jobs(server.token(), "--server", "https://" + address)).matches(ends(1, "leave https://"));
            assertThat(jobs(server.token(), "--server", address + "/jobs")).matches(ends(2, "give HOST:PORT"));
        }
        assertThat(jobs("any", "--server", address)).matches(ends(1, "start one with 'millrace serve"));
    }

    @Test
    void tlsNeedsTheCertificate() throws Exception {
        ServerSettings.Tls tls = selfSigned();
        try (MillraceServer server = serve(Optional.of(tls))) {
            String address = "127.0.0.1:" + server.port();
            assertThat(jobs(server.token(), "--server", address, "--ca-cert", tls.certificates())
                            .exit())
                    .isZero();
            assertThat(jobs(server.token(), "--server", address)).matches(ends(1, "give --server https://" + address));
            assertThat(jobs(server.token(), "--server", "https://" + address))
                    .matches(ends(1, "give its certificate with --ca-cert"));
            assertThat(jobs(server.token(), "--server", address, "--ca-cert", tls.key()))
                    .matches(ends(2, "holds no certificate"));
        }
    }

    private ServerSettings.Tls selfSigned() throws Exception {
        Path store = folder.resolve("store.p12");
        List<String> keytool = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(), "-keystore", store.toString()));
        keytool.addAll(List.of(
                "-genkeypair -alias a -keyalg EC -dname CN=test -ext san=ip:127.0.0.1 -storepass password".split(" ")));
        assertThat(new ProcessBuilder(keytool).start().waitFor()).isZero();
        KeyStore keys = KeyStore.getInstance(store.toFile(), "password".toCharArray());
        return new ServerSettings.Tls(
                pem("CERTIFICATE", keys.getCertificate("a").getEncoded()),
                pem("PRIVATE KEY", keys.getKey("a", "password".toCharArray()).getEncoded()));
    }

    private Path pem(String kind, byte[] bytes) throws IOException {
        return Files.writeString(
                folder.resolve(kind + ".pem"),
                "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
                        .formatted(kind, Base64.getMimeEncoder().encodeToString(bytes)));
    }
}
