package io.millrace.connectors.kafka.internal;

import io.millrace.connectors.kafka.KafkaTimestamp;
import io.millrace.connectors.kafka.internal.client.TimestampLimits;
import io.millrace.connectors.kafka.internal.client.TopicAddress;
import io.millrace.engine.Delivery;
import io.millrace.row.BadRowException;
import java.io.IOException;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Chooses each message's timestamp. A broker counts retention from it, so the results of last year's data would be deleted within minutes; and it
 * refuses one that is far ahead, as the end of a window is that a closing job fires. One thread at a time owns it.
 */
final class MessageTimes {
    private static final long NS_PER_MS = 1_000_000;
    private static final long LIMITS_KEPT_MS = 300_000;

    private final TopicAddress topic;
    private final KafkaTimestamp choice;
    private final Set<String> warnedOf = new HashSet<>();
    private @Nullable TimestampLimits limits;
    private long limitsReadAtMs;

    MessageTimes(TopicAddress topic, KafkaTimestamp choice) {
        this.topic = topic;
        this.choice = choice;
    }

    /** Null for the time of writing. Throws {@link BadRowException} for a time that must be kept, and that no message can have. */
    @Nullable
    Long of(long eventTimeNs) throws IOException {
        if (choice == KafkaTimestamp.NOW || eventTimeNs == Delivery.NO_TIME) {
            return null;
        }
        long timeMs = Math.floorDiv(eventTimeNs, NS_PER_MS);
        if (choice == KafkaTimestamp.EVENT) {
            if (timeMs < 0) {
                throw new BadRowException(topic + " won't take the row: its time " + Instant.ofEpochMilli(timeMs)
                        + " is before 1970, where Kafka's timestamps begin. " + advice());
            }
            return timeMs;
        }
        if (timeMs < 0) {
            warn("1970", timeMs, "is before 1970, where Kafka's timestamps begin", "");
            return null;
        }
        long nowMs = System.currentTimeMillis();
        boolean isPast = timeMs <= nowMs;
        TimestampLimits.Limit limit =
                isPast ? limitsAt(nowMs).past() : limitsAt(nowMs).future();
        // The other half is for the readers to get the message in, and for the way to the broker and its clock.
        if (Math.abs(nowMs - timeMs) <= limit.ms() / 2) {
            return timeMs;
        }
        warn(
                limit.fix(),
                timeMs,
                isPast
                        ? "is so old that the topic might delete it early or refuse it"
                        : "is so far ahead that the topic might refuse it",
                limit.fix());
        return null;
    }

    /** For a message whose timestamp is refused. The topic's settings may have changed, and are read anew. */
    String advice() {
        limits = null;
        return choice == KafkaTimestamp.EVENT
                ? "Without timestamp=event (KafkaTimestamp.EVENT), such a row gets the time of writing"
                : "Compare this machine's clock with the broker's, and see the topic's message.timestamp.before.max.ms and message.timestamp.after.max.ms";
    }

    private TimestampLimits limitsAt(long nowMs) throws IOException {
        if (limits == null || Math.abs(nowMs - limitsReadAtMs) > LIMITS_KEPT_MS) {
            limits = TimestampLimits.of(topic);
            limitsReadAtMs = nowMs;
        }
        return limits;
    }

    private void warn(String cause, long timeMs, String problem, String fix) {
        if (warnedOf.add(cause)) {
            TopicAddress.LOG.log(
                    System.Logger.Level.WARNING,
                    topic + ": a row's time, " + Instant.ofEpochMilli(timeMs) + ", " + problem
                            + ", so such messages get the time of writing. "
                            + (fix.isEmpty() ? "" : "To keep their own, " + fix + ". ")
                            + "With timestamp=now in the address (KafkaTimestamp.NOW), all get the time of writing");
        }
    }
}
