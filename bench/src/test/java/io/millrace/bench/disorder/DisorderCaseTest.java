package io.millrace.bench.disorder;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DisorderCaseTest {
    /** The second burst meets whatever the first has left behind. */
    @ParameterizedTest
    @EnumSource
    void aJobAgreesWithItsReferenceBurstAfterBurst(DisorderCase of) {
        Burst first = of.burst(1000, 1);
        Burst second = of.burst(300, 2);
        try (BurstJob job = new BurstJob(of)) {
            assertThat(job.play(first)).isEqualTo(of.expected(first));
            assertThat(job.play(second)).isEqualTo(of.expected(second)).isNotEqualTo(of.expected(first));
        }
    }
}
