package io.millrace.engine.internal.adapt;

import io.millrace.engine.Source;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Flow;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/**
 * Reads a {@link Flow.Publisher}, and asks it only for what fits a small queue.
 *
 * @param <T> its values
 */
public final class FlowSource<T> implements Source {
    private static final int BUFFER = 256;
    private static final int REFILL = BUFFER / 2;

    private final ObjectCodec<T> codec;
    private final Flow.Publisher<? extends T> publisher;
    private final BlockingQueue<Signal<T>> signals = new LinkedBlockingQueue<>();
    private final CompletableFuture<Flow.Subscription> subscription = new CompletableFuture<>();

    private final Signal<T> cutOff = new Signal<>(null, null);
    private long position;
    private boolean wasCutOff;

    /** A value, an error, or with neither the end. */
    private record Signal<T>(@Nullable T value, @Nullable Throwable error) {}

    public FlowSource(ObjectCodec<T> codec, Flow.Publisher<? extends T> publisher) {
        this.codec = codec;
        this.publisher = Objects.requireNonNull(publisher, "values");
    }

    @Override
    public Schema schema() {
        return codec.schema();
    }

    @Override
    public boolean isLive() {
        return true;
    }

    /** Subscribing this early means that a publisher that doesn't wait for subscribers loses nothing once the job has started. */
    @Override
    public void open() {
        publisher.subscribe(new Receiver());
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public boolean next(RowWriter row) throws IOException {

        Signal<T> signal = take();
        if (signal.error != null) {
            throw new IOException("the publisher failed: " + signal.error, signal.error);
        }
        if (signal.value == null) {
            wasCutOff = signal == cutOff;
            return false;
        }
        codec.writeAt(++position, signal.value, row);
        return true;
    }

    @Override
    public long position() {
        return position;
    }

    @Override
    public String describe(long number) {
        return "value " + number;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Cancelling must not throw.
    public void close() {
        subscription.thenAccept(Flow.Subscription::cancel);
    }

    /** Makes {@link #next} return false after the values that have arrived so far. Any thread may call it. */
    public void cutOff() {
        close();
        subscription.complete(new NoSubscription());
        signals.add(cutOff);
    }

    /** Whether {@link #next} stopped at a {@link #cutOff}, and not at the publisher's end. */
    public boolean wasCutOff() {
        return wasCutOff;
    }

    /** The values that have arrived and were never read. */
    public long unread() {
        return signals.stream().filter(signal -> signal.value != null).count();
    }

    /** Demand comes from the reading thread alone, since a publisher may produce its values inside the request. */
    private Signal<T> take() throws IOException {
        try {
            if (position % REFILL == 0) {
                subscription.get().request(position == 0 ? BUFFER : REFILL);
            }
            return signals.take();
        } catch (ExecutionException e) {
            return new Signal<>(null, e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the job ended while it waited for the publisher");
        }
    }

    private final class Receiver implements Flow.Subscriber<T> {
        @Override
        public void onSubscribe(Flow.Subscription given) {
            if (!subscription.complete(given)) {
                given.cancel();
            }
        }

        @Override
        public void onNext(T value) {
            if (signals.size() < BUFFER) {
                signals.add(new Signal<>(Objects.requireNonNull(value), null));
            } else if (signals.size() == BUFFER) {
                onError(new IllegalStateException("it sent more values than were requested"));
            }
        }

        @Override
        public void onError(Throwable error) {
            subscription.completeExceptionally(error);
            signals.add(new Signal<>(null, Objects.requireNonNull(error)));
        }

        @Override
        public void onComplete() {
            signals.add(new Signal<>(null, null));
        }
    }

    /** Releases a reader that still waits for its subscription. */
    private record NoSubscription() implements Flow.Subscription {
        @Override
        public void request(long values) {}

        @Override
        public void cancel() {}
    }
}
