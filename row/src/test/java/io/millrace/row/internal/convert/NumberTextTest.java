package io.millrace.row.internal.convert;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.Random;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NumberTextTest {
    private final NumberText number = new NumberText();

    @Test
    void agreesWithTheJdk() {
        Random random = new Random(3);
        for (int i = 0; i < 50_000; i++) {
            BigDecimal value = new BigDecimal(new BigInteger(random.nextInt(90), random), random.nextInt(60) - 20);
            String text = (random.nextBoolean() ? "-" : "")
                    + (random.nextBoolean() ? value.toString() : value.toPlainString());
            assertThat(parse(" " + text + " ")).as(text).isTrue();
            assertThat(Double.valueOf(number.toDouble())).as(text).isEqualTo(Double.valueOf(text));
            boolean exact =
                    BigDecimal.valueOf(number.digits(), -number.exponent()).compareTo(new BigDecimal(text)) == 0;
            assertThat(exact).as(text).isEqualTo(!number.isTruncated());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " ", "-", ".", "1e", "e5", "1.2.3", "1,5", "0x10", "1d", "NaN", "1 2", "+-1", "١"})
    void refusesOtherText(String text) {
        assertThat(parse(text)).isFalse();
    }

    private boolean parse(String text) {
        byte[] bytes = ("9" + text + "9").getBytes(StandardCharsets.UTF_8);
        return number.parse(new UnsafeBuffer(bytes), 1, bytes.length - 2);
    }
}
