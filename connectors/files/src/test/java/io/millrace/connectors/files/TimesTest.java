package io.millrace.connectors.files;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.row.FieldType;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimesTest {
    private static final ZoneId NEW_YORK = ZoneId.of("America/New_York");
    private static final ReadOptions TIME_FIELD = ReadOptions.defaults().timeField("ts");
    private static final ReadOptions DECLARED = Reading.declaring("ts", FieldType.TIMESTAMP);

    @TempDir
    Path folder;

    /** New York went from UTC-5 to UTC-4 at 02:00 on 10 March 2024, and back at 02:00 on 3 November. */
    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            2024-01-20 14:05              => 2024-01-20T19:05:00Z
            2024-03-20T14:05:09.123       => 2024-03-20T18:05:09.123Z
            2024-03-20                    => 2024-03-20T04:00:00Z
            20240320-14:05:09             => 2024-03-20T18:05:09Z
            20/03/2024 14:05              => 2024-03-20T18:05:00Z
            3/20/24 2:05 PM               => 2024-03-20T18:05:00Z
            20.03.2024                    => 2024-03-20T04:00:00Z
            March 20, 2024 2:05 PM        => 2024-03-20T18:05:00Z
            Sat Mar  2 14:05:00 2024      => 2024-03-02T19:05:00Z
            2024-03-10 02:30              => 2024-03-10T07:30:00Z
            2024-11-03 01:30              => 2024-11-03T05:30:00Z
            2024-03-20T14:05Z             => 2024-03-20T14:05:00Z
            20/03/2024 14:05 +0100        => 2024-03-20T13:05:00Z
            Wed, 20 Mar 2024 14:05:00 GMT => 2024-03-20T14:05:00Z
            """)
    void timesWithNoOffsetAreOnTheZonesClock(String written, String instant) throws IOException {
        ReadOptions inferred = ReadOptions.defaults().timeZone(NEW_YORK);
        assertThat(csv(inferred, written).rows()).containsExactly(instant);
        assertThat(csv(DECLARED.timeZone(NEW_YORK), written).rows()).containsExactly(instant);
        assertThat(json(DECLARED.timeZone(NEW_YORK), written).rows()).containsExactly(instant);

        Reading text = csv(inferred, written, written, "pending");
        assertThat(text.schema()).isEqualTo("ts STRING");
        assertThat(text.rows()).containsExactly(instant, instant, "pending");
    }

    @Test
    void aJsonTimeFieldIsReadInTheSpellingsOfCsv() throws IOException {
        Reading reading = json(TIME_FIELD.timeZone(NEW_YORK), "03/04/2024 10:00", "13/04/2024 10:00", "soon");
        assertThat(reading.schema()).isEqualTo("ts TIMESTAMP");
        assertThat(reading.rows()).containsExactly("2024-04-03T14:00:00Z", "2024-04-13T14:00:00Z");
        assertThat(reading.problems()).singleElement().asString().contains("line 3", "'soon'");
    }

    @Test
    void jsonTextThatAJobCanReadOrThatIsNotTheTimeStaysText() throws IOException {
        assertThat(json(TIME_FIELD, "20240310-14:05:09.123", "2024-03-10 14:05").schema())
                .isEqualTo("ts STRING");
        assertThat(json(TIME_FIELD, "1710079509123").schema()).isEqualTo("ts STRING");
        assertThat(json(ReadOptions.defaults(), "20/03/2024").rows()).containsExactly("20/03/2024");
    }

    @Test
    void theOrderOfDayAndMonthInJsonIsProvenOrGiven() throws IOException {
        for (ReadOptions options : new ReadOptions[] {TIME_FIELD, DECLARED}) {
            assertThatThrownBy(() -> json(options, "03/04/2024"))
                    .hasMessageContainingAll("line 1, column 1 (ts)", "'03/04/2024'", "ReadOptions.dateOrder");
            assertThat(json(options, "03/04/2024", "04/13/2024").rows()).startsWith("2024-03-04T00:00:00Z");
            assertThat(json(options.dateOrder(DateOrder.DAY_FIRST), "03/04/2024")
                            .rows())
                    .containsExactly("2024-04-03T00:00:00Z");
        }
    }

    private Reading csv(ReadOptions options, String... times) throws IOException {
        String rows = Stream.of(times).map("\"%s\"\n"::formatted).collect(joining());
        return Reading.of(folder.resolve("t.csv"), "ts\n" + rows, options);
    }

    private Reading json(ReadOptions options, String... times) throws IOException {
        String rows = Stream.of(times).map("{\"ts\":\"%s\"}\n"::formatted).collect(joining());
        return Reading.of(folder.resolve("t.jsonl"), rows, options);
    }
}
