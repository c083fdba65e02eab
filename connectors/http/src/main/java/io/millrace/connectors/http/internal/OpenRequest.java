package io.millrace.connectors.http.internal;

import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A request that failed, and that the server may carry out all the same, now or later.
 *
 * @param answer the status that its connection will give, if that is still open
 */
record OpenRequest(@Nullable CompletableFuture<Integer> answer, Duration timeout) {
    /** One that can't be asked about any more. */
    static final OpenRequest LOST = new OpenRequest(null, Duration.ZERO);

    /** Whether the server has said by now that it is through with it. */
    boolean isOver() {
        return answer != null
                && answer.isDone()
                && !answer.isCompletedExceptionally()
                && !JsonReply.leavesOpen(answer.join());
    }

    /** Waits for that, until the timeout has passed once more since this time. */
    void await(long sinceNs) throws InterruptedIOException {
        try {
            if (answer != null) {
                answer.get(timeout.toNanos() - (System.nanoTime() - sinceNs), TimeUnit.NANOSECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the wait for an answer was interrupted");
        } catch (ExecutionException | TimeoutException unanswered) {
            // It stays open.
        }
    }

    void abandon() {
        if (answer != null) {
            answer.cancel(true);
        }
    }
}
