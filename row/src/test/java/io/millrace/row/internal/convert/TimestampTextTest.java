package io.millrace.row.internal.convert;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Random;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimestampTextTest {
    @Test
    void agreesWithTheJdkAtAnyTimeAndOffset() {
        Random random = new Random(5);
        for (int i = 0; i < 50_000; i++) {
            long timeNs = random.nextLong(-9_000_000_000_000_000_000L, 9_000_000_000_000_000_000L);
            String text = Instant.ofEpochSecond(0, timeNs)
                    .atOffset(ZoneOffset.ofTotalSeconds(random.nextInt(-48, 49) * 900))
                    .toString();
            assertThat(parse(text)).as(text).isEqualTo(timeNs);
        }
    }

    @Test
    void whatItReadBeforeChangesNoAnswer() {
        String[] minutes = {
            "2024-03-10T14:05",
            "2024-03-10T14:06",
            "2023-03-10T14:05",
            "2024-03-10 24:05",
            "  2024/3/10 4:05",
            "20240310T140509Z"
        };
        String[] rests = {"", ":09", ":09.5Z", ":60", "9", ":09.", "+01:00", ":09,123456789 UTC", " PM"};
        Random random = new Random(6);
        TimestampText reused = new TimestampText();
        for (int i = 0; i < 5000; i++) {
            String text = minutes[random.nextInt(minutes.length)] + rests[random.nextInt(rests.length)];
            byte[] bytes = ("x" + text).getBytes(StandardCharsets.UTF_8);
            assertThat(reused.parse(new UnsafeBuffer(bytes), 1, bytes.length - 1))
                    .as(text)
                    .isEqualTo(parse(text));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2024-03-10                    | 2024-03-10T00:00:00Z
            2024/3/9 4:05                 | 2024-03-09T04:05:00Z
            2024-03-10 14:05:09,5 UTC     | 2024-03-10T14:05:09.5Z
            2024-03-10 14:05:09 -0500     | 2024-03-10T19:05:09Z
            2024-03-10 14:05:09+01        | 2024-03-10T13:05:09Z
            20240310-14:05:09.123         | 2024-03-10T14:05:09.123Z
            20240310T140509Z              | 2024-03-10T14:05:09Z
            2000-02-29T00:00:00.1000000000| 2000-02-29T00:00:00.1Z
            """)
    void parsesTheUsualFormats(String text, Instant expected) {
        assertThat(Instant.ofEpochSecond(0, parse(text))).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "20240310",
                "03/04/2024",
                "1900-02-29",
                "2024-13-01",
                "2024-03/10",
                "2024-03-10T",
                "2024-03-10 24:00",
                "2024-03-10 2:05 PM",
                "2024-03-10 14:05 EST",
                "2262-01-01",
                "2024-03-10T00:00:00.0000000001"
            })
    void refusesOtherText(String text) {
        assertThat(parse(text)).isEqualTo(TimestampText.INVALID);
    }

    private static long parse(String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        return new TimestampText().parse(new UnsafeBuffer(bytes), 0, bytes.length);
    }
}
