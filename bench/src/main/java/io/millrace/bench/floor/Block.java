package io.millrace.bench.floor;

import java.nio.ByteBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** Zeroed native memory for a floor, which reaches it by address. It lasts as long as this object. */
final class Block {
    private final UnsafeBuffer bytes;

    Block(int sizeBytes) {
        bytes = new UnsafeBuffer(ByteBuffer.allocateDirect(sizeBytes));
    }

    long address() {
        return bytes.addressOffset();
    }

    int sizeBytes() {
        return bytes.capacity();
    }

    void clear() {
        bytes.setMemory(0, bytes.capacity(), (byte) 0);
    }
}
