package io.millrace.server.internal.jobs;

import io.millrace.engine.JournalOptions;
import io.millrace.engine.tooling.HelperThreads;
import io.millrace.engine.tooling.JournalReader;
import io.millrace.pipelines.internal.OptionValues;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.server.internal.access.UnknownNameException;
import io.millrace.server.internal.advice.ServerRemedies;
import io.millrace.server.internal.api.ApplyRequest;
import io.millrace.server.internal.api.ApplyResponse;
import io.millrace.server.internal.api.Job;
import io.millrace.server.internal.api.JobDetail;
import io.millrace.server.internal.api.StartJobRequest;
import io.millrace.server.internal.api.StoredPipeline.Wanted;
import io.millrace.server.internal.api.TapRequest;
import io.millrace.server.internal.api.TapResponse;
import io.millrace.server.internal.api.ViewRequest;
import io.millrace.server.internal.api.ViewResponse;
import io.millrace.server.internal.api.WhyRequest;
import io.millrace.server.internal.api.WhyResponse;
import io.millrace.server.internal.why.WhyReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A server's named pipelines. Each has threads of its own, so one's failure or slow stop holds up no other. Any thread may use it. */
public final class Scheduler implements AutoCloseable {
    private static final int LISTED_SAMPLES = 60;
    private static final Duration SAMPLE_PERIOD = Duration.ofSeconds(1);

    private static final Duration RECOVERY_WAIT = Duration.ofSeconds(60);

    final ServerContext host;
    final ConcurrentSkipListMap<String, ManagedPipeline> pipelines = new ConcurrentSkipListMap<>();

    private final ScheduledExecutorService sampler =
            Executors.newSingleThreadScheduledExecutor(work -> HelperThreads.create("millrace-sampler", work));
    private @Nullable Future<?> sampling;
    private final Deployer deployer = new Deployer(this);
    private final ViewReader views = new ViewReader(this);
    private final WhyReader reasons = new WhyReader();

    /** Reads the pipelines, and starts none. */
    public Scheduler(ServerContext host) throws IOException {
        this.host = host;
        for (String name : host.data().pipelineNames()) {
            pipelines.put(name, ManagedPipeline.load(name, host));
        }
    }

    /** Starts those that were running. */
    public void resume() {
        for (ManagedPipeline pipeline : pipelines.values()) {
            pipeline.turn.lock();
            try {
                if (pipeline.stored().getWanted() == Wanted.RUNNING
                        && pipeline.state() == Job.State.STOPPED
                        && pipeline.launch().isEmpty()) {
                    pipeline.start();
                }
            } finally {
                pipeline.turn.unlock();
            }
        }
        sampling = sampler.scheduleAtFixedRate(
                this::sample, SAMPLE_PERIOD.toMillis(), SAMPLE_PERIOD.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** Adds a point to each running job's charts, and closes its idle taps. */
    public void sample() {
        pipelines.values().forEach(ManagedPipeline::sample);
    }

    public ApplyResponse plan(ApplyRequest request) throws IOException {
        return deployer.plan(request);
    }

    public ApplyResponse apply(ApplyRequest request) throws IOException, InterruptedException {
        return deployer.apply(request);
    }

    public List<JobDetail> list() {
        return pipelines.values().stream()
                .map(pipeline -> pipeline.detail(LISTED_SAMPLES))
                .toList();
    }

    public JobDetail detail(String name) {
        return named(name).detail(Integer.MAX_VALUE);
    }

    /** The names of the pipelines that read or write through a connection. */
    public List<String> using(String connection) {
        return pipelines.values().stream()
                .filter(pipeline -> pipeline.flow().nodes().stream()
                        .anyMatch(
                                node -> Obstacles.connectionOf(node.settings()).equals(Optional.of(connection))))
                .map(pipeline -> pipeline.name)
                .toList();
    }

    public Job stop(String name) throws IOException, InterruptedException {
        return inTurn(named(name), pipeline -> {
            pipeline.change(
                    all -> all.setWanted(all.getWanted() == Wanted.FINISHED ? Wanted.FINISHED : Wanted.STOPPED));
            pipeline.halt();
        });
    }

    /** One that is running, or has read all its input, stays as it is. One that waits for a server tries at once. */
    public Job start(StartJobRequest request) throws IOException, InterruptedException {
        request.getSkipOutputList()
                .forEach(output -> OptionValues.skippingOutput(JournalOptions.in(Path.of("")), output));
        return inTurn(named(request.getName()), pipeline -> {
            if (pipeline.isDamaged()) {
                pipeline.read();
                if (pipeline.isDamaged()) {
                    return;
                }
            }
            if (pipeline.state() == Job.State.RUNNING && (request.getRebuild() || skipsAnew(pipeline, request))) {
                throw new UsageException(
                        "'" + pipeline.name + "' is running, so it can't skip or rebuild: stop it first");
            }
            if (pipeline.state() == Job.State.FINISHED && !request.getRebuild() && skipsAnew(pipeline, request)) {
                throw new UsageException(
                        "'" + pipeline.name + "' has finished, and is past every row",
                        ServerRemedies.REBUILD.advise("add"));
            }
            if (pipeline.state() == Job.State.RUNNING
                    || (pipeline.state() == Job.State.FINISHED && !request.getRebuild())) {
                return;
            }
            Wanted before = pipeline.stored().getWanted();
            boolean asksForFix = request.getRebuild() || request.getSkipCount() + request.getSkipOutputCount() > 0;
            boolean goesBack = asksForFix && before != Wanted.RUNNING && pipeline.state() != Job.State.FAILED;
            pipeline.halt();
            pipeline.change(all -> all.setWanted(Wanted.RUNNING));
            if (request.getAllowLoss() && pipeline.lacksJournal()) {
                pipeline.replace(pipeline.stored().toBuilder().clearLast().build());
            }
            JobLauncher launch = pipeline.start(request, goesBack ? before : null);
            String error = outcomeOf(launch);
            if (!error.isEmpty() && launch.isRefused()) {
                throw new UsageException(error);
            }
        });
    }

    private static boolean skipsAnew(ManagedPipeline pipeline, StartJobRequest request) throws IOException {
        return request.getSkipCount() > 0
                && !JournalReader.of(pipeline.journal()).versions().stream()
                        .flatMap(version -> version.skips().stream())
                        .toList()
                        .containsAll(request.getSkipList());
    }

    public Job delete(String name) throws IOException, InterruptedException {
        StringBuilder left = new StringBuilder();
        Job job = inTurn(named(name), pipeline -> left.append(remove(pipeline)));
        return job.toBuilder().setLeftBehind(left.toString()).build();
    }

    /** A job that has not run in this process has no rows to show. */
    public TapResponse tap(TapRequest request) {
        ManagedPipeline pipeline = named(request.getName());
        // Read first, so that an answer which says that the job has ended has its last rows.
        Job.State state = pipeline.state();
        return pipeline.live()
                .map(live -> live.tap(request, host.clockNs().getAsLong()))
                .orElseGet(() ->
                        TapResponse.newBuilder().setNode(request.getNode()).setCursor("0:0"))
                .setState(state)
                .build();
    }

    public ViewResponse view(ViewRequest request) throws IOException, InterruptedException {
        return views.get(request);
    }

    /** {@code isCancelled} says whether the caller has gone. */
    public WhyResponse why(WhyRequest request, BooleanSupplier isCancelled) throws IOException, InterruptedException {
        ManagedPipeline pipeline = named(request.getName());
        pipeline.requireJournal();
        Optional<WhyReader.Tapped> tapped = Optional.of(request.getNode())
                .filter(node -> !node.isEmpty())
                .map(node -> pipeline.live()
                        .map(live -> live.tapped(node))
                        .orElseThrow(() -> new UsageException("'" + pipeline.name
                                + "' has not run since the server started, so it has no taps: give only a sequence")));
        return reasons.answer(request, pipeline.journal(), tapped, host.memory().lend(), isCancelled);
    }

    /** All jobs stop side by side, and come back at the next start. */
    @Override
    public void close() {
        Optional.ofNullable(sampling).ifPresent(task -> task.cancel(false));
        sampler.shutdown();
        deployer.close();
        List<CompletableFuture<?>> stops = new ArrayList<>();
        for (ManagedPipeline pipeline : pipelines.values()) {
            stops.add(CompletableFuture.runAsync(
                    () -> haltForGood(pipeline),
                    work -> HelperThreads.create("millrace-" + pipeline.name + "-halt", work)
                            .start()));
        }
        stops.forEach(CompletableFuture::join);
    }

    /** Gives why its sources' servers may still keep something for it, or an empty text. */
    String remove(ManagedPipeline pipeline) throws IOException, InterruptedException {
        pipeline.halt();
        String left = SourceReleases.of(pipeline, host).releaseAll();
        Path aside = host.data().moveAside(pipeline.name);
        pipelines.remove(pipeline.name);
        host.log().accept(pipeline.name + ": deleted; its journal is now in " + aside);
        return left;
    }

    /** For a new pipeline that did not start. */
    void erase(ManagedPipeline pipeline) throws IOException, InterruptedException {
        pipeline.halt();
        SourceReleases.of(pipeline, host).releaseAll();
        host.data().erase(pipeline.name);
        pipelines.remove(pipeline.name);
        host.log().accept(pipeline.name + ": not created");
    }

    /** Why a job did not start. Empty if it did, or is still at it. */
    static String outcomeOf(JobLauncher launch) {
        boolean isOpen = launch.opened
                .copy()
                .applyToEither(launch.started.thenApply(error -> true), open -> open)
                .completeOnTimeout(false, JobLauncher.OPENING_WAIT.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        return isOpen
                ? launch.started
                        .copy()
                        .completeOnTimeout("", RECOVERY_WAIT.toMillis(), TimeUnit.MILLISECONDS)
                        .join()
                : "";
    }

    /** A change to one pipeline. */
    interface Change {
        void make(ManagedPipeline pipeline) throws IOException, InterruptedException;
    }

    Job inTurn(ManagedPipeline pipeline, Change change) throws IOException, InterruptedException {
        pipeline.turn.lockInterruptibly();
        try {
            if (!pipeline.equals(pipelines.get(pipeline.name))) {
                throw new UnknownNameException("pipeline", pipeline.name, pipelines.keySet());
            }
            change.make(pipeline);
            return pipeline.detail(LISTED_SAMPLES).getJob();
        } finally {
            pipeline.turn.unlock();
        }
    }

    private ManagedPipeline named(String name) {
        return Optional.ofNullable(pipelines.get(name))
                .orElseThrow(() -> new UnknownNameException("pipeline", name, pipelines.keySet()));
    }

    private void haltForGood(ManagedPipeline pipeline) {
        pipeline.turn.lock();
        try {
            pipeline.halt();
            pipelines.remove(pipeline.name);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            pipeline.turn.unlock();
        }
    }
}
