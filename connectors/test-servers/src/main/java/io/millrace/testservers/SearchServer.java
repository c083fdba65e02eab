package io.millrace.testservers;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.UserPrincipal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One node of the OpenSearch in {@code OPENSEARCH_HOME}, on a folder of its own and with no module but its network's. One thread owns it. */
public final class SearchServer implements AutoCloseable {
    /** For a test to say where it skips. */
    public static final String MISSING = "OpenSearch is not installed: OPENSEARCH_HOME is not set";

    /** It starts soonest with these, and serves slowly. */
    private static final List<String> BRIEF_FLAGS = List.of("-Xmx384m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

    private static final String HOME = Objects.requireNonNullElse(System.getenv("OPENSEARCH_HOME"), "");

    /** OpenSearch won't run as root. */
    private static final boolean IS_ROOT = System.getProperty("user.name").equals("root");

    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build();

    private final Path folder = Files.createTempDirectory("millrace-search");
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final Thread reaper = new Thread(this::kill);
    private final List<String> jvmFlags;
    private final int port;
    private volatile @Nullable Process process;

    private SearchServer(List<String> jvmFlags, List<String> settings) throws Exception {
        this.jvmFlags = jvmFlags;
        try (ServerSocket socket = Servers.freePort()) {
            port = socket.getLocalPort();
        }
        install(settings);
        Runtime.getRuntime().addShutdownHook(reaper);
        restart();
    }

    /** A wrong {@code OPENSEARCH_HOME} counts too, so that tests fail and don't skip. */
    public static boolean isInstalled() {
        return !HOME.isEmpty();
    }

    /** Each setting is a line of {@code opensearch.yml}. Snapshots may be kept in the location {@code snapshots}. */
    public static SearchServer start(String... settings) throws Exception {
        return new SearchServer(BRIEF_FLAGS, List.of(settings));
    }

    /** With the heap and the compilers that it has by default. */
    public static SearchServer startForBenchmark() throws Exception {
        return new SearchServer(List.of("-Xms1g", "-Xmx1g", "-XX:+UseG1GC"), List.of());
    }

    public String url() {
        return "http://127.0.0.1:" + port;
    }

    /** As a sink takes it. */
    public String address(String index) {
        return "elasticsearch://127.0.0.1:" + port + "/" + index;
    }

    /** The answer to a request, which must succeed. Its numbers keep all their digits. */
    public JsonNode call(String method, String path, String body) throws IOException, InterruptedException {
        HttpResponse<String> response = http.send(
                HttpRequest.newBuilder(URI.create(url() + path))
                        .timeout(Duration.ofMinutes(1))
                        .header("Content-Type", "application/json")
                        .method(method, HttpRequest.BodyPublishers.ofString(body))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
        if (response.statusCode() >= 300) {
            throw new IOException(method + " " + path + " gave " + response.statusCode() + ": " + response.body());
        }
        return JSON.readTree(response.body());
    }

    /** The source of each document by its id, with all that has been written so far. */
    public Map<String, JsonNode> documents(String index) throws IOException, InterruptedException {
        call("POST", "/" + index + "/_refresh", "");
        Map<String, JsonNode> documents = new TreeMap<>();
        JsonNode page = call("POST", "/" + index + "/_search?scroll=1m&size=5000&sort=_doc", "");
        while (true) {
            if (page.at("/_shards/failed").asInt() > 0) {
                throw new IOException("some shards did not answer: " + page.path("_shards"));
            }
            String scroll = "{\"scroll_id\":" + page.path("_scroll_id");
            if (page.at("/hits/hits").isEmpty()) {
                call("DELETE", "/_search/scroll", scroll + "}");
                return documents;
            }
            page.at("/hits/hits").forEach(hit -> documents.put(hit.path("_id").asText(), hit.path("_source")));
            page = call("POST", "/_search/scroll", scroll + ",\"scroll\":\"1m\"}");
        }
    }

    /** Shuts it down in order. */
    public void stop() {
        Process running = process;
        if (running != null) {
            running.destroy();
            running.onExit().join();
        }
    }

    /** Ends it with no shutdown, so that the next start is a crash recovery. */
    public void kill() {
        Process running = process;
        if (running != null) {
            running.destroyForcibly().onExit().join();
        }
    }

    /** Kills it if it runs, starts it on the same port, and waits until its indexes can be used. */
    public void restart() throws Exception {
        kill();
        List<String> command = new ArrayList<>(
                IS_ROOT ? List.of("setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups") : List.of());
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(jvmFlags);
        command.addAll(List.of(
                "-Djava.security.manager=allow",
                "-Djava.io.tmpdir=" + folder.resolve("tmp"),
                "-Dlog4j2.disable.jmx=true",
                "-Dopensearch.path.home=" + folder,
                "-Dopensearch.path.conf=" + folder.resolve("config"),
                "-cp",
                folder.resolve("lib") + "/*",
                "org.opensearch.bootstrap.OpenSearch"));
        Path log = folder.resolve("server.log");
        Process started = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        process = started;
        started.getOutputStream().close();
        Servers.await("OpenSearch has started", () -> {
            if (!started.isAlive()) {
                throw new IOException("OpenSearch has ended:\n" + Files.readString(log));
            }
            return isReady();
        });
    }

    @Override
    public void close() throws IOException {
        kill();
        Runtime.getRuntime().removeShutdownHook(reaper);
        Servers.delete(folder);
    }

    private boolean isReady() throws InterruptedException {
        try {
            call("GET", "/_cluster/health?wait_for_status=yellow&timeout=5s", "");
            return true;
        } catch (IOException notYet) {
            return false;
        }
    }

    /** It gets copies, since the user that it runs as may be unable to read the originals. */
    private void install(List<String> settings) throws IOException {
        if (!isInstalled()) {
            throw new IOException(MISSING);
        }
        for (String name : List.of("config", "modules", "plugins", "tmp")) {
            Files.createDirectory(folder.resolve(name));
        }
        for (String name : List.of("lib", "modules/transport-netty4")) {
            Servers.copy(Path.of(HOME, name), folder.resolve(name));
        }
        List<String> lines = new ArrayList<>(List.of(
                "discovery.type: single-node",
                "network.host: 127.0.0.1",
                "http.port: " + port,
                "transport.port: 0",
                "path.repo: " + folder.resolve("repositories"),
                "cluster.routing.allocation.disk.threshold_enabled: false"));
        lines.addAll(settings);
        Files.write(folder.resolve("config/opensearch.yml"), lines);
        Files.write(
                folder.resolve("config/log4j2.properties"),
                List.of(
                        "appender.out.type = Console",
                        "appender.out.name = out",
                        "rootLogger.level = warn",
                        "rootLogger.appenderRef.out.ref = out"));
        if (IS_ROOT) {
            UserPrincipal nobody =
                    folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody");
            try (Stream<Path> files = Files.walk(folder)) {
                for (Path file : files.toList()) {
                    Files.setOwner(file, nobody);
                }
            }
        }
    }
}
