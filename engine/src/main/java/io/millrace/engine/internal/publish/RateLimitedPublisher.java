package io.millrace.engine.internal.publish;

import io.millrace.engine.Publisher;
import io.millrace.engine.RowBatch;
import io.millrace.engine.Verdict;
import io.millrace.engine.internal.input.JobInput;
import io.millrace.engine.internal.lifecycle.JobLifecycle;
import io.millrace.engine.internal.time.RateLimiter;
import io.millrace.row.RowWriter;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;

/** A {@link Publisher} of an input that has a rate limit. Waiting for the limit is no back pressure, and so never sheds a row. */
public final class RateLimitedPublisher implements Publisher {
    private final Publisher unpaced;
    private final RateLimiter rateLimiter;
    private final JobInput input;
    private final JobLifecycle lifecycle;
    private final BooleanSupplier givesUp;

    public RateLimitedPublisher(Publisher unpaced, RateLimiter rateLimiter, JobInput input, JobLifecycle lifecycle) {
        this.unpaced = unpaced;
        this.rateLimiter = rateLimiter;
        this.input = input;
        this.lifecycle = lifecycle;
        this.givesUp = () -> !lifecycle.isRunning() || Thread.currentThread().isInterrupted();
    }

    @Override
    public RowWriter row() {
        return unpaced.row();
    }

    @Override
    public void publish() {
        await(1);
        unpaced.publish();
    }

    @Override
    public boolean tryPublish() {
        return mayTry() && booked(1, unpaced.tryPublish());
    }

    @Override
    public void publish(long position) {
        await(1);
        unpaced.publish(position);
    }

    @Override
    public boolean tryPublish(long position) {
        return mayTry() && booked(1, unpaced.tryPublish(position));
    }

    @Override
    public OptionalLong lastPosition() {
        return unpaced.lastPosition();
    }

    @Override
    public RowBatch newBatch(int capacity) {
        return unpaced.newBatch(capacity);
    }

    @Override
    public void publish(RowBatch batch) {
        await(batch.size());
        unpaced.publish(batch);
    }

    @Override
    public boolean tryPublish(RowBatch batch) {
        return mayTry() && booked(batch.size(), unpaced.tryPublish(batch));
    }

    @Override
    public void advanceWatermark(long epochNs) {
        unpaced.advanceWatermark(epochNs);
    }

    @Override
    public Verdict check(RowWriter answer) {
        await(1);
        return unpaced.check(answer);
    }

    @Override
    public Verdict check(RowWriter answer, CharSequence requestId) {
        await(1);
        return unpaced.check(answer, requestId);
    }

    @Override
    public Verdict check(RowWriter answer, long requestId) {
        await(1);
        return unpaced.check(answer, requestId);
    }

    @Override
    public boolean wasRepeat() {
        return unpaced.wasRepeat();
    }

    @Override
    public long checkedSequence() {
        return unpaced.checkedSequence();
    }

    /** Also true for a job that has stopped, so that the offer throws its refusal. */
    private boolean mayTry() {
        return rateLimiter.isFree() || !lifecycle.isRunning();
    }

    private boolean booked(int rows, boolean published) {
        if (published) {
            rateLimiter.book(rows);
        }
        return published;
    }

    private void await(int rows) {
        input.waitingRows().incrementAndGet();
        try {
            if (!rateLimiter.await(rows, givesUp) && lifecycle.isRunning()) {
                throw lifecycle.interrupted();
            }
        } finally {
            input.waitingRows().decrementAndGet();
        }
    }
}
