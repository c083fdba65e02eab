package io.millrace.cli.internal.shell;

import io.millrace.cli.internal.run.PipeSession;
import io.millrace.cli.internal.terminal.CommandWording;
import io.millrace.engine.Job;
import io.millrace.engine.JobMetrics;
import io.millrace.engine.JobOptions;
import io.millrace.pipelines.internal.flow.CompiledFlow;
import io.millrace.pipelines.internal.flow.Flow;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One statement's job, from the opening of its sources to its end. It has a thread of its own, since a source may wait for its first
 * row. Any thread may call it.
 */
final class ShellJob {
    enum State {
        STARTING,
        RUNNING,
        FINISHED,
        STOPPED,
        FAILED
    }

    /** A source that is being opened may not heed an interrupt. */
    private static final long ABANDON_AFTER_MS = 2000;

    private final PipeSession session;
    private final Flow flow;
    private final Consumer<ShellJob> onEnd;
    private final Thread thread = new Thread(this::run, "millrace-shell-task");
    private final CountDownLatch started = new CountDownLatch(1);

    private State state = State.STARTING;
    private boolean isOpening = true;
    private boolean isStopping;
    private @Nullable Job job;
    private @Nullable JobMetrics lastMetrics;
    private @Nullable Throwable failure;

    /** The session is this task's alone. The callback runs on the task's thread. */
    ShellJob(PipeSession session, Flow flow, Consumer<ShellJob> onEnd) {
        this.session = session;
        this.flow = flow;
        this.onEnd = onEnd;
    }

    void start() {
        thread.setDaemon(true);
        thread.start();
    }

    /** Waits until the job runs or the task has ended, or for that long. */
    void awaitStart(Duration limit) throws InterruptedException {
        started.await(limit.toMillis(), TimeUnit.MILLISECONDS);
    }

    void awaitEnd() throws InterruptedException {
        thread.join(state() == State.STOPPED ? ABANDON_AFTER_MS : 0);
    }

    /** Ends the inputs, so that open windows fire and the outputs are closed whole, and waits for that. */
    void stop() throws InterruptedException {
        synchronized (this) {
            if (!isStopping && !hasEnded()) {
                isStopping = true;
                state = isOpening ? State.STOPPED : state;
                if (isOpening || state == State.RUNNING) {
                    thread.interrupt();
                }
            }
        }
        awaitEnd();
    }

    synchronized State state() {
        return state;
    }

    synchronized boolean hasEnded() {
        return state != State.STARTING && state != State.RUNNING;
    }

    /** Empty if no job has started. */
    synchronized Optional<JobMetrics> metrics() {
        return Optional.ofNullable(job == null ? lastMetrics : job.metrics());
    }

    synchronized Optional<Throwable> failure() {
        return Optional.ofNullable(failure);
    }

    private void run() {
        Throwable problem = null;
        try {
            CompiledFlow compiled = session.compile(flow);
            if (opened()) {
                runToEnd(compiled.pipeline().start(JobOptions.staged().wording(CommandWording.INSTANCE)));
            } else {
                compiled.sources().close();
            }
        } catch (IOException | RuntimeException | VirtualMachineError e) {
            problem = e;
        }
        ended(problem);
        try {
            onEnd.accept(this);
        } finally {
            started.countDown();
        }
    }

    private void runToEnd(Job running) {
        try {
            if (began(running)) {
                running.awaitEnd();
            }
        } catch (InterruptedException stop) {
            // Only stop() interrupts, and it asks for the close below.
        }
        running.close();
    }

    private synchronized boolean opened() {
        isOpening = false;
        return !isStopping;
    }

    private synchronized boolean began(Job running) {
        job = running;
        state = State.RUNNING;
        started.countDown();
        return !isStopping;
    }

    private synchronized void ended(@Nullable Throwable problem) {
        lastMetrics = job == null ? null : job.metrics();
        job = null;
        // A source that was interrupted as it opened has not failed.
        if (state != State.STOPPED) {
            failure = problem;
            state = problem != null ? State.FAILED : isStopping ? State.STOPPED : State.FINISHED;
        }
    }
}
