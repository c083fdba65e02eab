package io.millrace.server.internal;

import com.linecorp.armeria.server.Server;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.row.diagnostic.DiagnosedIOException;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.server.internal.access.Connections;
import io.millrace.server.internal.access.FileGuard;
import io.millrace.server.internal.access.ServerSettings;
import io.millrace.server.internal.advice.ServerRemedies;
import io.millrace.server.internal.check.PipelineChecker;
import io.millrace.server.internal.http.ConsoleFiles;
import io.millrace.server.internal.http.ControlService;
import io.millrace.server.internal.http.Routes;
import io.millrace.server.internal.jobs.Scheduler;
import io.millrace.server.internal.jobs.ServerContext;
import io.millrace.server.internal.jobs.StateMemory;
import io.millrace.server.internal.store.DataFolder;
import java.io.Closeable;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/** A running server: its folder, its jobs and its port. Any thread may use it. */
public final class MillraceServer implements Closeable {
    private static final long CLOSING_POLL_NANOS = 1_000_000;

    private final DataFolder data;
    private final Scheduler scheduler;
    private final Server http;
    private final String token;

    private MillraceServer(DataFolder data, Scheduler scheduler, Server http, String token) {
        this.data = data;
        this.scheduler = scheduler;
        this.http = http;
        this.token = token;
    }

    /** Returns once it answers calls. Its jobs may still be recovering then. If it can't listen, it has started none. */
    public static MillraceServer start(ServerSettings settings) throws IOException {
        return start(settings, System::nanoTime);
    }

    static MillraceServer start(ServerSettings settings, LongSupplier clockNs) throws IOException {
        DataFolder data = DataFolder.open(settings.data());
        try {
            String token = settings.token().isPresent() ? settings.token().get() : data.token();
            if (!token.matches("[!-~]+")) {
                throw new UsageException(
                        "the token is empty, or has spaces or other characters than ASCII's: give one that a header can carry");
            }
            FileGuard files = FileGuard.of(settings.allowedFolders(), data.path());
            Connections connections = new Connections(data, settings.servers(), files);
            connections.damage().ifPresent(damage -> settings.log().accept("warning: " + damage));
            PipelineChecker checker = new PipelineChecker(
                    settings.workingFolder().toAbsolutePath(), connections::servers, files, settings.geoIp());
            Scheduler scheduler = new Scheduler(new ServerContext(
                    data,
                    checker,
                    settings.jobs(),
                    new StateMemory(
                            settings.directMemoryBytes(), settings.jobs().stateLimitBytes()),
                    settings.journal(),
                    settings.log(),
                    clockNs));
            Server http = Routes.build(
                    settings, token, new ControlService(scheduler, checker, connections, settings.log()), scheduler);
            listen(http, settings);
            scheduler.resume();
            return new MillraceServer(data, scheduler, http, token);
        } catch (IOException | RuntimeException e) {
            try (data) {
                throw e;
            }
        }
    }

    public int port() {
        return http.activeLocalPort();
    }

    Scheduler scheduler() {
        return scheduler;
    }

    public String token() {
        return token;
    }

    /** Whether the build has put the web console into the jar. */
    public static boolean hasConsole() {
        return ConsoleFiles.areThere();
    }

    /** Stops every job at a checkpoint, and returns once no call is answered any more. The next start goes on from there. */
    @Override
    public void close() throws IOException {
        try (data) {
            Future<Void> stopped = http.stop();
            scheduler.close();
            // The future waits for the threads behind the port too, which linger for two seconds.
            while (!stopped.isDone() && (!http.activePorts().isEmpty() || http.numConnections() > 0)) {
                LockSupport.parkNanos(CLOSING_POLL_NANOS);
            }
        }
    }

    private static void listen(Server http, ServerSettings settings) throws IOException {
        try {
            http.start().join();
        } catch (CompletionException e) {
            throw new DiagnosedIOException(
                    Diagnostic.of(
                            Diagnostic.Code.IO,
                            "can't listen on " + settings.address().getHostString() + ":"
                                    + settings.address().getPort() + " ("
                                    + Objects.requireNonNull(e.getCause()).getMessage() + ")",
                            ServerRemedies.PORT.advise("give another")),
                    e);
        }
    }
}
