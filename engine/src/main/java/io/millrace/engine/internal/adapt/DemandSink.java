package io.millrace.engine.internal.adapt;

import io.millrace.engine.JobFailedException;
import io.millrace.engine.PullSink;
import io.millrace.operators.internal.Durations;
import io.millrace.row.Row;
import java.util.Iterator;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A {@link PullSink}. It has no buffer: the job's thread waits for demand, and then calls the subscriber.
 *
 * @param <T> the objects
 */
public final class DemandSink<T> implements PullSink<T>, ObjectSink {
    private final ObjectCodec<T> codec;
    private final AtomicBoolean taken = new AtomicBoolean();
    private final AtomicLong dropped = new AtomicLong();

    /** Completes once the subscriber may be signalled. */
    private final CompletableFuture<Flow.Subscriber<? super T>> subscriber = new CompletableFuture<>();

    private long demand;
    private boolean cancelled;
    private boolean signalling;
    private @Nullable Throwable failure;

    public DemandSink(ObjectCodec<T> codec) {
        this.codec = codec;
    }

    @Override
    public ObjectCodec<T> codec() {
        return codec;
    }

    @Override
    public boolean mayBlock() {
        return true;
    }

    @Override
    public long rowsAfterCancel() {
        return dropped.get();
    }

    @Override
    public void subscribe(Flow.Subscriber<? super T> reader) {
        Objects.requireNonNull(reader, "subscriber");
        if (taken.getAndSet(true)) {
            new DemandSink<>(codec).refuse(reader);
            return;
        }
        reader.onSubscribe(new Demand());
        subscriber.complete(reader);
    }

    @Override
    public Iterator<T> iterator() {
        PullIterator<T> iterator = new PullIterator<>();
        subscribe(iterator);
        return iterator;
    }

    @Override
    public void accept(Row row) throws InterruptedException {
        T value = codec.reader(row.schema()).apply(row);
        if (!takeDemand()) {
            dropped.incrementAndGet();
            return;
        }
        try {
            subscriber.join().onNext(value);
        } finally {
            endSignal();
        }
    }

    @Override
    public void abort(JobFailedException cause) {
        end(cause);
    }

    @Override
    public void close() {
        end(null);
    }

    private void refuse(Flow.Subscriber<? super T> reader) {
        end(new IllegalStateException("this sink already has its one reader: give the stream another sink"));
        subscribe(reader);
    }

    private synchronized boolean takeDemand() throws InterruptedException {
        while (demand == 0 && !cancelled) {
            wait();
        }
        demand -= demand == Long.MAX_VALUE ? 0 : 1;
        signalling = !cancelled;
        return signalling;
    }

    /** Signals never overlap, so an error that came during one has waited for it. */
    private void endSignal() {
        Throwable waiting;
        synchronized (this) {
            signalling = false;
            waiting = failure;
        }
        if (waiting != null) {
            subscriber.join().onError(waiting);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A subscriber's last signal must not throw.
    private void end(@Nullable Throwable cause) {
        synchronized (this) {
            if (cancelled) {
                return;
            }
            cancelled = true;
            notifyAll();
            if (signalling) {
                failure = cause;
                return;
            }
        }
        subscriber.thenAccept(reader -> {
            if (cause == null) {
                reader.onComplete();
            } else {
                reader.onError(cause);
            }
        });
    }

    private final class Demand implements Flow.Subscription {
        @Override
        public void request(long count) {
            if (count <= 0) {
                end(new IllegalArgumentException("the demand is " + count + ": request at least 1"));
                return;
            }
            synchronized (DemandSink.this) {
                demand = Durations.plus(demand, count);
                DemandSink.this.notifyAll();
            }
        }

        @Override
        public void cancel() {
            synchronized (DemandSink.this) {
                cancelled = true;
                DemandSink.this.notifyAll();
            }
        }
    }
}
