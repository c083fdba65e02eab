package io.millrace.bench.kafka;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.bench.workload.Amounts;
import io.millrace.bench.workload.Checksum;
import io.millrace.bench.workload.W1;
import io.millrace.testservers.Broker;
import io.millrace.testservers.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** Fills a topic with W1, times each contender on it in turn, and writes the report. Its argument is the number of rounds. */
public final class KafkaBenchmark {
    static final String INPUT = "events";

    private static final int PARTITIONS = 2;
    private static final int LAPS = 16;
    private static final int WARM_LAPS = 4;
    private static final Duration PATIENCE = Duration.ofMinutes(10);

    private final W1 workload = new W1(W1.KEYS);
    private final Checksum checksum = Checksum.of(workload);
    private final Broker broker;
    private final Topics topics;
    private final long resultsPerLap = IntStream.range(0, workload.eventsPerLap())
            .filter(i -> workload.amounts[i] > W1.MIN_AMOUNT)
            .mapToLong(i -> workload.keys[i])
            .distinct()
            .count();
    private int runs;

    private KafkaBenchmark(Broker broker, Topics topics) {
        this.broker = broker;
        this.topics = topics;
    }

    public static void main(String[] args) throws Exception {
        Map<KafkaContender, List<Double>> rates = new LinkedHashMap<>();
        for (boolean exactlyOnce : List.of(true, false)) {
            IntStream.rangeClosed(0, 2)
                    .forEach(threads -> rates.put(new KafkaContender(exactlyOnce, threads), new ArrayList<>()));
        }
        try (Broker broker = Broker.startForSpeed();
                Topics topics = broker.topics()) {
            KafkaBenchmark bench = new KafkaBenchmark(broker, topics);
            bench.fill();
            List<Map.Entry<KafkaContender, List<Double>>> order = new ArrayList<>(rates.entrySet());
            for (int round = 0; round < Integer.parseInt(args[0]); round++) {
                for (Map.Entry<KafkaContender, List<Double>> entry : order) {
                    double rate = bench.eventsPerSecond(entry.getKey());
                    entry.getValue().add(rate);
                    System.err.println(entry.getKey().name()
                            + (entry.getKey().exactlyOnce() ? ", exactly once: " : ", at least once: ")
                            + Math.round(rate) + " events a second");
                }
                Collections.rotate(order, 1);
            }
        }
        String report = KafkaReport.of(rates, args[0]);
        Files.writeString(Path.of("perf-reports", "kafka.md"), report);
        System.out.print(report);
    }

    /** Two events of a later window in each partition close the last. */
    @SuppressWarnings("FutureReturnValueIgnored") // A lost event fails the checksum.
    private void fill() throws Exception {
        topics.create(INPUT, PARTITIONS);
        try (KafkaProducer<byte[], byte[]> producer = topics.producer(Map.of("batch.size", "65536"))) {
            for (int lap = 0; lap < LAPS; lap++) {
                for (int i = 0; i < workload.eventsPerLap(); i++) {
                    producer.send(
                            event(lap * workload.lapNs + workload.offsetsNs[i], workload.keys[i], workload.amounts[i]));
                }
            }
            for (int key = 0; key < 2 * PARTITIONS; key++) {
                producer.send(event(LAPS * workload.lapNs, key, W1.MIN_AMOUNT + 1));
            }
        }
    }

    private static ProducerRecord<byte[], byte[]> event(long timeNs, long key, long amount) {
        return new ProducerRecord<>(
                INPUT,
                (int) (key % PARTITIONS),
                Topics.bytes(Long.toString(key)),
                Topics.bytes(
                        "{\"ts\":" + timeNs / Amounts.NS_PER_MS + ",\"key\":" + key + ",\"amount\":" + amount + "}"));
    }

    private double eventsPerSecond(KafkaContender contender) throws Exception {
        String output = "totals-" + ++runs;
        topics.create(output, 1);
        Process process = new ProcessBuilder(
                        contender.command(broker.address(), output, Files.createTempDirectory("contender")))
                .inheritIO()
                .start();
        try (KafkaConsumer<byte[], byte[]> consumer = topics.consumer(500)) {
            consumer.assign(List.of(new TopicPartition(output, 0)));
            return watch(contender, process, consumer);
        } finally {
            process.destroyForcibly().waitFor();
        }
    }

    /** Results come in commits, and partitions at their own pace, so the work that is timed is counted by the results that came. */
    private double watch(KafkaContender contender, Process process, KafkaConsumer<byte[], byte[]> consumer)
            throws IOException {
        List<byte[]> results = new ArrayList<>();
        long giveUpNs = System.nanoTime() + PATIENCE.toNanos();
        long warmNs = 0;
        long warmResults = 0;
        long lastNs = 0;
        while (results.size() < LAPS * resultsPerLap) {
            if (!process.isAlive() || System.nanoTime() - giveUpNs > 0) {
                throw new IllegalStateException(contender.name() + " stopped after " + results.size() + " results");
            }
            int before = results.size();
            for (ConsumerRecord<byte[], byte[]> result : consumer.poll(Duration.ofMillis(20))) {
                results.add(result.value());
            }
            if (results.size() > before) {
                lastNs = System.nanoTime();
            } else if (warmResults == 0 && results.size() >= WARM_LAPS * resultsPerLap) {
                warmNs = lastNs;
                warmResults = results.size();
            }
        }
        long sum = 0;
        ObjectMapper json = new ObjectMapper();
        for (byte[] result : results) {
            JsonNode total = json.readTree(result);
            sum += Amounts.windowDigest(
                    total.path("key").asLong(),
                    total.path("n").asLong(),
                    total.path("total").asLong());
        }
        checksum.check(contender.name(), LAPS, sum);
        if (warmResults == 0) {
            throw new IllegalStateException(
                    "the results of " + contender.name() + " came all at once, so nothing was timed");
        }
        return (results.size() - warmResults) * 1e9 / resultsPerLap * workload.eventsPerLap() / (lastNs - warmNs);
    }
}
