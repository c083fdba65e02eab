package io.millrace.operators.internal.transform;

import io.millrace.operators.internal.spec.RulesSpec;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Holds which rules hold for the row at hand, and writes their names. One thread owns it. */
final class RuleArray {
    /** What {@link RulesSpec#tests} fill. */
    final FlatRow bits;

    private final int[] wordOffsets;
    private final Column target;

    /** Each name in quotes, after a comma. */
    private final byte[][] elements;

    RuleArray(RulesSpec spec) {
        Schema words = RulesSpec.bitsSchema(spec.rules().size());
        this.bits = FlatRow.allocate(words, FlatRow.MAX_BYTES);
        this.wordOffsets =
                Arrays.stream(Column.allOf(words)).mapToInt(Column::offset).toArray();
        this.target = Column.of(spec.field());
        this.elements = spec.names().stream()
                .map(name -> (",\"" + name + '"').getBytes(StandardCharsets.UTF_8))
                .toArray(byte[][]::new);
    }

    /** The first rule from this index on that holds; -1 if none does. */
    int next(int from) {
        long wanted = -1L << from;
        for (int word = from / Long.SIZE; word < wordOffsets.length; word++, wanted = -1) {
            long holding = bits.longAt(wordOffsets[word]) & wanted;
            if (holding != 0) {
                return word * Long.SIZE + Long.numberOfTrailingZeros(holding);
            }
        }
        return -1;
    }

    /** Makes {@code out} the row with the array added. It returns {@code next(0)}. */
    int write(FlatRow row, FlatRow out) {
        out.loadFirstFields(row);
        int first = next(0);
        if (first < 0) {
            out.putShort(target, 2, '[' | ']' << Byte.SIZE, 0);
        } else {
            writeNames(first, out);
        }
        return first;
    }

    private void writeNames(int first, FlatRow out) {
        int length = 1;
        for (int rule = first; rule >= 0; rule = next(rule + 1)) {
            length += elements[rule].length;
        }
        int start = out.reserve(target, length);
        byte[] bytes = out.buffer().byteArray();
        int at = start;
        for (int rule = first; rule >= 0; rule = next(rule + 1)) {
            System.arraycopy(elements[rule], 0, bytes, at, elements[rule].length);
            at += elements[rule].length;
        }
        bytes[start] = '[';
        bytes[at] = ']';
    }
}
