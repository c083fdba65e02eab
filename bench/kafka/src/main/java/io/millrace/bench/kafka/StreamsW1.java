package io.millrace.bench.kafka;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import io.millrace.bench.workload.W1;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.state.Stores;

/** Kafka Streams' side. Its arguments are those of {@link KafkaContender#command}. */
public final class StreamsW1 {
    private static final Duration WINDOW = Duration.ofNanos(W1.WINDOW_NS);
    private static final JsonFactory JSON = new JsonFactory();

    private record Event(long timeMs, long amount) {}

    private record Total(long count, long sum) {}

    private StreamsW1() {}

    public static void main(String[] args) {
        boolean exactlyOnce = Boolean.parseBoolean(args[3]);
        Serde<Event> events = Serdes.serdeFrom(
                (topic, event) -> {
                    throw new UnsupportedOperationException("events are only read");
                },
                (topic, bytes) -> parse(bytes));
        Serde<Total> totals = Serdes.serdeFrom(
                (topic, total) -> ByteBuffer.allocate(16)
                        .putLong(total.count)
                        .putLong(total.sum)
                        .array(),
                (topic, bytes) -> bytes == null
                        ? null
                        : new Total(
                                ByteBuffer.wrap(bytes).getLong(),
                                ByteBuffer.wrap(bytes).getLong(8)));
        var store = Materialized.<String, Total>as(Stores.inMemoryWindowStore("totals", WINDOW, WINDOW, false))
                .withKeySerde(Serdes.String())
                .withValueSerde(totals);
        Suppressed.StrictBufferConfig buffer = Suppressed.BufferConfig.unbounded();
        StreamsBuilder builder = new StreamsBuilder();
        builder.stream(
                        KafkaBenchmark.INPUT,
                        Consumed.with(Serdes.String(), events)
                                .withTimestampExtractor((record, last) -> ((Event) record.value()).timeMs))
                .filter((key, event) -> event.amount > W1.MIN_AMOUNT)
                .groupByKey()
                .windowedBy(TimeWindows.ofSizeWithNoGrace(WINDOW))
                .aggregate(
                        () -> new Total(0, 0),
                        (key, event, total) -> new Total(total.count + 1, total.sum + event.amount),
                        exactlyOnce ? store : store.withLoggingDisabled())
                .suppress(Suppressed.untilWindowCloses(exactlyOnce ? buffer : buffer.withLoggingDisabled()))
                .toStream()
                .map((window, total) -> KeyValue.pair(
                        window.key(),
                        "{\"key\":" + window.key() + ",\"n\":" + total.count + ",\"total\":" + total.sum + "}"))
                .to(args[1], Produced.with(Serdes.String(), Serdes.String()));
        Properties settings = new Properties();
        settings.putAll(Map.of(
                "bootstrap.servers",
                args[0],
                "application.id",
                args[1],
                "state.dir",
                args[2],
                "processing.guarantee",
                exactlyOnce ? "exactly_once_v2" : "at_least_once",
                "num.stream.threads",
                args[4],
                "commit.interval.ms",
                "1000",
                "statestore.cache.max.bytes",
                String.valueOf(256 << 20),
                "max.poll.records",
                "10000",
                "buffered.records.per.partition",
                "10000",
                "batch.size",
                "65536"));
        KafkaStreams streams = new KafkaStreams(builder.build(), settings);
        streams.setUncaughtExceptionHandler(failure -> {
            failure.printStackTrace();
            return StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        });
        streams.start();
    }

    private static Event parse(byte[] bytes) {
        long timeMs = 0;
        long amount = 0;
        try (JsonParser parser = JSON.createParser(bytes)) {
            parser.nextToken();
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                parser.nextToken();
                if (name.equals("ts")) {
                    timeMs = parser.getLongValue();
                } else if (name.equals("amount")) {
                    amount = parser.getLongValue();
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new Event(timeMs, amount);
    }
}
