package io.millrace.server.internal.jobs;

import io.millrace.engine.JournalException;
import io.millrace.engine.tooling.JournalReader;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.pipelines.internal.flow.CompiledFlow;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.FlowNode;
import io.millrace.row.diagnostic.DiagnosedIOException;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.Remedy;
import io.millrace.server.internal.advice.ServerRemedies;
import io.millrace.server.internal.advice.ServerWording;
import io.millrace.server.internal.api.Job;
import io.millrace.server.internal.api.JobDetail;
import io.millrace.server.internal.api.Obstacle;
import io.millrace.server.internal.api.Sample;
import io.millrace.server.internal.api.StartJobRequest;
import io.millrace.server.internal.api.StoredPipeline;
import io.millrace.server.internal.api.StoredPipeline.Wanted;
import io.millrace.server.internal.api.Succession;
import io.millrace.server.internal.check.CheckedFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One named pipeline: what is stored of it, its job, and what has been seen of that. Any thread may look at it; whoever changes it holds its {@link #turn}. */
final class ManagedPipeline {
    private static final int KEPT_SAMPLES = 300;
    private static final int SAMPLES_PER_STORE = 60;

    final String name;
    final RecentWarnings warnings;

    /** Held through a whole stop or start, which this object's own monitor never is. */
    final ReentrantLock turn = new ReentrantLock();

    private final ServerContext host;
    private final Deque<Sample> samples = new ArrayDeque<>();
    private StoredPipeline stored;
    private Flow flow;
    private long sampled;
    private Job.State state;
    private @Nullable JobLauncher launch;
    private @Nullable LiveJob live;

    /** Why its last attempt failed, until the next start is asked for or succeeds. */
    private @Nullable Obstacle failure;

    /** Whether its record can't be read. What stands in for that is never written over it. */
    private boolean isDamaged;

    ManagedPipeline(String name, ServerContext host, StoredPipeline stored) {
        this.name = name;
        this.host = host;
        this.warnings = new RecentWarnings(this::log);
        this.stored = stored;
        this.flow = CheckedFile.read(stored.getFile()).flow();
        this.state = restingState();
    }

    /** One that the server's folder has. If its record is damaged or its journal is missing, it has failed. */
    static ManagedPipeline load(String name, ServerContext host) {
        ManagedPipeline pipeline = new ManagedPipeline(name, host, StoredPipeline.getDefaultInstance());
        pipeline.read();
        return pipeline;
    }

    /** Reads its record, as at the server's start or after that has been restored. */
    synchronized void read() {
        isDamaged = true;
        try {
            stored = host.data().read(name);
            isDamaged = false;
            flow = CheckedFile.read(stored.getFile()).flow();
            state = restingState();
            failure = null;
            requireJournal();
            settleUpdate();
            if (state == Job.State.FINISHED) {
                stored = forgetError(stored.toBuilder()).build();
            }
        } catch (IOException e) {
            Diagnostic why = Diagnostic.of(e);
            failed(ServerWording.summary(why), why.remedies(), "", false);
        }
    }

    synchronized boolean isDamaged() {
        return isDamaged;
    }

    /** Whether its job has run, and its journal is no longer there. Only a job that has started has nodes. */
    synchronized boolean lacksJournal() {
        return stored.getLast().getNodesCount() > 0
                && !JournalReader.of(journal()).exists();
    }

    /** Else a start would take a missing journal for a new one, and a view would seem empty. */
    void requireJournal() throws IOException {
        if (lacksJournal()) {
            throw new DiagnosedIOException(
                    "the job's journal " + journal() + " is missing, and its state with it",
                    Remedy.of("restore it from a copy and start the job"),
                    ServerRemedies.ALLOW_LOSS.advise(
                            "start from nothing, which replaces its files and gives its topics and tables their rows again, with"));
        }
    }

    synchronized StoredPipeline stored() {
        return stored;
    }

    synchronized Flow flow() {
        return flow;
    }

    synchronized Job.State state() {
        return state;
    }

    synchronized Optional<LiveJob> live() {
        return Optional.ofNullable(live);
    }

    synchronized Optional<JobLauncher> launch() {
        return Optional.ofNullable(launch);
    }

    synchronized Path journal() {
        return host.data().journalOf(name, stored.getJournal());
    }

    /** The pipeline that ran last in its journal. Empty if none has, or the journal is damaged. */
    Optional<PipelineDescription> recorded() {
        try {
            return JournalReader.of(journal()).lastPipeline();
        } catch (JournalException damage) {
            return Optional.empty();
        }
    }

    /** How many versions its journal has had; 0 if that can't be read. */
    int versions() {
        try {
            JournalReader reader = JournalReader.of(journal());
            return reader.exists() ? reader.versions().size() : 0;
        } catch (IOException | JournalException damage) {
            return 0;
        }
    }

    /** What a version needs to take over from the one before, until it has. The journal decides that, so a crash can't have it done twice. */
    Optional<Succession> succession(StoredPipeline version) {
        return Optional.of(version.getSuccession())
                .filter(own -> version.hasSuccession() && own.getVersions() == versions());
    }

    /** Stores a change. If that fails, nothing has changed. */
    synchronized void change(Consumer<StoredPipeline.Builder> edit) throws IOException {
        if (isDamaged) {
            throw new DiagnosedIOException(stored.getLast().getJob().getError());
        }
        StoredPipeline.Builder builder = stored.toBuilder();
        edit.accept(builder);
        StoredPipeline next = builder.build();
        host.data().write(name, next);
        flow = next.getFile().equals(stored.getFile())
                ? flow
                : CheckedFile.read(next.getFile()).flow();
        stored = next;
    }

    /** Puts another version in the place of one that is not running. */
    synchronized void replace(StoredPipeline next) throws IOException {
        change(all -> all.clear().mergeFrom(next));
        live = null;
        failure = null;
        state = restingState();
    }

    /** Call it only while the pipeline is not running. */
    JobLauncher start() {
        return start(StartJobRequest.getDefaultInstance(), null);
    }

    /** The same with a request. If that is refused, the job fails, unless it is given a rest to go back to. */
    synchronized JobLauncher start(StartJobRequest request, @Nullable Wanted ifRefused) {
        settleUpdate();
        launch = new JobLauncher(this, host, request, ifRefused);
        state = Job.State.STARTING;
        failure = null;
        launch.start();
        return launch;
    }

    /** Waits for its job's end. What is wanted of it after a restart stays as it is. */
    void halt() throws InterruptedException {
        JobLauncher stopping;
        synchronized (this) {
            stopping = launch;
            state = state == Job.State.RUNNING || state == Job.State.STARTING ? Job.State.STOPPING : state;
        }
        if (stopping != null) {
            stopping.stop();
            synchronized (this) {
                launch = null;
                failure = null;
                ended(state == Job.State.FINISHED ? state : Job.State.STOPPED, unchanged -> {});
            }
        }
    }

    synchronized void running(LiveJob job) {
        live = job;
        state = state == Job.State.STARTING ? Job.State.RUNNING : state;
        log("running");
        failure = null;
        Job before = stored.getLast().getJob();
        if (!before.getError().isEmpty()) {
            warnings.keep(before.getErrorTimeMs(), "an error that is over: " + before.getError());
        }
        store(all -> forgetError(all).setRebuilds(false).clearSuccession());
    }

    synchronized void noteReaders(Set<String> readers) {
        if (!readers.equals(Set.copyOf(stored.getReadersList()))) {
            store(all -> all.clearReaders().addAllReaders(new TreeSet<>(readers)));
        }
    }

    private static StoredPipeline.Builder forgetError(StoredPipeline.Builder pipeline) {
        pipeline.getLastBuilder()
                .getJobBuilder()
                .clearError()
                .clearErrorTimeMs()
                .clearFixes();
        return pipeline;
    }

    /** Whether the journal has gone over to the stored successor. */
    boolean hasSwitched() {
        return versions() > stored().getSuccessor().getSuccession().getVersions();
    }

    /** Makes the stored successor the present version if it has this run of the job, and else forgets it. */
    synchronized void endUpdate(Optional<LiveJob> successor) {
        successor.ifPresent(job -> {
            live = job;
            log("updated while it ran");
        });
        settleUpdate(successor.isPresent());
    }

    /** After a crash in an update, the journal says which version it is of. */
    private void settleUpdate() {
        if (stored.hasSuccessor() && versions() > 0) {
            settleUpdate(hasSwitched());
        }
    }

    private void settleUpdate(boolean hasSwitched) {
        if (hasSwitched) {
            stored = stored.getSuccessor().toBuilder()
                    .setWanted(stored.getWanted())
                    .setLast(stored.getLast())
                    .setRebuilds(false)
                    .clearSuccession()
                    .build();
            flow = CheckedFile.read(stored.getFile()).flow();
        }
        store(StoredPipeline.Builder::clearSuccessor);
    }

    synchronized void finished() {
        sample();
        ended(Job.State.FINISHED, all -> all.setWanted(Wanted.FINISHED));
    }

    /** Goes back to rest after a start that changed nothing. Whoever asked for that may no longer be waiting, so the reason is kept. */
    synchronized void refused(String reason, Wanted rest) {
        warnings.add("not started: " + reason);
        failure = null;
        ended(rest == Wanted.FINISHED ? Job.State.FINISHED : Job.State.STOPPED, all -> all.setWanted(rest));
    }

    /** The step is the one at fault, or empty. */
    synchronized void failed(String message, List<Remedy> remedies, String step, boolean triesAgain) {
        boolean goesOn = state == Job.State.STARTING && triesAgain && failure != null;
        long sinceMs = goesOn ? Objects.requireNonNull(failure).getSinceMs() : System.currentTimeMillis();
        failure = Obstacles.at(
                flow,
                flow.node(CompiledFlow.nodeOf(step)).isPresent() ? step : "",
                triesAgain ? Obstacle.Reason.UNAVAILABLE : Obstacle.Reason.FAILED,
                message,
                sinceMs);
        if (goesOn && message.equals(stored.getLast().getJob().getError())) {
            return;
        }
        log(message);
        ended(
                triesAgain ? Job.State.STARTING : Job.State.FAILED,
                all -> all.getLastBuilder()
                        .getJobBuilder()
                        .setError(message)
                        .clearFixes()
                        .addAllFixes(fixesOf(remedies))
                        .setErrorTimeMs(System.currentTimeMillis()));
    }

    private static List<Job.Fix> fixesOf(List<Remedy> remedies) {
        return remedies.stream()
                .flatMap(remedy -> remedy.setting().stream()
                        .map(setting -> Job.Fix.newBuilder()
                                .setSetting(setting.name())
                                .setValue(remedy.value())
                                .build()))
                .toList();
    }

    synchronized void sample() {
        if (state == Job.State.RUNNING && live != null) {
            live.closeIdleTaps(host.clockNs().getAsLong());
            samples.addLast(live.sample(
                    System.nanoTime(),
                    System.currentTimeMillis(),
                    host.clockNs().getAsLong()));
            if (samples.size() > KEPT_SAMPLES) {
                samples.removeFirst();
            }
            if (++sampled % SAMPLES_PER_STORE == 1) {
                store(unchanged -> {});
            }
        }
    }

    synchronized JobDetail detail(int sampleCount) {
        JobDetail.Builder detail = seen().setText(stored.getFile().getText());
        warnings.addTo(detail);
        List<Obstacle> obstacles = obstacles();
        detail.getJobBuilder()
                .addAllObstacles(obstacles)
                .addAllWaitingFor(obstacles.stream()
                        .filter(each -> each.getReason() == Obstacle.Reason.UNAVAILABLE)
                        .map(Obstacle::getNode)
                        .toList())
                .setStatePromisedBytes(launch == null ? 0 : launch.memory.promisedBytes())
                .setName(name)
                .setState(state)
                .setDescription(flow.settings().value("description").orElse(""))
                .addAllViews(flow.nodesOf(FlowNode.Kind.VIEW).stream()
                        .map(FlowNode::name)
                        .toList())
                .addAllSamples(samples.stream()
                        .skip(Math.max(0, samples.size() - sampleCount))
                        .toList());
        return detail.build();
    }

    private List<Obstacle> obstacles() {
        if (failure != null) {
            return List.of(failure);
        }
        if (state == Job.State.STARTING && launch != null) {
            return launch.awaitedSource(flow).stream().toList();
        }
        return live == null ? List.of() : live.obstacles(host.clockNs().getAsLong());
    }

    private JobDetail.Builder seen() {
        Job last = stored.getLast().getJob();
        JobDetail.Builder detail = live == null ? stored.getLast().toBuilder() : live.detail();
        detail.getJobBuilder()
                .setError(last.getError())
                .clearFixes()
                .addAllFixes(last.getFixesList())
                .setErrorTimeMs(last.getErrorTimeMs());
        return detail;
    }

    private void ended(Job.State next, Consumer<StoredPipeline.Builder> edit) {
        if (next != state) {
            log(
                    next == Job.State.STARTING
                            ? "waiting for a server"
                            : next.name().toLowerCase(Locale.ROOT));
        }
        state = next;
        store(edit);
    }

    /** A disk that is full may be why the job failed, so what has been seen shows even if it can't be stored. */
    private void store(Consumer<StoredPipeline.Builder> edit) {
        StoredPipeline.Builder builder = stored.toBuilder().setLast(seen());
        edit.accept(builder);
        stored = builder.build();
        try {
            if (!isDamaged) {
                host.data().write(name, stored);
            }
        } catch (IOException e) {
            warnings.add("can't store the job's state: " + e.getMessage());
        }
    }

    private Job.State restingState() {
        return stored.getWanted() == Wanted.FINISHED ? Job.State.FINISHED : Job.State.STOPPED;
    }

    void log(String line) {
        host.log().accept(name + ": " + line);
    }
}
