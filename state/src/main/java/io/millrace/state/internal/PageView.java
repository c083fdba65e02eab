package io.millrace.state.internal;

import java.util.Objects;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** A store's access to one of its pages, which stays the same object when the page is copied. Every offset is checked. */
public final class PageView {
    private static final byte[] NO_BYTES = {};

    private final UnsafeBuffer bytes = new UnsafeBuffer(NO_BYTES);
    private long address;

    /** A whole word can be read at any offset below this. The last word of a page is unused. */
    private int wordLimit;

    /** The same memory as a buffer, for bulk access. */
    public UnsafeBuffer bytes() {
        return bytes;
    }

    public int capacity() {
        return wordLimit + Long.BYTES;
    }

    /** Where some bytes of the page lie in {@link Memory}, until their block is freed or the page is copied. */
    public long pointer(long storeAddress, int length) {
        return at(StateStore.offset(storeAddress) + length) - length;
    }

    public long getLong(int offset) {
        return Memory.getLong(at(offset));
    }

    public void putLong(int offset, long value) {
        Memory.putLong(at(offset), value);
    }

    public double getDouble(int offset) {
        return Double.longBitsToDouble(getLong(offset));
    }

    public void putDouble(int offset, double value) {
        putLong(offset, Double.doubleToRawLongBits(value));
    }

    public int getInt(int offset) {
        return Memory.getInt(at(offset));
    }

    public void putInt(int offset, int value) {
        Memory.putInt(at(offset), value);
    }

    public short getShort(int offset) {
        return bytes.getShort(offset);
    }

    public void putShort(int offset, short value) {
        bytes.putShort(offset, value);
    }

    public byte getByte(int offset) {
        return bytes.getByte(offset);
    }

    public void putBytes(int offset, DirectBuffer source, int sourceOffset, int length) {
        bytes.putBytes(offset, source, sourceOffset, length);
    }

    public void putBytes(int offset, PageView source, int sourceOffset, int length) {
        putBytes(offset, source.bytes, sourceOffset, length);
    }

    /** Points the view at a page, and keeps that page's memory from being collected. */
    void attach(UnsafeBuffer page) {
        bytes.wrap(page);
        address = page.addressOffset();
        wordLimit = page.capacity() - Long.BYTES;
    }

    void detach() {
        bytes.wrap(NO_BYTES);
        wordLimit = 0;
    }

    private long at(int offset) {
        return address + Objects.checkIndex(offset, wordLimit & Integer.MAX_VALUE); // The mask saves a sign check.
    }
}
