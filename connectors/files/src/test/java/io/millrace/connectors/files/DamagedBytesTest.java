package io.millrace.connectors.files;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.row.FieldType;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Damages sound files byte by byte. Whatever is read, each message names the input, on one printable line. */
class DamagedBytesTest {
    private static final int SEEDS = Integer.getInteger("millrace.fuzz.seeds", 4000);
    private static final byte[] SYNTAX = ",;\t\"\r\n{}[]:\\-+.eE09/ #'\0".getBytes(UTF_8);
    private static final List<String> SOUND = List.of(
            "a,b,c,d\n2024-03-10T14:05:09.123+01:00,1.5e3,\"x \"\"é\"\"\r\ny\",true\n20240310-14:05:09,-7,\uD83D\uDE00,\n",
            "sep=;\r\nTitle\r\n\r\nb;a;c\r\n1.234,5;20.03.2024 14:05;'=x\r\n(2,5);Wed Mar 20 14:05:00 UTC 2024;\\N\r\n",
            "a\tb\n9223372036854775807\t3/20/24 2:05 PM\n$1,810.52\t2024-03-20T15:05+01:00[Europe/Paris]\n",
            "{\"a\":\"20/03/2024\",\"b\":1.5,\"d\":{\"p\":[1,{\"q\":NaN}]}}\n{\"a\":null,\"b\":-1e9,\"d\":{\"é\":\"\\ud83d\\ude00\"}}\n",
            "[\n {\"a\": 9007199254740993, \"d\": {\"p\": {\"q\": \"}\\\"\"}}},\n {\"a\": \"QUJD\", \"b\": [true]}\n]\n",
            "{\n \"a\": \"2024-03-10 02:30\",\n \"d\": [[[]]]\n}\n{\n \"a\": \"1,5\"\n}\n");
    private static final List<FieldType> TYPES = List.of(
            FieldType.BOOLEAN,
            FieldType.BIGINT,
            FieldType.DOUBLE,
            FieldType.decimal(38, 9),
            FieldType.TIMESTAMP,
            FieldType.STRING,
            FieldType.BYTES,
            FieldType.JSON);

    @TempDir
    Path folder;

    @Test
    void damageGivesOnlyCleanMessages() throws IOException {
        Path file = folder.resolve("t");
        int rows = 0;
        int badRows = 0;
        int failures = 0;
        for (int seed = 0; seed < SEEDS; seed++) {
            Random random = new Random(seed * 7919L);
            byte[] bytes = damaged(SOUND.get(seed % SOUND.size()), random);
            ReadOptions options = options(random);
            boolean live = random.nextInt(3) == 0;
            List<String> messages = new ArrayList<>();
            try {
                Reading reading = live
                        ? Reading.live(new ByteArrayInputStream(bytes), options)
                        : Reading.of(Files.write(file, bytes), options);
                rows += reading.rows().size();
                badRows += reading.bad().size();
                messages.addAll(reading.problems());
                messages.addAll(reading.warnings());
                if (!reading.failure().isEmpty()) {
                    messages.add(reading.failure());
                }
            } catch (IOException refused) {
                failures++;
                messages.add(String.valueOf(refused.getMessage()));
            } catch (RuntimeException crash) {
                throw new AssertionError("seed " + seed, crash);
            }
            for (String message : messages) {
                assertThat(message)
                        .as("seed %d", seed)
                        .startsWith(live ? "stdin" : file.toString())
                        .doesNotContainPattern("\\p{Cc}|Exception|\\bjava\\.|Feature|Source:");
                // The advice has to hold the whole of its column's name.
                assertThat(message.replaceFirst("(?s)ReadOptions\\.schema\\(.*\\)", ""))
                        .as("seed %d", seed)
                        .hasSizeLessThan(1000);
            }
        }
        assertThat(List.of(rows, badRows, failures)).allMatch(count -> count > SEEDS / 20);
    }

    private static ReadOptions options(Random random) {
        ReadOptions options = random.nextInt(3) == 0
                ? Reading.declaring("a", TYPES.get(random.nextInt(TYPES.size())))
                : ReadOptions.defaults();
        if (random.nextBoolean()) {
            options = options.alsoRead(List.of("a", "z"))
                    .expectPaths(List.of(List.of("d", "p", "q"), List.of("d", "z")))
                    .timeField("a")
                    .timeZone(ZoneId.of("America/New_York"));
        }
        return random.nextInt(5) == 0 ? options.maxRowBytes(1 + random.nextInt(80)) : options;
    }

    private static byte[] damaged(String text, Random random) throws IOException {
        int form = random.nextInt(10);
        byte[] bytes = form == 0 ? ("\uFEFF" + text).getBytes(UTF_16LE) : text.getBytes(UTF_8);
        if (form == 1) {
            ByteArrayOutputStream zipped = new ByteArrayOutputStream();
            try (GZIPOutputStream gzip = new GZIPOutputStream(zipped)) {
                gzip.write(bytes);
            }
            bytes = zipped.toByteArray();
        }
        for (int edits = 1 + random.nextInt(4); edits > 0 && bytes.length > 0; edits--) {
            bytes = edited(bytes, random);
        }
        return bytes;
    }

    /** Puts a byte, a run of one byte or a piece of the text in the place of a few bytes, or of all the rest. */
    private static byte[] edited(byte[] bytes, Random random) {
        int at = random.nextInt(bytes.length);
        ByteArrayOutputStream edited = new ByteArrayOutputStream();
        edited.write(bytes, 0, at);
        switch (random.nextInt(8)) {
            case 0 -> edited.write(random.nextInt(256));
            case 1 -> {
                int from = random.nextInt(bytes.length);
                edited.write(bytes, from, random.nextInt(bytes.length - from));
            }
            case 2 -> random.ints(random.nextInt(1200)).forEach(unused -> edited.write(bytes[at]));
            default -> random.ints(random.nextInt(3), 0, SYNTAX.length).forEach(i -> edited.write(SYNTAX[i]));
        }
        int rest = random.nextInt(12) == 0 ? bytes.length : Math.min(bytes.length, at + random.nextInt(3));
        edited.write(bytes, rest, bytes.length - rest);
        return edited.toByteArray();
    }
}
