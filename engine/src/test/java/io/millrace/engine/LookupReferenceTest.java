package io.millrace.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the lookup join to a HashMap. */
class LookupReferenceTest {
    private record Options(boolean keepsUnmatched, boolean deletes, boolean keepsLastValues, boolean byShopToo) {
        List<String> keyOf(Payment payment) {
            return byShopToo ? Arrays.asList(payment.card(), payment.shop()) : Arrays.asList(payment.card());
        }

        KeyedStream keyed(RowStream rows) {
            return byShopToo ? rows.keyBy("card", "shop") : rows.keyBy("card");
        }
    }

    /** 8 and 9 are coprime, so each set of options meets each mode and partition count. */
    static IntStream seeds() {
        return IntStream.range(0, 72);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void eachRowMeetsTheTableAsItStandsThen(int seed) {
        Random random = new Random(seed);
        Options options = new Options((seed & 1) != 0, (seed & 2) != 0, (seed & 4) != 0, seed % 5 == 0);
        List<Payment> payments = Payment.stream(random, 300, options.byShopToo ? 3 : 12);
        Set<Payment> updates =
                payments.stream().filter(payment -> random.nextBoolean()).collect(Collectors.toSet());
        Pipeline pipeline = Pipeline.named("lookup");
        Collected out = new Collected();
        LookupJoin join = options.keyed(Payment.input(pipeline, "in", 0))
                .partitions(Payment.partitions(seed))
                .lookupJoin(options.keyed(Payment.input(pipeline, "table", 0)));
        join = options.keepsUnmatched ? join.keepUnmatched() : join;
        join = options.deletes ? join.deleteWhen(row -> row.getOr(Payment.AMOUNT, 0) < -15) : join;
        join = options.keepsLastValues ? join.keepLastValues() : join;
        join.combine().to(out);

        try (Job job = pipeline.start(Mode.values()[seed % Mode.values().length].options())) {
            Publisher in = job.publisher("in");
            Publisher table = job.publisher("table");
            payments.forEach(payment -> payment.publishTo(updates.contains(payment) ? table : in));
        }

        assertThat(out.lines()).isNotEmpty().isEqualTo(expected(payments, updates, options));
    }

    private static List<String> expected(List<Payment> payments, Set<Payment> updates, Options options) {
        List<String> lines = new ArrayList<>();
        List<Object> nulls = Collections.nCopies(5, null);
        Map<List<String>, List<Object>> table = new HashMap<>();
        for (Payment payment : payments) {
            List<String> key = options.keyOf(payment);
            List<Object> row =
                    Arrays.asList(payment.second(), payment.card(), payment.amount(), payment.score(), payment.shop());
            List<Object> held = key.contains(null) ? null : table.get(key);
            if (!updates.contains(payment)) {
                if (held != null || options.keepsUnmatched) {
                    lines.add(Stream.concat(row.stream(), (held == null ? nulls : held).stream())
                            .map(String::valueOf)
                            .collect(Collectors.joining(" ")));
                }
            } else if (options.deletes && payment.amount() != null && payment.amount() < -15) {
                table.remove(key);
            } else {
                List<Object> under = options.keepsLastValues && held != null ? held : nulls;
                table.put(
                        key,
                        IntStream.range(0, row.size())
                                .mapToObj(field -> (row.get(field) == null ? under : row).get(field))
                                .toList());
            }
        }
        return lines;
    }
}
