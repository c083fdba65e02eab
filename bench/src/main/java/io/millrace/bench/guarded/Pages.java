package io.millrace.bench.guarded;

import io.millrace.state.internal.Memory;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import org.agrona.BitUtil;
import org.agrona.BufferUtil;

/**
 * Zeroed native memory in pages of 64 KiB. The first write to a frozen page copies it aside for the snapshot. So pages never move, and
 * no look-up waits for a page's address.
 */
final class Pages {
    private static final int PAGE_SHIFT = 16;
    private static final int PAGE_BYTES = 1 << PAGE_SHIFT;

    /** The address in {@link Memory} of the first page. */
    final long start;

    private final int sizeBytes;

    /** The pages, and then an int for each that says whether it is frozen. */
    private final ByteBuffer memory;

    private final long flagOfAddressZero;
    private ByteBuffer copies = ByteBuffer.allocate(0);

    Pages(long leastBytes) {
        sizeBytes = Math.toIntExact((leastBytes + PAGE_BYTES - 1) & -PAGE_BYTES);
        memory = ByteBuffer.allocateDirect(sizeBytes + PAGE_BYTES + (sizeBytes >> PAGE_SHIFT) * Integer.BYTES);
        start = BitUtil.align(BufferUtil.address(memory), PAGE_BYTES);
        flagOfAddressZero = start + sizeBytes - (start >>> PAGE_SHIFT) * Integer.BYTES;
    }

    void beforeWrite(long address) {
        if (Memory.getInt(flag(address)) != 0) {
            copyAside(address & -PAGE_BYTES);
        }
    }

    void put(long address, long value) {
        beforeWrite(address);
        Memory.putLong(address, value);
    }

    /** Starts a snapshot, which takes the place of the last. */
    void freeze() {
        copies = copies.capacity() == 0 ? ByteBuffer.allocateDirect(sizeBytes) : copies;
        for (long page = start; page < start + sizeBytes; page += PAGE_BYTES) {
            Memory.putInt(flag(page), 1);
        }
    }

    /** A word as it was at {@link #freeze}. Another thread may call it while rows flow. */
    long frozenWord(long address) {
        long live = Memory.getLong(address);
        VarHandle.acquireFence();
        boolean isUnwritten = Memory.getInt(flag(address)) != 0;
        VarHandle.acquireFence();
        return isUnwritten ? live : Memory.getLong(BufferUtil.address(copies) + address - start);
    }

    private long flag(long address) {
        return flagOfAddressZero + (address >>> PAGE_SHIFT) * Integer.BYTES;
    }

    private void copyAside(long page) {
        copies.put((int) (page - start), memory, (int) (page - BufferUtil.address(memory)), PAGE_BYTES);
        VarHandle.releaseFence();
        Memory.putInt(flag(page), 0);
        VarHandle.releaseFence();
    }
}
