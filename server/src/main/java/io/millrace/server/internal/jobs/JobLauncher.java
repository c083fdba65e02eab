package io.millrace.server.internal.jobs;

import io.millrace.engine.Job;
import io.millrace.engine.JobFailedException;
import io.millrace.engine.JournalException;
import io.millrace.engine.UnavailableException;
import io.millrace.engine.tooling.HelperThreads;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.flow.CompiledFlow;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.server.internal.advice.ServerWording;
import io.millrace.server.internal.api.Obstacle;
import io.millrace.server.internal.api.StartJobRequest;
import io.millrace.server.internal.api.StoredPipeline.Wanted;
import io.millrace.server.internal.check.ServerHost;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The thread that starts a pipeline's job and waits for its end. While a server that the job needs is unavailable, it tries again. */
final class JobLauncher {
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(5);

    /** A source that takes longer is waiting for its first row. */
    static final Duration OPENING_WAIT = Duration.ofSeconds(3);

    final StateMemory.Share memory;

    /** Completes with an empty text once the job takes rows, or with why the first attempt failed. */
    final CompletableFuture<String> started = new CompletableFuture<>();

    /** Completes once the sources are open, which an empty topic or file puts off. */
    final CompletableFuture<Boolean> opened = new CompletableFuture<>();

    private final ManagedPipeline owner;
    private final ServerContext host;

    private final Thread thread;
    private final CompletableFuture<Boolean> stopWanted = new CompletableFuture<>();

    /** An interrupt would close a journal's files, so only a wait for a source's first row gets one. */
    private @Nullable Opening opening;

    private @Nullable Job running;

    /** What was asked of the start. A later attempt, after the job has run, needs none of it. */
    private StartJobRequest request;

    /** What is wanted of the pipeline if the request is refused, which then is no failure of its job. Null where it would be one. */
    private @Nullable Wanted ifRefused;

    private volatile boolean isRefused;

    /** The source that kept the last attempt from starting; empty if none did. */
    private String sourceAtFault = "";

    private record Opening(ServerHost ends, long clockNs) {}

    JobLauncher(ManagedPipeline owner, ServerContext host, StartJobRequest request, @Nullable Wanted ifRefused) {
        this.ifRefused = ifRefused;
        this.owner = owner;
        this.host = host;
        this.request = request;
        this.memory = host.memory().open();
        this.thread = HelperThreads.create("millrace-" + owner.name + "-launch", () -> {
            try (memory) {
                run();
            }
        });
    }

    void start() {
        thread.start();
    }

    /** Whether the start ended in a refusal of what was asked of it, and left the pipeline as it was. */
    boolean isRefused() {
        return isRefused;
    }

    /** Returns once the job has ended, at a checkpoint if it could. */
    void stop() throws InterruptedException {
        Job job;
        synchronized (this) {
            stopWanted.complete(true);
            if (opening != null) {
                thread.interrupt();
            }
            job = running;
        }
        if (job != null) {
            close(job);
        }
        thread.join();
    }

    /** The source that the start has been waiting for. */
    synchronized Optional<Obstacle> awaitedSource(Flow flow) {
        Duration wait = Duration.ofNanos(opening == null ? 0 : host.clockNs().getAsLong() - opening.clockNs);
        return opening == null || wait.compareTo(OPENING_WAIT) < 0
                ? Optional.empty()
                : Optional.of(Obstacles.at(
                        flow,
                        opening.ends.lastOpened(),
                        Obstacle.Reason.QUIET_INPUT,
                        "the job starts once it has given a first row, from which its types are taken",
                        System.currentTimeMillis() - wait.toMillis()));
    }

    private void run() {
        owner.warnings.adoptThread();
        while (!stopWanted.isDone()) {
            try {
                attempt();
                break;
            } catch (IOException | InterruptedException | RuntimeException | Error e) {
                boolean retries = isOutage(e) && !stopWanted.isDone();
                Diagnostic failure = Diagnostic.of(e);
                String message = UsageException.withoutSecrets(failure.text(ServerWording.INSTANCE));
                if (ifRefused != null && !stopWanted.isDone() && isRefusal(e)) {
                    isRefused = true;
                    owner.refused(message, ifRefused);
                    started.complete(message);
                } else if (!stopWanted.isDone() || e instanceof JobFailedException) {
                    owner.failed(
                            message,
                            failure.remedies(),
                            e instanceof JobFailedException failed ? failed.operator() : sourceAtFault,
                            retries);
                    started.complete(message);
                }
                if (!retries) {
                    break;
                }
                stopWanted
                        .copy()
                        .completeOnTimeout(false, RETRY_PAUSE.toMillis(), TimeUnit.MILLISECONDS)
                        .join();
            }
        }
        opened.complete(true);
        started.complete("");
    }

    private void attempt() throws IOException, InterruptedException {
        sourceAtFault = "";
        owner.requireJournal();
        PreparedVersion version = new PreparedVersion(owner, host, owner.stored());
        CompiledFlow compiled = whileOpening(version.ends, version::compile);
        try (Closeable sources = compiled.sources()) {
            if (stopWanted.isDone()) {
                return;
            }
            sourceAtFault = version.nodeAtFault();
            version.requireValid();
            opened.complete(true);
            version.passWarningsTo(owner.warnings);
            JobDiagram diagram = new JobDiagram(compiled);
            Job job = compiled.pipeline()
                    .start(host.options()
                            .wording(ServerWording.INSTANCE)
                            .stateBudget(memory)
                            .journal(version.journalOptions(compiled, request)));
            request = StartJobRequest.getDefaultInstance();
            ifRefused = null;
            synchronized (this) {
                running = job;
            }
            owner.running(new LiveJob(job, compiled, diagram, System.nanoTime()));
            SourceReleases.of(owner, host).onStart();
            started.complete("");
            if (stopWanted.isDone()) {
                close(job);
            }
            try (job) {
                job.awaitEnd();
            }
            if (!stopWanted.isDone()) {
                owner.finished();
            }
        }
    }

    private CompiledFlow whileOpening(ServerHost ends, Supplier<CompiledFlow> compiling) {
        synchronized (this) {
            opening = new Opening(ends, host.clockNs().getAsLong());
            if (stopWanted.isDone()) {
                thread.interrupt();
            }
        }
        try {
            return compiling.get();
        } finally {
            synchronized (this) {
                opening = null;
                Thread.interrupted();
            }
        }
    }

    /** A failure is only logged here, since the launcher's thread reports it. */
    private static void close(Job job) {
        try {
            job.close();
        } catch (JobFailedException reported) {
            System.getLogger("io.millrace.server")
                    .log(System.Logger.Level.DEBUG, "a job did not stop cleanly", reported);
        }
    }

    private static boolean isRefusal(Throwable failure) {
        return failure instanceof UsageException
                || (failure instanceof JournalException unfit
                        && unfit.diagnostic().code() == Diagnostic.Code.JOURNAL_MISMATCH);
    }

    private static boolean isOutage(@Nullable Throwable failure) {
        return failure != null && (failure instanceof UnavailableException || isOutage(failure.getCause()));
    }
}
