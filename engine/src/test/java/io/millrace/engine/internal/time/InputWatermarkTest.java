package io.millrace.engine.internal.time;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.state.internal.Fields;
import java.math.BigInteger;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The short cut for a usual row, against the general rule in arithmetic that can't overflow. */
class InputWatermarkTest {
    private static final long NONE = Long.MIN_VALUE;
    private static final long[] LENGTHS_NS = {0, 1, 3, 10, 36_500L * 86_400 * 1_000_000_000};
    private static final long[] ORIGINS_NS = {0, -40, Long.MIN_VALUE + 10, Long.MAX_VALUE - 40, 1L << 60};

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4})
    void followsTheGeneralRule(int origin) {
        int usualRows = 0;
        for (int seed = 0; seed < 500; seed++) {
            Random random = new Random(seed);
            Rule rule = new Rule(LENGTHS_NS[seed % 5], LENGTHS_NS[seed / 5 % 5]);
            InputWatermark watermark = new InputWatermark(rule.disorderNs, rule.skewNs);
            long nowNs = ORIGINS_NS[origin];
            for (int step = 0; step < 80; step++) {
                nowNs = plus(nowNs, random.nextInt(3));
                long timeNs =
                        plus(random.nextInt(25) == 0 ? ORIGINS_NS[random.nextInt(5)] : nowNs, random.nextInt(25) - 12);
                long beforeNs = rule.watermarkNs;
                int action = random.nextInt(30);
                if (action == 0) {
                    rule.onHeartbeat(nowNs);
                    assertThat(watermark.advanceTo(nowNs)).isEqualTo(rule.watermarkNs > beforeNs);
                } else if (action == 1) {
                    InputWatermark restored = new InputWatermark(rule.disorderNs, rule.skewNs);
                    Fields.load(restored, Fields.save(watermark));
                    watermark = restored;
                } else {
                    usualRows += watermark.matters(timeNs) && watermark.isUsual(timeNs) ? 1 : 0;
                    rule.onRow(timeNs);
                    assertThat(watermark.onRow(timeNs))
                            .as("seed %d, step %d", seed, step)
                            .isEqualTo(rule.watermarkNs > beforeNs);
                }
                assertThat(watermark.watermarkNs())
                        .as("seed %d, step %d", seed, step)
                        .isEqualTo(rule.watermarkNs);
            }
        }
        // There is no short cut before 1970.
        if (ORIGINS_NS[origin] > -100) {
            assertThat(usualRows).as("the rows that took the short cut").isPositive();
        }
    }

    private static long plus(long timeNs, long lengthNs) {
        return BigInteger.valueOf(timeNs)
                .add(BigInteger.valueOf(lengthNs))
                .max(BigInteger.valueOf(Long.MIN_VALUE))
                .min(BigInteger.valueOf(Long.MAX_VALUE))
                .longValueExact();
    }

    /** A first time, or one more than the skew ahead, counts once the next row is no more than the skew behind it. */
    private static final class Rule {
        final long disorderNs;
        final long skewNs;
        long watermarkNs = NONE;
        private long trustedNs = NONE;
        private long suspectNs = NONE;

        Rule(long disorderNs, long skewNs) {
            this.disorderNs = disorderNs;
            this.skewNs = skewNs;
        }

        void onRow(long timeNs) {
            if (timeNs >= plus(suspectNs, -skewNs)) {
                trustedNs = Math.max(trustedNs, suspectNs);
            }
            boolean isSuspect = trustedNs == NONE || timeNs > plus(trustedNs, skewNs);
            suspectNs = isSuspect ? timeNs : NONE;
            trustedNs = isSuspect ? trustedNs : Math.max(trustedNs, timeNs);
            watermarkNs = Math.max(watermarkNs, plus(trustedNs, -disorderNs));
        }

        void onHeartbeat(long timeNs) {
            trustedNs = Math.max(trustedNs, timeNs);
            watermarkNs = Math.max(watermarkNs, timeNs);
        }
    }
}
