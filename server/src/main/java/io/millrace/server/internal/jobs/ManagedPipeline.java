package io.millrace.server.internal.jobs;

import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.FlowNode;
import io.millrace.row.diagnostic.Remedy;
import io.millrace.server.internal.api.Job;
import io.millrace.server.internal.api.JobDetail;
import io.millrace.server.internal.api.JobNode;
import io.millrace.server.internal.api.Sample;
import io.millrace.server.internal.api.StartJobRequest;
import io.millrace.server.internal.api.StoredPipeline;
import io.millrace.server.internal.api.StoredPipeline.Wanted;
import io.millrace.server.internal.check.CheckedFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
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

    ManagedPipeline(String name, ServerContext host, StoredPipeline stored) {
        this.name = name;
        this.host = host;
        this.warnings = new RecentWarnings(this::log);
        this.stored = stored;
        this.flow = CheckedFile.read(stored.getFile()).flow();
        this.state = restingState();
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

    /** Stores a change. If that fails, nothing has changed. */
    synchronized void change(Consumer<StoredPipeline.Builder> edit) throws IOException {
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
        state = restingState();
    }

    /** Call it only while the pipeline is not running. */
    synchronized JobLauncher start(StartJobRequest skips) {
        launch = new JobLauncher(this, host, stored, skips);
        state = Job.State.STARTING;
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
                ended(state == Job.State.FINISHED ? state : Job.State.STOPPED, unchanged -> {});
            }
        }
    }

    synchronized void running(LiveJob job) {
        live = job;
        state = state == Job.State.STARTING ? Job.State.RUNNING : state;
        log("running");
        if (stored.getRebuilds()) {
            store(all -> all.setRebuilds(false));
        }
    }

    synchronized void finished() {
        sample();
        ended(Job.State.FINISHED, all -> all.setWanted(Wanted.FINISHED));
    }

    synchronized void failed(String message, List<Remedy> remedies, boolean triesAgain) {
        if (state == Job.State.STARTING
                && triesAgain
                && message.equals(stored.getLast().getJob().getError())) {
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
            samples.addLast(live.sample(System.nanoTime(), System.currentTimeMillis()));
            if (samples.size() > KEPT_SAMPLES) {
                samples.removeFirst();
            }
            if (++sampled % SAMPLES_PER_STORE == 1) {
                store(unchanged -> {});
            }
        }
    }

    synchronized JobDetail detail(int sampleCount) {
        JobDetail.Builder detail = seen().setText(stored.getFile().getText()).addAllWarnings(warnings.latest());
        detail.getJobBuilder()
                .addAllWaitingFor(detail.getNodesList().stream()
                        .filter(node -> node.getOutageMs() > 0 && state == Job.State.RUNNING)
                        .map(JobNode::getId)
                        .toList())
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
            host.data().write(name, stored);
        } catch (IOException e) {
            warnings.add("can't store the job's state: " + e.getMessage());
        }
    }

    private Job.State restingState() {
        return stored.getWanted() == Wanted.FINISHED ? Job.State.FINISHED : Job.State.STOPPED;
    }

    private void log(String line) {
        host.log().accept(name + ": " + line);
    }
}
