package io.millrace.query.internal.runtime;

import io.millrace.row.internal.Column;
import io.millrace.row.internal.RowBytes;
import java.nio.charset.StandardCharsets;
import org.agrona.concurrent.UnsafeBuffer;

/** A view of a STRING, BYTES or JSON value. One thread owns it, and it is valid while the bytes that it points at are. */
public final class Text {
    private static final Text NULL = of("null");

    private final boolean json;
    private UnsafeBuffer bytes;
    private int offset;
    private int length;

    private Text(boolean json, byte[] content) {
        this.json = json;
        this.bytes = new UnsafeBuffer(content);
        this.length = content.length;
    }

    public static Text of(String constant) {
        return new Text(false, constant.getBytes(StandardCharsets.UTF_8));
    }

    /** A view to point {@link #at} fields. */
    public static Text view(boolean json) {
        return new Text(json, new byte[0]);
    }

    /** Points at a row's field, leaving out the white space around JSON. */
    public Text at(RowBytes row, int slotOffset) {
        wrap(row.buffer(), row.bytesStart(slotOffset), row.bytesLength(slotOffset));
        while (json && length > 0 && byteAt(length - 1) <= ' ') {
            length--;
        }
        while (json && length > 0 && byteAt(0) <= ' ') {
            offset++;
            length--;
        }
        return this;
    }

    public boolean isJsonNull() {
        return sameBytes(NULL);
    }

    public void copyTo(RowBytes row, Column column) {
        row.putBytes(column, bytes, offset, length);
    }

    public boolean sameBytes(Text other) {
        return length == other.length && compareBytes(other) == 0;
    }

    /** Orders by unsigned bytes, which for UTF-8 is by code points. */
    public int compareBytes(Text other) {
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
    Text wrap(UnsafeBuffer newBytes, int newOffset, int newLength) {
        if (bytes != newBytes) { // Storing a reference costs a collector barrier.
            bytes = newBytes;
        }
        offset = newOffset;
        length = newLength;
        return this;
    }

    boolean isJson() {
        return json;
    }

    boolean isJsonString() {
        return json && length >= 2 && byteAt(0) == '"' && byteAt(length - 1) == '"';
    }

    int byteAt(int index) {
        return bytes.getByte(offset + index) & 0xFF;
    }

    UnsafeBuffer bytes() {
        return bytes;
    }

    int offset() {
        return offset;
    }

    int length() {
        return length;
    }
}
