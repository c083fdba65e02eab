package io.millrace.cli.internal.remote;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.cli.internal.MmdbWriter;
import io.millrace.server.internal.MillraceServer;
import io.millrace.server.internal.access.ServerSettings;
import io.millrace.testservers.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GeoIpOnServerTest {
    private static final String TOKEN = "test-token";
    private static final String FILE = """
            {"name": "geo", "geoip": ["%s"], "graph": {"nodes": [{"id": "in", "source": {"path": "ips.csv", "follow": true}},
              {"id": "where", "geoIp": {"ipField": "ip"}}, {"id": "v", "materializedView": {"groupByField": "country_code", "aggregationType": "count"}}],
             "edges": [{"from": "in", "to": "where"}, {"from": "where", "to": "v"}]}}""";

    @TempDir
    Path data;

    @TempDir
    Path work;

    private int port;

    @Test
    void aReplacedFileCountsOnceItIsApplied() throws Exception {
        Path monthly = MmdbWriter.ofCountry(work.resolve("monthly.mmdb"), "AA");
        Files.writeString(work.resolve("ips.csv"), "ip\n");
        Path file = Files.writeString(work.resolve("geo.millrace.json"), FILE.formatted("monthly.mmdb"));
        try (MillraceServer server = start()) {
            visit();
            assertThat(call("apply", file).exit()).isZero();
            awaitView("AA,1");
            MmdbWriter.ofCountry(monthly, "BB");
        }
        try (MillraceServer server = start()) {
            visit();
            awaitView("AA,2");
            Called applied = call("apply", file);
            assertThat(applied.out() + applied.err()).contains("its MaxMind files have changed");
            visit();
            awaitView("AA,2", "BB,1");
            Files.delete(monthly);
            call("stop", "geo");
            awaitView("AA,2", "BB,1");
            assertThat(call("start", "geo").exit()).isZero();
            visit();
            awaitView("AA,2", "BB,2");
        }
    }

    @Test
    void aFileOutsideTheAllowedFoldersIsRefused(@TempDir Path outside) throws IOException {
        Path other = MmdbWriter.ofCountry(outside.resolve("other.mmdb"), "AA");
        Files.writeString(work.resolve("ips.csv"), "ip\n10.0.0.1\n");
        try (MillraceServer server = start()) {
            Called refused =
                    call("validate", Files.writeString(work.resolve("geo.millrace.json"), FILE.formatted(other)));
            assertThat(refused.exit()).isNotZero();
            assertThat(refused.err()).contains("outside the folders that the server allows");
        }
    }

    private MillraceServer start() throws IOException {
        MillraceServer server = MillraceServer.start(ServerSettings.local(data, work, TOKEN));
        port = server.port();
        return server;
    }

    private void visit() throws IOException {
        Files.writeString(work.resolve("ips.csv"), "10.0.0.1\n", StandardOpenOption.APPEND);
    }

    private void awaitView(String... rows) throws Exception {
        List<String> wanted = Stream.of(rows)
                .map(row -> "{\"country_code\":\"" + row.replace(",", "\",\"count\":") + "}")
                .toList();
        Servers.await(
                "the view is " + wanted,
                () -> call("get", "v").out().lines().toList().equals(wanted));
    }

    private Called call(Object... args) {
        return Called.with(
                Map.of("MILLRACE_TOKEN", TOKEN),
                false,
                "",
                Stream.concat(Stream.of(args), Stream.of("--server", "127.0.0.1:" + port))
                        .toArray());
    }
}
