package io.millrace.engine;

import io.millrace.row.Row;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;

/** A sink that holds its thread, deaf to interrupts, until a test opens it. */
final class Gate implements Sink {
    private final CountDownLatch entered = new CountDownLatch(1);
    private final CountDownLatch closed = new CountDownLatch(1);
    private final CompletableFuture<Boolean> opened = new CompletableFuture<>();
    private final boolean mayBlock;

    Gate(boolean mayBlock) {
        this.mayBlock = mayBlock;
    }

    @Override
    public void accept(Row row) {
        entered.countDown();
        opened.join();
    }

    @Override
    public void close() {
        closed.countDown();
    }

    @Override
    public boolean mayBlock() {
        return mayBlock;
    }

    void awaitEntered() throws InterruptedException {
        entered.await();
    }

    void awaitClosed() throws InterruptedException {
        closed.await();
    }

    void openWide() {
        opened.complete(true);
    }
}
