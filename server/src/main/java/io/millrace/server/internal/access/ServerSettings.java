package io.millrace.server.internal.access;

import com.sun.management.HotSpotDiagnosticMXBean;
import io.millrace.engine.JobOptions;
import io.millrace.engine.JournalOptions;
import io.millrace.pipelines.internal.endpoint.NamedServers;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * How a server runs.
 *
 * @param token what every call has to show; with none, the one in the data folder, which the first start makes
 * @param workingFolder where the relative paths of the pipelines that are applied start
 * @param allowedFolders the only ones in which pipelines reach files
 * @param servers the clusters and databases that the operator names, and the settings for any topic's address
 * @param geoIp the MaxMind files of the pipelines that name none, wherever they lie
 * @param directMemoryBytes what the JVM lets all jobs and the port take together
 * @param journal sets each pipeline's journal up, in a given folder
 * @param log takes a line whenever a job changes its state, on any thread
 */
public record ServerSettings(
        Path data,
        InetSocketAddress address,
        Optional<Tls> tls,
        Optional<String> token,
        Path workingFolder,
        List<Path> allowedFolders,
        NamedServers servers,
        List<Path> geoIp,
        JobOptions jobs,
        long directMemoryBytes,
        Function<Path, JournalOptions> journal,
        Consumer<String> log) {
    /** PEM files. */
    public record Tls(Path certificates, Path key) {}

    /** A server on any free port of the loopback address, whose pipelines reach one folder and no named server. */
    public static ServerSettings local(Path data, Path workingFolder, String token) {
        return new ServerSettings(
                data,
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                Optional.empty(),
                Optional.of(token),
                workingFolder,
                List.of(workingFolder),
                NamedServers.NONE,
                List.of(),
                JobOptions.staged(),
                directMemoryOfJvm(),
                JournalOptions::in,
                line -> {});
    }

    /** Its {@code -XX:MaxDirectMemorySize}, which by default is the size of its heap. */
    public static long directMemoryOfJvm() {
        long stated = Long.parseLong(ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .getVMOption("MaxDirectMemorySize")
                .getValue());
        return stated > 0 ? stated : Runtime.getRuntime().maxMemory();
    }
}
