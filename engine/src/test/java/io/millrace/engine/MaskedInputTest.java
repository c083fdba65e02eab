package io.millrace.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.row.MaskKey;
import io.millrace.row.Schema;
import java.util.ArrayList;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class MaskedInputTest {
    private static final MaskKey KEY = MaskKey.of("0123456789abcdef0123456789abcdef");
    private static final String CARD = "4111111111111111";
    private static final Schema PAYMENTS = Schema.builder()
            .masked("card")
            .firstDigits("bin", "card", 6)
            .lastDigits("last4", "card", 4)
            .int64("amount")
            .build();

    @Test
    void stepsGetTheTokenAndTheKeptDigits() {
        Pipeline pipeline = Pipeline.named("p").maskKey(KEY);
        pipeline.input("in", PAYMENTS).to(row -> {});
        try (TestJob job = TestJob.start(pipeline)) {
            job.send("in", CARD, null, null, 5L)
                    .send("in", null, "411111", null, 6L)
                    .send("in", "123456789012", null, null, 7L);
            assertThat(job.drain("sink").stream()
                            .map(row -> new ArrayList<>(row.toMap().values())))
                    .containsExactly(
                            new ArrayList<>(Arrays.asList(KEY.token(CARD), "411111", "1111", 5L)),
                            new ArrayList<>(Arrays.asList(null, null, null, 6L)),
                            new ArrayList<>(Arrays.asList(KEY.token("123456789012"), null, null, 7L)));
        }
    }
}
