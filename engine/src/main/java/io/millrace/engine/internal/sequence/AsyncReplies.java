package io.millrace.engine.internal.sequence;

import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.context.StageOutputs;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.internal.lifecycle.JobFailures;
import io.millrace.engine.internal.runner.StageRunner;
import io.millrace.engine.internal.stage.AsyncExecutor;
import io.millrace.engine.internal.stage.AsyncOperator;
import io.millrace.row.diagnostic.Wording;
import org.jspecify.annotations.Nullable;

/** Puts the replies of a job's calls into its sequence. It belongs to the sequencer's thread, which calls it between entries. */
public final class AsyncReplies {
    /** How often a waiting thread looks for calls that have timed out. */
    private static final long PARK_NS = 1_000_000;

    private final Sequencer sequencer;
    private final AsyncOperator[] steps;
    private final JobContext jobContext;
    private final StageOutputs outputs;
    private @Nullable Thread resident;

    AsyncReplies(Sequencer sequencer, StageRunner runner) {
        this.sequencer = sequencer;
        this.steps = runner.callers().toArray(AsyncOperator[]::new);
        this.jobContext = runner.jobContext();
        this.outputs = runner.chain().outputs();
    }

    /** Makes every reply wake this thread. */
    public void alwaysWake(Thread thread) {
        resident = thread;
        wake(thread);
    }

    /** Delivers the replies that are there, and then waits until every row has its call. */
    public void catchUp() {
        deliver(false);
        if (!jobContext.isolated() && isBehind(false)) {
            await(false);
        }
    }

    /** Waits for every reply. A test's job would wait for ever, since its clock stands still. */
    void awaitAll() {
        deliver(jobContext.isolated());
        await(true);
    }

    private void await(boolean all) {

        wake(Thread.currentThread());
        try {
            for (deliver(false); isBehind(all) && !jobContext.lifecycle().hasFailed(); deliver(false)) {
                outputs.flush();
                jobContext.clock().park(PARK_NS);
            }
        } finally {
            wake(resident);
        }
    }

    private void deliver(boolean impatient) {
        for (int channel = 0; channel < steps.length; channel++) {
            while (!jobContext.lifecycle().hasFailed()) {
                AsyncExecutor.Call call = steps[channel].endedCall(impatient);
                if (call == null) {
                    break;
                }
                Throwable failure = call.failure();
                sequencer.offer(
                        failure == null ? EntryKind.REPLY : EntryKind.FAILED_REPLY,
                        channel,
                        steps[channel].requestDigest(),
                        failure == null ? call.result() : JobFailures.unreadableRow(failure, Wording.JAVA));
                sequencer.commit();
            }
        }
    }

    private boolean isBehind(boolean all) {
        for (AsyncOperator step : steps) {
            if (all ? !step.isEmpty() : step.isSaturated()) {
                return true;
            }
        }
        return false;
    }

    private void wake(@Nullable Thread thread) {
        for (AsyncOperator step : steps) {
            step.wakes(thread);
        }
    }
}
