package io.millrace.row.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.row.BadRowException;
import io.millrace.row.Schema;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A row that borrows two of another's three texts is, to all who store or copy it, a row of just those. */
class BorrowedRowTest {
    private static final Schema FULL =
            Schema.builder().string("a").string("card").string("b").build();
    private static final Schema KEPT = Schema.builder().string("b").string("a").build();
    private static final Schema WIDER =
            Schema.builder().string("b").string("a").int64("n").build();
    private static final int KEPT_FIXED_BYTES = 24;

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 16, 17, 64, 65, 300})
    void isStoredAndCopiedWithoutWhatItLeftOut(int length) {
        String a = "a".repeat(length);
        FlatRow own = full(a, "bb");
        FlatRow offHeap = FlatRow.view(FULL);
        UnsafeBuffer page = new UnsafeBuffer(ByteBuffer.allocateDirect(own.length()));
        own.store(page, 0);
        offHeap.wrap(page, 0, own.length());

        for (FlatRow lender : List.of(own, offHeap)) {
            FlatRow kept = borrow(lender, 1000);
            byte[] stored = new byte[KEPT_FIXED_BYTES + length + 2];
            assertThat(kept.length()).isEqualTo(stored.length);
            kept.store(new UnsafeBuffer(stored), 0);
            assertThat(new String(stored, KEPT_FIXED_BYTES, length + 2, ISO_8859_1))
                    .isEqualTo("bb" + a);

            FlatRow read = FlatRow.view(KEPT);
            read.wrap(new UnsafeBuffer(stored), 0, stored.length);
            FlatRow copy = kept.copy();
            FlatRow wider = FlatRow.allocate(WIDER, 1000);
            wider.loadFirstFields(kept);
            assertThat(List.of(kept, read, copy))
                    .allSatisfy(row -> assertThat(row.toMap().values()).containsExactly("bb", a));
            assertThat(wider.toMap().values()).containsExactlyElementsOf(Arrays.asList("bb", a, null));
            assertThat(List.of(copy.length(), wider.length())).containsExactly(stored.length, stored.length + 8);
        }
    }

    @Test
    void aCopyOfEmptyTextsIsARowLikeAnyOther() {
        FlatRow lender =
                FlatRow.allocate(FULL, 1000).set(FULL.stringField("a"), "").set(FULL.stringField("b"), "");

        FlatRow copy = borrow(lender, 1000).copy();

        assertThat(copy.toMap().values()).containsExactly("", "");
        assertThat(copy.set(KEPT.stringField("a"), "x").toMap().values()).containsExactly("", "x");
        assertThat(copy.length()).isEqualTo(KEPT_FIXED_BYTES + 1);
    }

    @Test
    void onlyWhatItKeepsCountsAgainstItsLimit() {
        assertThat(borrow(full("1234", "56"), KEPT_FIXED_BYTES + 6).length()).isEqualTo(KEPT_FIXED_BYTES + 6);
        assertThatThrownBy(() -> borrow(full("1234", "56"), KEPT_FIXED_BYTES + 5))
                .isInstanceOf(BadRowException.class)
                .hasMessageContaining("field 'a' of 4 bytes");
    }

    @Test
    void aRowThatOnceLoadedTooMuchKeepsItsLimit() {
        FlatRow small = FlatRow.allocate(FULL, 32 + 10);
        small.load(full("a".repeat(100), "b"));

        assertThat(small.clear().set(FULL.stringField("a"), "0123456789").length())
                .isEqualTo(32 + 10);
        assertThatThrownBy(() -> small.set(FULL.stringField("b"), "x")).isInstanceOf(BadRowException.class);
    }

    private static FlatRow full(String a, String b) {
        return FlatRow.allocate(FULL, 1000)
                .set(FULL.stringField("a"), a)
                .set(FULL.stringField("card"), "4111111111111111")
                .set(FULL.stringField("b"), b);
    }

    private static FlatRow borrow(FlatRow lender, int maxBytes) {
        FlatRow kept = FlatRow.allocate(KEPT, maxBytes);
        for (Column column : Column.allOf(KEPT)) {
            kept.putSlot(column, lender.slot(Column.of(FULL.field(column.name()))));
        }
        kept.borrow(lender, -Long.BYTES);
        return kept;
    }
}
