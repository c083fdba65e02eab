package io.millrace.bench.measure;

import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.engine.RowStream;
import io.millrace.row.DoubleField;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Measures two partitions against one, on a step whose work outweighs the ring hops: for each trade, it updates its symbol's volatility and prices an option
 * on a binomial tree. Two staged jobs with default settings take turns at the same trades, and each turn is held to a plain loop.
 */
public final class PartitionGain {
    private static final int SYMBOLS = 3000;
    private static final int ROWS_PER_TURN = 50_000;
    private static final int WARM_UP_TURNS = 4;
    private static final int TIMED_TURNS = 7;
    private static final int TREE_STEPS = 64;
    private static final double STRIKE = 100;

    private static final Schema TRADE =
            Schema.builder().string("symbol").float64("price").build();
    private static final StringField SYMBOL = TRADE.stringField("symbol");
    private static final DoubleField PRICE = TRADE.doubleField("price");
    private static final Schema MODEL =
            Schema.builder().float64("volatility").float64("premium").build();
    private static final DoubleField VOLATILITY = MODEL.doubleField("volatility");
    private static final DoubleField PREMIUM = MODEL.doubleField("premium");

    private static final ThreadLocal<double[]> TREE = ThreadLocal.withInitial(() -> new double[TREE_STEPS + 1]);

    private final SplittableRandom random = new SplittableRandom(3);
    private final String[] names =
            IntStream.range(0, SYMBOLS).mapToObj(symbol -> "SYM" + symbol).toArray(String[]::new);
    private final int[] symbols = random.ints(ROWS_PER_TURN, 0, SYMBOLS).toArray();
    private final double[] prices = random.doubles(ROWS_PER_TURN, 90, 110).toArray();
    private final double[] volatilities = new double[SYMBOLS];

    private PartitionGain() {}

    public static void main(String[] args) throws InterruptedException {
        new PartitionGain().compare();
    }

    private void compare() throws InterruptedException {
        List<Double> loopNs = new ArrayList<>();
        List<Double> oneNs = new ArrayList<>();
        List<Double> twoNs = new ArrayList<>();
        List<Double> gains = new ArrayList<>();
        try (Pricing one = new Pricing(1);
                Pricing two = new Pricing(2)) {
            for (int turn = 0; turn < WARM_UP_TURNS + TIMED_TURNS; turn++) {
                long startNs = System.nanoTime();
                long expected = plainTurn();
                double ofLoop = (double) (System.nanoTime() - startNs) / ROWS_PER_TURN;
                double ofOne = one.nsPerRow(expected);
                double ofTwo = two.nsPerRow(expected);
                if (turn >= WARM_UP_TURNS) {
                    loopNs.add(ofLoop);
                    oneNs.add(ofOne);
                    twoNs.add(ofTwo);
                    gains.add(ofOne / ofTwo);
                }
            }
        }
        Measurement.report("the work alone, ns a row", Percentiles.median(loopNs));
        Measurement.report("one partition, ns a row", Percentiles.median(oneNs));
        Measurement.report("two partitions, ns a row", Percentiles.median(twoNs));
        Measurement.report("throughput of two over one's", Percentiles.median(gains));
    }

    private long plainTurn() {
        long checksum = 0;
        for (int i = 0; i < ROWS_PER_TURN; i++) {
            volatilities[symbols[i]] = nextVolatility(volatilities[symbols[i]], prices[i]);
            checksum = fold(checksum, premium(prices[i], volatilities[symbols[i]]));
        }
        return checksum;
    }

    /** It depends on the order of the results. */
    private static long fold(long checksum, double premium) {
        return checksum * 31 + Double.doubleToLongBits(premium);
    }

    private static double nextVolatility(double volatility, double price) {
        return 0.9 * volatility + 0.1 * (0.1 + Math.abs(price / STRIKE - 1));
    }

    /** Of an American put, with no interest. */
    private static double premium(double price, double volatility) {
        double up = 1 + volatility / Math.sqrt(TREE_STEPS);
        double chanceOfUp = 1 / (1 + up);
        double[] values = TREE.get();
        Arrays.fill(values, 0);
        double lowest = price;
        for (int step = 0; step < TREE_STEPS; step++) {
            lowest /= up;
        }
        for (int step = TREE_STEPS; step >= 0; step--) {
            double spot = lowest;
            for (int node = 0; node <= step; node++) {
                double held = step == TREE_STEPS ? 0 : chanceOfUp * values[node + 1] + (1 - chanceOfUp) * values[node];
                values[node] = Math.max(held, STRIKE - spot);
                spot *= up * up;
            }
            lowest *= up;
        }
        return values[0];
    }

    private static void reprice(@Nullable Row previous, Row trade, RowWriter next) {
        double volatility = nextVolatility(previous == null ? 0 : previous.get(VOLATILITY), trade.get(PRICE));
        next.set(VOLATILITY, volatility).set(PREMIUM, premium(trade.get(PRICE), volatility));
    }

    private final class Pricing implements AutoCloseable {
        private final Semaphore turnEnded = new Semaphore(0);
        private final int partitions;
        private final Job job;
        private final Publisher publisher;
        private long checksum;
        private long results;

        Pricing(int partitions) {
            this.partitions = partitions;
            Pipeline pipeline = Pipeline.named("pricing");
            RowStream priced = pipeline.input("trades", TRADE)
                    .keyBy("symbol")
                    .partitions(partitions)
                    .reduce(MODEL, PartitionGain::reprice);
            DoubleField premium = priced.schema().doubleField("premium");
            priced.to(row -> {
                checksum = fold(checksum, row.get(premium));
                if (++results % ROWS_PER_TURN == 0) {
                    turnEnded.release();
                }
            });
            job = pipeline.start(JobOptions.staged());
            publisher = job.publisher("trades");
        }

        double nsPerRow(long expected) throws InterruptedException {
            checksum = 0;
            long startNs = System.nanoTime();
            for (int i = 0; i < ROWS_PER_TURN; i++) {
                publisher.row().set(SYMBOL, names[symbols[i]]).set(PRICE, prices[i]);
                publisher.publish();
            }
            if (!turnEnded.tryAcquire(1, TimeUnit.MINUTES) || checksum != expected) {
                throw new IllegalStateException(partitions + " partitions have the checksum " + checksum + " after "
                        + results + " results, and the right one is " + expected);
            }
            return (double) (System.nanoTime() - startNs) / ROWS_PER_TURN;
        }

        @Override
        public void close() {
            job.close();
        }
    }
}
