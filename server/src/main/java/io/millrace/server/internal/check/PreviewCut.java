package io.millrace.server.internal.check;

import io.millrace.engine.Source;
import io.millrace.pipelines.internal.endpoint.SourceHead;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * Where a preview stops reading, and which of its results are final. An input's end fires every open window and join, which is right only where
 * the source has ended too. So a stream that has more rows, or may get more, waits at its last, and the preview is over before it ends. Any thread may use it.
 */
final class PreviewCut {
    /** No fewer than a job reads ahead to learn a file's disorder, which it does before it processes the first. */
    static final int STREAM_ROWS = 10_000;

    static final int TABLE_ROWS = 100_000;

    private final Map<String, SourceHead> streams = new ConcurrentHashMap<>();
    private final Set<String> cutTables = ConcurrentHashMap.newKeySet();
    private final CountDownLatch settled = new CountDownLatch(1);
    private final CountDownLatch over = new CountDownLatch(1);
    private volatile boolean isOver;

    Source stream(String id, Source source, boolean isEndless) {
        SourceHead head = SourceHead.of(source, STREAM_ROWS, isEndless, this::atLastRow);
        streams.put(id, head);
        return head;
    }

    Source table(String id, Source source) {
        return SourceHead.of(source, TABLE_ROWS, false, head -> {
            if (head.isCut()) {
                cutTables.add(id);
            }
        });
    }

    void onJobEnd() {
        settled.countDown();
    }

    /** Waits until no more final results can come, or returns false after the time. Nothing that comes later is final. */
    boolean await(Duration limit) throws InterruptedException {
        try {
            return settled.await(limit.toNanos(), TimeUnit.NANOSECONDS);
        } finally {
            isOver = true;
        }
    }

    /** Lets the streams that wait end. */
    void release() {
        over.countDown();
    }

    /** Whether a result that comes now is final, if it comes of these sources. */
    boolean isFinal(Set<String> sources) {
        return !isOver && (cutTables.isEmpty() || Collections.disjoint(cutTables, sources));
    }

    List<String> cutStreams() {
        return streams.keySet().stream()
                .filter(id -> Objects.requireNonNull(streams.get(id)).isCut())
                .sorted()
                .toList();
    }

    /** The endless streams that have given all that they have for now. */
    List<String> drainedStreams() {
        return streams.keySet().stream()
                .filter(id -> Objects.requireNonNull(streams.get(id)).isDrained())
                .sorted()
                .toList();
    }

    List<String> cutTables() {
        return cutTables.stream().sorted().toList();
    }

    /** Files are merged on one thread, so one that waits holds them all. */
    private void atLastRow(SourceHead head) throws InterruptedException {
        boolean filesWait = streams.values().stream().anyMatch(other -> other.isCut() && !other.isLive());
        if (streams.values().stream().anyMatch(PreviewCut::waits)
                && streams.values().stream()
                        .allMatch(other -> waits(other) || other.hasEnded() || (filesWait && !other.isLive()))) {
            settled.countDown();
        }
        if (waits(head)) {
            over.await();
        }
    }

    private static boolean waits(SourceHead head) {
        return head.isCut() || head.isDrained();
    }
}
