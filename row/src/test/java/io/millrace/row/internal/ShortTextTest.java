package io.millrace.row.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.row.BadRowException;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;

/** Text is set, copied and read a word at a time. The JDK's encoder says what its bytes are. */
class ShortTextTest {
    private final Schema schema = Schema.builder().string("a").string("b").build();
    private final StringField a = schema.stringField("a");
    private final StringField b = schema.stringField("b");
    private final FlatRow row = FlatRow.allocate(schema, 1000);

    /** Every length, with no odd character or one in each place. The last has two bytes that each look like ASCII. */
    private static List<String> texts() {
        List<String> texts = new ArrayList<>();
        for (int length = 0; length <= 75; length++) {
            String plain =
                    "The quick brown fox jumps over a dog, and five boxing wizards jump quickly.".substring(0, length);
            texts.add(plain);
            for (int at = 0; at < length; at++) {
                for (char odd : new char[] {0, 0x7F, 0x80, 'é', '\u4141'}) {
                    texts.add(plain.substring(0, at) + odd + plain.substring(at + 1));
                }
            }
        }
        return texts;
    }

    @Test
    void setEncodesAnyTextAsUtf8AndLeavesItsNeighbourAlone() {
        FlatRow copy = FlatRow.allocate(schema, 1000);
        for (String text : texts()) {
            for (CharSequence given : List.of(text, new StringBuilder(text))) {
                row.clear().set(b, "first").set(a, given);
                assertThat(List.of(row.get(a), row.get(b))).containsExactly(text, "first");
                assertThat(row.length()).isEqualTo(24 + 5 + text.getBytes(UTF_8).length);
                copy.clear().setFrom(b, row, a).setFrom(a, copy, b);
                assertThat(List.of(copy.get(a), copy.get(b))).containsExactly(text, text);
            }
        }
    }

    @Test
    void bytesComeFromAnywhereInTheirArray() {
        byte[] bytes = "The quick brown fox jumps over a dog, and five boxing wizards jump quickly.".getBytes(UTF_8);
        for (int from = 0; from <= bytes.length; from++) {
            for (int length = 0; from + length <= bytes.length; length++) {
                row.clear().setUtf8(a, bytes, from, length).set(b, "last");

                assertThat(List.of(row.get(a), row.get(b)))
                        .containsExactly(new String(bytes, from, length, UTF_8), "last");
            }
        }
    }

    @Test
    void wordsHaveZerosPastTheEndWhereverTheRowLies() {
        FlatRow view = FlatRow.view(schema);
        int offset = Column.of(a).offset();
        for (String text : texts()) {
            byte[] bytes = text.getBytes(UTF_8);
            long[] expected = new long[10];
            ByteBuffer.wrap(Arrays.copyOf(bytes, 80))
                    .order(ByteOrder.nativeOrder())
                    .asLongBuffer()
                    .get(expected);
            row.clear().set(b, "~".repeat(60)).clear().set(b, "xyz").set(a, text);
            for (int spare : new int[] {0, 3, 40}) {
                int size = 5 + row.length() + spare;
                for (UnsafeBuffer place : List.of(
                        new UnsafeBuffer(new byte[size + 9], 9, size),
                        new UnsafeBuffer(ByteBuffer.allocateDirect(size)))) {
                    place.setMemory(0, size, (byte) -1);
                    row.store(place, 5);
                    view.wrap(place, 5, row.length());
                    for (FlatRow each : List.of(row, view)) {
                        long[] words = new long[10];
                        for (int at = 0; at < bytes.length; at += 8) {
                            long word = each.wordAt(each.bytesStart(offset) + at);
                            words[at / 8] = at + 8 < bytes.length ? word : LongWords.trimLast(word, bytes.length);
                        }
                        assertThat(words).isEqualTo(expected);
                        if (bytes.length <= FlatRow.SHORT_BYTES) {
                            assertThat(List.of(each.shortWord(offset, 0), each.shortWord(offset, 1)))
                                    .containsExactly(expected[0], expected[1]);
                        }
                    }
                }
            }
        }
    }

    @Test
    void textPastTheLimitIsRefusedAndChangesNothing() {
        FlatRow small = FlatRow.allocate(schema, 24 + 10);
        small.set(a, "0123456789").clear().set(a, "012345");
        assertThatThrownBy(() -> small.set(b, "01234")).isInstanceOf(BadRowException.class);
        assertThat(small.isNull(b)).isTrue();
        assertThat(small.set(b, "0123").get(a)).isEqualTo("012345");
    }
}
