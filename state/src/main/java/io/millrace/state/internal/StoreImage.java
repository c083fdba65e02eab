package io.millrace.state.internal;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import org.jspecify.annotations.Nullable;

/**
 * A store's pages as bytes, little-endian. Room that was never handed out is left out.
 *
 * <pre>
 * image  | page | page | ... | 0: 12 |
 * page   | id: 4 | room: 4 | used: 4 | the used bytes | the allocator's trailer: 32 |
 * </pre>
 */
final class StoreImage {
    private static final int HEADER_BYTES = 3 * Integer.BYTES;

    private StoreImage() {}

    static void write(@Nullable Page[] pages, WritableByteChannel out) throws IOException {
        ByteBuffer header = newHeader();
        for (int id = 1; id < pages.length; id++) {
            Page page = pages[id];
            if (page != null) {
                int usedBytes = BlockAllocator.usedBytes(page);
                writeAll(
                        out,
                        header.clear()
                                .putInt(id)
                                .putInt(page.roomBytes)
                                .putInt(usedBytes)
                                .flip());
                writeAll(out, page.bytes(0, usedBytes));
                writeAll(out, page.bytes(page.roomBytes, Page.TRAILER_BYTES));
            }
        }
        writeAll(out, newHeader());
    }

    static void read(ReadableByteChannel in, StateStore store) throws IOException {
        ByteBuffer header = newHeader();
        for (readAll(in, header); header.getInt(0) != 0; readAll(in, header.clear())) {
            Page page = store.mapPageAt(header.getInt(0), header.getInt(Integer.BYTES));
            readAll(in, page.bytes(0, header.getInt(2 * Integer.BYTES)));
            readAll(in, page.bytes(page.roomBytes, Page.TRAILER_BYTES));
        }
    }

    private static ByteBuffer newHeader() {
        return ByteBuffer.allocate(HEADER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static void writeAll(WritableByteChannel out, ByteBuffer bytes) throws IOException {
        while (bytes.hasRemaining()) {
            out.write(bytes);
        }
    }

    private static void readAll(ReadableByteChannel in, ByteBuffer bytes) throws IOException {
        while (bytes.hasRemaining()) {
            if (in.read(bytes) < 0) {
                throw new EOFException("a store's image ends in the middle of a page");
            }
        }
    }
}
