package io.millrace.engine.internal.driver;

import io.millrace.engine.RequestConflictException;
import io.millrace.engine.Verdict;
import io.millrace.engine.internal.context.EntryContext;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.internal.input.JobInput;
import io.millrace.engine.internal.metrics.LatencyRecorder;
import io.millrace.engine.internal.publish.CheckReceipt;
import io.millrace.engine.internal.publish.InputChannel;
import io.millrace.engine.internal.publish.RowChannel;
import io.millrace.engine.internal.request.RequestDraft;
import io.millrace.engine.internal.request.RequestMemory;
import io.millrace.engine.internal.sequence.Sequencer;
import io.millrace.engine.internal.stage.ReplyTarget;
import io.millrace.ringbuffer.internal.EntryBatch;
import io.millrace.ringbuffer.internal.RingEntries;
import io.millrace.ringbuffer.internal.RingWriter;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateStore;
import java.util.Objects;
import org.agrona.concurrent.BackoffIdleStrategy;
import org.agrona.concurrent.IdleStrategy;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** One publisher's or source's way into an inline job. One thread at a time uses it. */
final class InlineCaller implements InputChannel {
    private final IdleStrategy backOff = new BackoffIdleStrategy();
    private final InlineDriver driver;
    private final CallerLock callerLock;
    private final JobInput input;
    private final int port;

    /** Once it is true it stays so, since an update keeps every reply. */
    private boolean answers;

    private @Nullable RequestDraft draft;

    private long stampNs;

    InlineCaller(InlineDriver driver, CallerLock callerLock, JobInput input, int port) {
        this.driver = driver;
        this.callerLock = callerLock;
        this.input = input;
        this.port = port;
    }

    @Override
    public boolean offer(int kind, long value, @Nullable FlatRow row, long timeoutNs) {
        if (!begin(timeoutNs)) {
            return false;
        }
        try {
            Sequencer sequencer = driver.version().sequencer;
            sequencer.processFrom(kind, port, value, row);
            finish(sequencer);
            return true;
        } catch (Throwable cause) {
            throw driver.fail(cause);
        } finally {
            callerLock.release();
        }
    }

    @Override
    public RowChannel rows() {
        return rows(InputChannel.super.rows());
    }

    @Override
    public RowChannel rows(RowChannel known) {
        return driver.rowsOf(input, known);
    }

    @Override
    public boolean offer(EntryBatch batch, long timeoutNs) {
        if (!begin(timeoutNs)) {
            return false;
        }
        try {
            Sequencer sequencer = driver.version().sequencer;
            UnsafeBuffer bytes = batch.buffer();
            for (int at = 0; at < batch.lengthBytes(); at += RingEntries.sizeBytes(RingEntries.rowLength(bytes, at))) {
                sequencer.offer(bytes, at);
            }
            sequencer.commit();
            finish(sequencer);
            return true;
        } catch (Throwable cause) {
            throw driver.fail(cause);
        } finally {
            callerLock.release();
        }
    }

    @Override
    public Verdict check(FlatRow row, @Nullable CharSequence requestId, FlatRow answer, CheckReceipt receipt) {
        requireReply(answer);
        FlatRow request = requestId == null ? null : draft().of(requestId, row);
        begin(RingWriter.FOREVER_NS);
        try {
            InlineVersion own = driver.version();
            Sequencer sequencer = own.sequencer;
            EntryContext entryContext = sequencer.runner().entryContext();
            ReplyTarget reply = Objects.requireNonNull(own.sinkWriters().reply());
            answer.reset();
            if (request != null) {
                RequestMemory requests =
                        Objects.requireNonNull(sequencer.runner().requests());
                long nowNs = own.jobContext().clock().readNs();
                long first = requests.find(request, nowNs);
                if (first != StateStore.NONE) {
                    sequencer.stamp(LatencyRecorder.NO_STAMP);
                    Verdict recalled = requests.recall(first, request, answer);
                    input.counters().repeats().increment();
                    receipt.fill(requests.sequenceOf(first), true);
                    return recalled;
                }
                sequencer.offerFrom(EntryKind.REQUEST, port, nowNs, request);
            }
            reply.expect(answer, entryContext);
            sequencer.processFrom(EntryKind.ROW, port, EntryKind.NO_POSITION, row);
            Verdict verdict = reply.finish() ? Verdict.ANSWERED : entryContext.verdict();
            long sequence = entryContext.sequence();
            finish(sequencer);
            receipt.fill(sequence, false);
            return verdict;
        } catch (RequestConflictException refused) {
            throw refused;
        } catch (Throwable cause) {
            throw driver.fail(cause);
        } finally {
            callerLock.release();
        }
    }

    @Override
    public void stamp(long newStampNs) {
        stampNs = newStampNs;
    }

    private boolean begin(long timeoutNs) {
        if (StageThread.isCurrentOf(driver.lifecycle())) {
            throw driver.lifecycle().fromCallback("publish to");
        }
        long ownStampNs = stampNs;
        stampNs = LatencyRecorder.NO_STAMP;
        boolean taken = callerLock.take(backOff, timeoutNs);
        if (taken) {
            driver.version().sequencer.stamp(ownStampNs);
        }
        return taken;
    }

    private void finish(Sequencer sequencer) {
        sequencer.stamp(LatencyRecorder.NO_STAMP);
        driver.finishCall();
    }

    /** Made once, since an update can't stop a job from remembering requests. */
    private RequestDraft draft() {
        if (draft == null) {
            JobContext jobContext = driver.version().jobContext();
            if (jobContext.plan().requestsKeptNs() == 0) {
                throw new IllegalStateException(
                        "job '" + jobContext.plan().name()
                                + "' remembers no request ids: say for how long it should, with pipeline.rememberRequests(duration)");
            }
            draft = new RequestDraft(input.latest().lastingName(), input.node().schema());
        }
        return draft;
    }

    private void requireReply(FlatRow answer) {
        SinkWriters sinkWriters = driver.version().sinkWriters();
        ReplyTarget reply = sinkWriters.reply();
        answers = answers || sinkWriters.repliesTo(input.latest().node());
        if (reply == null || !answers) {
            throw new IllegalStateException(
                    "no row of '" + input.name() + "' can reach an answer: end one of its streams with reply()");
        }
        if (!reply.schema().equals(answer.schema())) {
            throw new IllegalArgumentException("the answer row has (" + answer.schema() + ") but the reply has ("
                    + reply.schema() + "): make it with the replying stream's schema().newRow()");
        }
    }
}
