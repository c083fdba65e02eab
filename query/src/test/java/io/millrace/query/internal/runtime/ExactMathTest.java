package io.millrace.query.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.row.internal.Int128;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ExactMathTest {
    private static final long SEED = 7;
    private static final BigInteger LIMIT = BigInteger.TEN.pow(38);

    private final ExactMath exact = new ExactMath(List.of("x"));
    private final Random random = new Random(SEED);

    @Test
    void convertsToTheNearestDoubleAtEveryScale() {
        for (int i = 0; i < 10_000; i++) {
            BigInteger digits = digits();
            int scale = random.nextInt(39);
            assertThat(exact.toDouble(high(digits), digits.longValue(), scale))
                    .as("seed %s: %se-%s", SEED, digits, scale)
                    .isEqualTo(Double.parseDouble(digits + "e-" + scale));
        }
    }

    @Test
    void roundsHalfwayCasesToEven() {
        assertThat(exact.toDouble(0, 90071992547409930L, 1)).isEqualTo(0x1p53);
        assertThat(exact.toDouble(0, 90071992547409931L, 1)).isEqualTo(0x1p53 + 2);
        assertThat(exact.toDouble(0, 90071992547409950L, 1)).isEqualTo(0x1p53 + 4);
    }

    @Test
    void addsAndSubtractsAroundTheEdgesOf64Bits() {
        List<BigInteger> edges = new ArrayList<>();
        for (int bits : new int[] {0, 31, 32, 62, 63, 64, 65}) {
            for (int step = -2; step <= 2; step++) {
                BigInteger edge = BigInteger.ONE.shiftLeft(bits).add(BigInteger.valueOf(step));
                edges.addAll(List.of(edge, edge.negate()));
            }
        }
        random.longs(30).mapToObj(BigInteger::valueOf).forEach(edges::add);
        for (BigInteger a : edges) {
            for (BigInteger b : edges) {
                checkSumAndDifference(new BigDecimal(a, 2), new BigDecimal(b, 2));
                checkSumAndDifference(new BigDecimal(a, 2), new BigDecimal(b, 3));
            }
        }
    }

    private void checkSumAndDifference(BigDecimal a, BigDecimal b) {
        BigInteger x = a.unscaledValue();
        BigInteger y = b.unscaledValue();
        int scale = Math.max(a.scale(), b.scale());
        long sum = exact.add(0, high(x), x.longValue(), a.scale(), high(y), y.longValue(), b.scale());
        assertThat(Int128.toBigDecimal(exact.high(), sum, scale))
                .as("%s + %s", a, b)
                .isEqualTo(a.add(b));
        long difference = exact.subtract(0, high(x), x.longValue(), a.scale(), high(y), y.longValue(), b.scale());
        assertThat(Int128.toBigDecimal(exact.high(), difference, scale))
                .as("%s - %s", a, b)
                .isEqualTo(a.subtract(b));
    }

    @Test
    void takesRemaindersOfAnySize() {
        for (int i = 0; i < 10_000; i++) {
            BigInteger a = digits();
            BigInteger b = digits();
            if (b.signum() != 0) {
                long low = exact.remainder(0, high(a), a.longValue(), 0, high(b), b.longValue(), 0);
                assertThat(Int128.toBigDecimal(exact.high(), low, 0))
                        .as("seed %s: %s mod %s", SEED, a, b)
                        .isEqualTo(new BigDecimal(a.remainder(b)));
            }
        }
    }

    @Test
    void tellsALargeDoubleFromItsWholeNeighbours() {
        for (int i = 0; i < 2000; i++) {
            double number = digits().doubleValue();
            int step = random.nextInt(3) - 1;
            BigInteger near = new BigDecimal(number).toBigIntegerExact().add(BigInteger.valueOf(step));
            assertThat(Integer.signum(exact.compareDouble(number, high(near), near.longValue(), 0)))
                    .as("seed %s: %s against %s", SEED, number, near)
                    .isEqualTo(-step);
        }
    }

    private BigInteger digits() {
        BigInteger size = new BigInteger(random.nextInt(128), random).mod(LIMIT);
        return random.nextBoolean() ? size : size.negate();
    }

    private static long high(BigInteger value) {
        return value.shiftRight(Long.SIZE).longValue();
    }
}
