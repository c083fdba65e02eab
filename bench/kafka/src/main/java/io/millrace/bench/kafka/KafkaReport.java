package io.millrace.bench.kafka;

import io.millrace.bench.measure.Percentiles;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The page of each contender's rates, round by round. */
final class KafkaReport {
    private KafkaReport() {}

    static String of(Map<KafkaContender, List<Double>> rates, String rounds) {
        StringBuilder page = new StringBuilder(
                "# Kafka to Kafka\n\n`bench/run kafka " + rounds + "` wrote this page on "
                        + LocalDate.now(ZoneOffset.UTC) + ", with "
                        + Runtime.getRuntime().availableProcessors() + " cores and JDK "
                        + System.getProperty("java.version")
                        + ". [The method](../docs/benchmarks.md#kafka-to-kafka) says how W1 is run.\n\n"
                        + "| Guarantee | Engine | Million events a second, median | Each round |\n| --- | --- | --- | --- |\n");
        rates.forEach((contender, each) -> page.append("| " + guarantee(contender.exactlyOnce()) + " | "
                + contender.name() + " | " + figure(Percentiles.median(each) / 1e6) + " | "
                + each.stream().map(rate -> figure(rate / 1e6)).collect(Collectors.joining(", ")) + " |\n"));
        page.append(
                "\n| Guarantee | Target | Millrace over the faster Kafka Streams, median of rounds |\n| --- | --- | --- |\n");
        for (boolean exactlyOnce : List.of(true, false)) {
            double ratio = Percentiles.median(IntStream.range(0, Integer.parseInt(rounds))
                    .mapToObj(round -> best(rates, exactlyOnce, true, round) / best(rates, exactlyOnce, false, round))
                    .toList());
            page.append("| " + guarantee(exactlyOnce) + " | at least 1 | " + figure(ratio)
                    + (ratio < 1 ? " **missed**" : "") + " |\n");
        }
        return page.toString();
    }

    private static double best(
            Map<KafkaContender, List<Double>> rates, boolean exactlyOnce, boolean millrace, int round) {
        return rates.entrySet().stream()
                .filter(entry -> entry.getKey().exactlyOnce() == exactlyOnce
                        && entry.getKey().isMillrace() == millrace)
                .mapToDouble(entry -> entry.getValue().get(round))
                .max()
                .orElseThrow();
    }

    private static String guarantee(boolean exactlyOnce) {
        return exactlyOnce ? "Exactly once" : "At least once";
    }

    private static String figure(double value) {
        return String.format(Locale.ROOT, "%.2f", value);
    }
}
