package io.millrace.query.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.row.internal.Int128;
import java.math.BigDecimal;
import java.math.BigInteger;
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
