package io.millrace.row.internal;

import java.nio.charset.StandardCharsets;
import org.agrona.concurrent.UnsafeBuffer;

/** A view of a STRING, BYTES or JSON value. One thread owns it, and it is valid while the bytes that it points at are. */
public sealed class Text permits TextBuffer {
    private static final Text NULL = of("null");

    private final boolean json;
    UnsafeBuffer bytes;
    int offset;
    int length;

    Text(boolean json, byte[] content) {
        this.json = json;
        this.bytes = new UnsafeBuffer(content);
        this.length = content.length;
    }

    public static Text of(String constant) {
        return new Text(false, constant.getBytes(StandardCharsets.UTF_8));
    }

    /** An empty view, to be pointed at fields with {@link #at}. */
    public static Text view(boolean json) {
        return new Text(json, new byte[0]);
    }

    /** Points at a row's field, leaving out the white space around JSON. */
    public final Text at(RowBytes row, int slotOffset) {
        wrap(row.buffer(), row.bytesStart(slotOffset), row.bytesLength(slotOffset));
        return trimmed();
    }

    /** Points at the bytes of another text from one index up to another, leaving out the white space around JSON. */
    public final Text slice(Text whole, int from, int to) {
        wrap(whole.bytes, whole.offset + from, to - from);
        return trimmed();
    }

    private Text trimmed() {
        while (json && length > 0 && byteAt(length - 1) <= ' ') {
            length--;
        }
        while (json && length > 0 && byteAt(0) <= ' ') {
            offset++;
            length--;
        }
        return this;
    }

    public final boolean isJsonNull() {
        return sameBytes(NULL);
    }

    public final void copyTo(RowBytes row, Column column) {
        row.putBytes(column, bytes, offset, length);
    }

    public final boolean sameBytes(Text other) {
        return length == other.length && compareBytes(other) == 0;
    }

    /** Orders by unsigned bytes, which for UTF-8 is by code points. */
    public final int compareBytes(Text other) {
        int shared = Math.min(length, other.length);
        for (int i = 0; i < shared; i++) {
            int difference = byteAt(i) - other.byteAt(i);
            if (difference != 0) {
                return difference;
            }
        }
        return length - other.length;
    }

    @Override
    public String toString() {
        return bytes.getStringWithoutLengthUtf8(offset, length);
    }

    @SuppressWarnings("ReferenceEquality")
    public final Text wrap(UnsafeBuffer newBytes, int newOffset, int newLength) {
        if (bytes != newBytes) { // Storing a reference costs a collector barrier.
            bytes = newBytes;
        }
        offset = newOffset;
        length = newLength;
        return this;
    }

    public final boolean isJson() {
        return json;
    }

    public final boolean isJsonString() {
        return json && length >= 2 && byteAt(0) == '"' && byteAt(length - 1) == '"';
    }

    public final int byteAt(int index) {
        return bytes.getByte(offset + index) & 0xFF;
    }

    public final UnsafeBuffer bytes() {
        return bytes;
    }

    public final int offset() {
        return offset;
    }

    public final int length() {
        return length;
    }

    public final byte[] toArray() {
        byte[] copy = new byte[length];
        bytes.getBytes(offset, copy);
        return copy;
    }
}
