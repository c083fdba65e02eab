package io.millrace.row.internal.convert;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.Map;
import java.util.Random;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ZoneConverterTest {
    @ParameterizedTest
    @ValueSource(
            strings = {"America/New_York", "Europe/London", "Australia/Lord_Howe", "Pacific/Apia", "+05:30", "UTC"})
    void agreesWithTheJdkAroundEveryChangeOfOffset(String name) {
        ZoneId id = ZoneId.of(name);
        ZoneConverter zone = new ZoneConverter(id);
        Random random = new Random(1);
        Instant around = Instant.parse("2005-01-01T00:00:00Z");
        for (int change = 0; change < 40; change++) {
            ZoneOffsetTransition next = id.getRules().nextTransition(around);
            around = next == null ? around.plus(Duration.ofDays(100)) : next.getInstant();
            for (int i = 0; i < 300; i++) {
                Instant time =
                        around.plusSeconds(900L * random.nextInt(-400, 400)).minusNanos(random.nextInt(2));
                LocalDateTime local = LocalDateTime.ofInstant(time, ZoneOffset.UTC);

                assertThat(zone.toEpochNs(ns(time)))
                        .isEqualTo(ns(local.atZone(id).toInstant()));
                assertThat(zone.toLocalNs(ns(time)))
                        .isEqualTo(ns(LocalDateTime.ofInstant(time, id).toInstant(ZoneOffset.UTC)));
            }
        }
    }

    @Test
    void textWithNoOffsetIsOnTheZonesClock() {
        TimestampText text = new TimestampText(ZoneId.of("America/New_York"));
        Map.of(
                        "2024-07-01 09:30", "2024-07-01T13:30:00Z",
                        "2024-01-01", "2024-01-01T05:00:00Z",
                        "2024-07-01 09:30Z", "2024-07-01T09:30:00Z",
                        "2024-07-01 09:30 UTC", "2024-07-01T09:30:00Z",
                        "2024-07-01 09:30+00:00", "2024-07-01T09:30:00Z")
                .forEach((written, meant) -> assertThat(text.parse(
                                new UnsafeBuffer(written.getBytes(StandardCharsets.UTF_8)), 0, written.length()))
                        .as(written)
                        .isEqualTo(ns(Instant.parse(meant))));
    }

    private static long ns(Instant time) {
        return ChronoUnit.NANOS.between(Instant.EPOCH, time);
    }
}
