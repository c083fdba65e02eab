package io.millrace.cli.internal;

import io.millrace.cli.internal.options.ClusterFlags;
import io.millrace.cli.internal.options.GeoIpFlags;
import io.millrace.cli.internal.options.RetentionFlags;
import io.millrace.cli.internal.terminal.ExitCodes;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.engine.JobOptions;
import io.millrace.pipelines.internal.OptionValues;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.server.internal.MillraceServer;
import io.millrace.server.internal.access.ServerSettings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code millrace serve}. */
@Command(
        name = "serve",
        description = "Run named pipelines as journaled jobs, and serve the control API and the web console.")
final class ServeCommand implements Callable<Integer> {
    private static final int MAX_PORT = 65_535;

    private final Terminal terminal;

    @Option(
            names = "--data",
            paramLabel = "DIR",
            required = true,
            description = "The folder for pipelines, journals, connections and the token.")
    private Path data = Path.of("");

    @Option(names = "--port", paramLabel = "N", description = "Default: 4242. 0 takes any free one.")
    private int port = 4242;

    @Option(
            names = "--listen",
            paramLabel = "ADDRESS",
            description = "The address to listen on, such as 0.0.0.0. Default: 127.0.0.1.")
    private String listen = "127.0.0.1";

    @Option(names = "--tls-cert", paramLabel = "FILE", description = "Serve TLS with this PEM certificate chain.")
    private @Nullable Path certificates;

    @Option(names = "--tls-key", paramLabel = "FILE", description = "Its private key, in PEM.")
    private @Nullable Path key;

    @Option(
            names = "--allow-dir",
            paramLabel = "DIR",
            description = "A folder under which pipelines may read and write. Default: the working folder.")
    private List<Path> allowed = new ArrayList<>();

    @Mixin
    private final ClusterFlags clusters = new ClusterFlags();

    @Mixin
    private final GeoIpFlags geoIp = new GeoIpFlags();

    @Mixin
    private final RetentionFlags keeping = new RetentionFlags();

    @Option(
            names = "--state-limit",
            paramLabel = "SIZE",
            description = "The most off-heap memory for each job's state. Default: 2g.")
    private String stateLimit = "2g";

    ServeCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws IOException {
        ServerSettings settings = settings();
        MillraceServer server = MillraceServer.start(settings);
        CompletableFuture<Boolean> stopped = new CompletableFuture<>();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(server, stopped), "millrace-signal"));
        InetAddress address = settings.address().getAddress();
        String host = address.isAnyLocalAddress()
                ? "localhost"
                : listen.contains(":") && !listen.startsWith("[") ? "[" + listen + "]" : listen;
        String url = (certificates == null ? "http://" : "https://") + host + ":" + server.port();
        terminal.say(
                "millrace: listening on " + url + (address.isAnyLocalAddress() ? ", and on every other address" : ""));
        if (settings.token().isEmpty()) {
            terminal.say("millrace: calls need the token: export MILLRACE_TOKEN=$(cat " + data.resolve("token") + ")");
        }
        if (!MillraceServer.hasConsole()) {
            terminal.say("millrace: the web console was left out of this build, since Node.js was missing");
        } else if (terminal.errIsTerminal()) {
            // Only for a person: a log would keep it.
            terminal.say("millrace: the console is at " + url + "/#token="
                    + URLEncoder.encode(server.token(), StandardCharsets.UTF_8));
        }
        if (!address.isLoopbackAddress() && certificates == null) {
            terminal.warn("the token and all rows cross the network in the clear: give --tls-cert and --tls-key");
        }
        stopped.join();
        return ExitCodes.SUCCESS;
    }

    private ServerSettings settings() {
        if ((certificates == null) != (key == null)) {
            throw new UsageException("TLS needs both --tls-cert and --tls-key");
        }
        if (port < 0 || port > MAX_PORT) {
            throw new UsageException("--port can't be " + port + ": give 0 to " + MAX_PORT);
        }
        InetSocketAddress address = new InetSocketAddress(listen, port);
        if (address.isUnresolved()) {
            throw new UsageException("--listen can't be '" + listen
                    + "': give an address of this machine, such as 0.0.0.0, and the port in --port");
        }
        for (Path file : geoIp.paths()) {
            if (!Files.isRegularFile(file)) {
                throw new UsageException("--geoip names " + file + ", which is no file: name a .mmdb file");
            }
        }
        keeping.in(data); // Refuses a bad value now, and not at the first job.
        Path here = Path.of("").toAbsolutePath();
        return new ServerSettings(
                data,
                address,
                certificates == null
                        ? Optional.empty()
                        : Optional.of(new ServerSettings.Tls(certificates, Objects.requireNonNull(key))),
                terminal.variable("MILLRACE_TOKEN"),
                here,
                allowed.isEmpty() ? List.of(here) : allowed,
                clusters.servers(),
                geoIp.paths(),
                JobOptions.staged().stateLimitBytes(OptionValues.bytes("--state-limit", stateLimit)),
                ServerSettings.directMemoryOfJvm(),
                keeping::in,
                this::log);
    }

    private void log(String line) {
        terminal.say("millrace: " + Instant.now().truncatedTo(ChronoUnit.MILLIS) + " " + line);
    }

    private void stop(MillraceServer server, CompletableFuture<Boolean> stopped) {
        try {
            server.close();
            log("stopped; the same command goes on from here");
        } catch (IOException e) {
            log("warning: the server did not stop cleanly: " + e.getMessage());
        } finally {
            stopped.complete(true);
        }
    }
}
