package io.millrace.state.internal;

import static org.agrona.BitUtil.CACHE_LINE_LENGTH;

import java.nio.ByteBuffer;
import org.agrona.BufferUtil;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A piece of direct memory that starts on a cache line: room for blocks, then the allocator's trailer. It belongs to
 * one pool, store or snapshot at a time.
 */
public final class Page {
    /** The room in an ordinary page. A larger block gets a page of its own size. */
    public static final int BYTES = 1 << 16;

    static final int TRAILER_BYTES = 32;

    final int roomBytes;
    final UnsafeBuffer buffer;

    /** Links idle pages, so that keeping one allocates nothing. */
    @Nullable
    Page next;

    private final ByteBuffer memory;
    private final int padding;

    Page(int roomBytes) {
        this.roomBytes = roomBytes;
        memory = ByteBuffer.allocateDirect(footprintBytes(roomBytes));
        padding = (int) -BufferUtil.address(memory) & (CACHE_LINE_LENGTH - 1);
        buffer = new UnsafeBuffer(memory, padding, roomBytes + TRAILER_BYTES);
    }

    static int footprintBytes(int roomBytes) {
        return roomBytes + TRAILER_BYTES + CACHE_LINE_LENGTH;
    }

    int footprintBytes() {
        return footprintBytes(roomBytes);
    }

    /** A part of the page, for I/O. It is valid until the next call, since a slice for each page would be most of a checkpoint's garbage. */
    ByteBuffer bytes(int offset, int length) {
        return memory.limit(padding + offset + length).position(padding + offset);
    }

    void free() {
        BufferUtil.free(memory);
    }
}
