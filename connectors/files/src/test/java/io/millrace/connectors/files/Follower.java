package io.millrace.connectors.files;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.Source;
import io.millrace.row.BadRowException;
import io.millrace.row.RowWriter;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;

/** Follows a file on a thread of its own. What it reads is a row, or a message after "bad: " or "failed: ". */
final class Follower implements AutoCloseable {
    final List<String> warnings = new CopyOnWriteArrayList<>();
    final CompletableFuture<Source> source = new CompletableFuture<>();
    final Thread thread;
    private final BlockingQueue<String> read = new LinkedBlockingQueue<>();

    Follower(Path file) {
        thread = new Thread(() -> follow(file));
        thread.start();
    }

    List<String> take(int count) throws InterruptedException {
        List<String> taken = new ArrayList<>();
        while (taken.size() < count) {
            taken.add(read.take());
        }
        return taken;
    }

    /** Waits until the thread has looked at the file as it is now, and checks that it found nothing to give. */
    void assertWaits() {
        // The first pause may have begun before the caller's write.
        long wanted = pauses() + 3;
        while (thread.isAlive() && pauses() < wanted) {
            Thread.yield();
        }
        assertThat(read).isEmpty();
        assertThat(thread.isAlive()).isTrue();
    }

    @Override
    public void close() {
        thread.interrupt();
        while (thread.isAlive()) {
            Thread.yield();
        }
    }

    private long pauses() {
        ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(thread.getId());
        return info == null ? 0 : info.getWaitedCount();
    }

    private void follow(Path file) {
        try (Source opened =
                FileSources.open(file, ReadOptions.defaults().follow().onWarning(warnings::add))) {
            source.complete(opened);
            RowWriter row = opened.schema().newRow();
            while (true) {
                try {
                    read.add(opened.next(row.clear()) ? Reading.spell(row) : "ended");
                } catch (BadRowException e) {
                    read.add("bad: " + e.getMessage());
                }
            }
        } catch (IOException | RuntimeException e) {
            read.add("failed: " + e.getMessage() + (Thread.interrupted() ? " (flag set)" : ""));
        }
    }
}
