package io.millrace.engine.internal.adapt;

import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.concurrent.LinkedBlockingQueue;
import org.agrona.LangUtil;
import org.jspecify.annotations.Nullable;

/** Iterates over what a publisher sends, and waits for each value. One thread iterates. */
final class PullIterator<T> implements Flow.Subscriber<T>, Iterator<T> {
    private static final int BUFFER = 256;

    /** An empty value marks the end. */
    private final BlockingQueue<Optional<T>> values = new LinkedBlockingQueue<>();

    private final CompletableFuture<Flow.Subscription> subscription = new CompletableFuture<>();
    private volatile @Nullable Throwable failure;
    private @Nullable T ahead;
    private boolean ended;

    @Override
    public void onSubscribe(Flow.Subscription given) {
        subscription.complete(given);
        given.request(BUFFER);
    }

    @Override
    public void onNext(T value) {
        values.add(Optional.of(value));
    }

    @Override
    public void onError(Throwable cause) {
        failure = cause;
        onComplete();
    }

    @Override
    public void onComplete() {
        values.add(Optional.empty());
    }

    @Override
    public boolean hasNext() {
        if (ahead == null && !ended) {
            ahead = take().orElse(null);
            ended = ahead == null;
            subscription.join().request(1);
        }
        if (ended && failure != null) {
            LangUtil.rethrowUnchecked(failure);
        }
        return !ended;
    }

    @Override
    public T next() {
        if (!hasNext()) {
            throw new NoSuchElementException("the job has ended");
        }
        T value = Objects.requireNonNull(ahead);
        ahead = null;
        return value;
    }

    private Optional<T> take() {
        try {
            return values.take();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("the thread was interrupted while it waited for a result", e);
        }
    }
}
