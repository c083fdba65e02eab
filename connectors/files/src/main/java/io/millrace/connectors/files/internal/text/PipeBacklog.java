package io.millrace.connectors.files.internal.text;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A pipe's bytes, of which those that come at once are read ahead. That tells a file that is piped in from a live feed. A pipe shows its
 * end only to a read that may block, so another thread reads ahead, and is waited for only briefly. One thread at a time reads it.
 */
public final class PipeBacklog extends InputStream {
    private static final int CHUNK_BYTES = 1 << 16;
    private static final int MAX_BYTES = 4 << 20;
    private static final int FILE_BYTES = 32 << 10;
    private static final long PATIENCE_NS = TimeUnit.MILLISECONDS.toNanos(100);

    private final InputStream pipe;

    /** Its thread lasts until the close, since a {@link java.io.PipedInputStream} breaks when its last reader dies. */
    private final ExecutorService reader = Executors.newSingleThreadExecutor(task -> {
        Thread thread = new Thread(task, "millrace-pipe");
        thread.setDaemon(true);
        return thread;
    });

    private ByteArrayInputStream ahead = new ByteArrayInputStream(new byte[0]);

    /** The read that was given up on, or that failed. Its outcome follows {@link #ahead}. */
    private @Nullable Future<byte[]> pending;

    private boolean ended;

    public PipeBacklog(InputStream pipe) {
        this.pipe = pipe;
    }

    /** Waits for the first bytes, and gives those that follow at once, if they end the pipe or are many. Call it before any read. */
    public Optional<byte[]> readAhead() throws IOException {
        ByteArrayOutputStream taken = new ByteArrayOutputStream();
        long patienceNs = PATIENCE_NS;
        try {
            while (!ended && taken.size() < MAX_BYTES) {
                CountDownLatch started = new CountDownLatch(1);
                Future<byte[]> read = reader.submit(() -> {
                    started.countDown();
                    return readChunk();
                });
                pending = read;
                // A busy machine is slow to start a thread, which says nothing of the pipe.
                started.await();
                long fromNs = System.nanoTime();
                boolean isFirst = taken.size() == 0;
                byte[] chunk = isFirst ? read.get() : read.get(patienceNs, TimeUnit.NANOSECONDS);
                patienceNs -= isFirst ? 0 : System.nanoTime() - fromNs;
                pending = null;
                ended = chunk.length == 0;
                taken.writeBytes(chunk);
                if (patienceNs <= 0) {
                    break;
                }
            }
        } catch (TimeoutException | ExecutionException leftToReading) {
            // The pending read tells its outcome in its turn.
        } catch (InterruptedException e) {
            throw interrupted();
        }
        byte[] bytes = taken.toByteArray();
        ahead = new ByteArrayInputStream(bytes);
        if (ended) {
            return Optional.of(bytes);
        }
        int whole = bytes.length;
        while (whole > 0 && bytes[whole - 1] != '\n') {
            whole--;
        }
        return bytes.length >= FILE_BYTES
                ? Optional.of(whole > 0 ? Arrays.copyOf(bytes, whole) : bytes)
                : Optional.empty();
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] target, int offset, int room) throws IOException {
        if (ahead.available() == 0 && pending != null) {
            byte[] chunk = await(pending);
            pending = null;
            ended = chunk.length == 0;
            ahead = new ByteArrayInputStream(chunk);
        }
        return ahead.available() > 0 || ended ? ahead.read(target, offset, room) : pipe.read(target, offset, room);
    }

    /** An end that is known counts as a byte, since a read of it doesn't wait. */
    @Override
    public int available() {
        return ahead.available() + (ended ? 1 : 0);
    }

    @Override
    public void close() throws IOException {
        reader.shutdownNow();
        pipe.close();
    }

    /** Empty at the end. */
    private byte[] readChunk() throws IOException {
        byte[] chunk = new byte[CHUNK_BYTES];
        return Arrays.copyOf(chunk, Math.max(0, pipe.read(chunk)));
    }

    private static byte[] await(Future<byte[]> read) throws IOException {
        try {
            return read.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof IOException failure ? failure : new IOException(e.getCause());
        } catch (InterruptedException e) {
            throw interrupted();
        }
    }

    private static InterruptedIOException interrupted() {
        Thread.currentThread().interrupt();
        return new InterruptedIOException("the wait for input was interrupted");
    }
}
