package io.millrace.connectors.kafka.internal;

import io.millrace.connectors.kafka.internal.client.ClusterClient;
import io.millrace.connectors.kafka.internal.client.KafkaErrors;
import io.millrace.connectors.kafka.internal.client.TopicAddress;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A thread that keeps asking where a topic ends. A consumer gives nothing alike when the topic is quiet and when its broker is unavailable, and
 * this tells the two apart. It also finds new partitions.
 */
final class EndOffsetWatcher {
    private static final long PERIOD_MS = 250;

    private final BlockingQueue<Answer> newest = new ArrayBlockingQueue<>(1);
    private final CountDownLatch stopped = new CountDownLatch(1);

    /** Whether the broker's last answer was a failure. Only the reading thread uses it. */
    private boolean isAway;

    private volatile Map<Integer, Long> ends = Map.of();

    private record Answer(
            ClusterClient.@Nullable Extent extent, @Nullable IOException failure) {}

    void start(ClusterClient cluster, TopicAddress topic) {
        Thread thread = new Thread(() -> watch(cluster, topic), "millrace-kafka-watcher-" + topic.name());
        thread.setDaemon(true);
        thread.start();
    }

    /** The answer that has come since the last call, if any. After a failure it waits for the next. */
    ClusterClient.@Nullable Extent take() throws IOException {
        try {
            Answer answer = isAway ? newest.take() : newest.poll();
            if (answer == null) {
                return null;
            }
            isAway = answer.failure != null;
            if (answer.failure != null) {
                throw answer.failure;
            }
            return answer.extent;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the wait for Kafka was interrupted");
        }
    }

    /** Where each partition ended at the last answer. Any thread may ask. */
    Map<Integer, Long> ends() {
        return ends;
    }

    void stop() {
        stopped.countDown();
    }

    private void watch(ClusterClient cluster, TopicAddress topic) {
        try {
            do {
                try {
                    give(new Answer(cluster.extent(), null));
                } catch (IOException e) {
                    give(new Answer(null, e));
                } catch (RuntimeException e) {
                    give(new Answer(null, KafkaErrors.of(topic, e)));
                }
            } while (!stopped.await(PERIOD_MS, TimeUnit.MILLISECONDS));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        give(new Answer(null, new IOException("the source of " + topic + " is closed")));
    }

    private void give(Answer answer) {
        ends = answer.extent == null ? ends : answer.extent.ends();
        newest.clear();
        newest.add(answer);
    }
}
