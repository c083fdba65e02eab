package io.millrace.connectors.files.internal.output;

import io.millrace.connectors.files.internal.text.FileNames;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.zip.CRC32;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/** An output file of a job with no journal. It takes whole rows, and a write that fails leaves none of its bytes. One thread owns it. */
public final class StreamedFile extends OutputStream {
    /** An empty last block of deflate data, as little-endian. */
    private static final short LAST_BLOCK = 3;

    private static final int ENDING_BYTES = 10;
    private static final int ZIP_BUFFER_BYTES = 1 << 15;

    private final Path path;
    private final OutputStream file;
    private final ByteArrayOutputStream packed = new ByteArrayOutputStream();
    private final @Nullable GZIPOutputStream zip;
    private final CRC32 textCrc = new CRC32();
    private long textBytes;
    private long length;
    private boolean broken;

    public StreamedFile(Path path, OpenOption... options) throws IOException {
        ResumableFile.requireFree(path);
        this.path = path;
        this.file = Files.newOutputStream(path, options);
        this.length = path.toFile().length();
        this.zip = FileNames.isGzip(path) ? new GZIPOutputStream(packed, ZIP_BUFFER_BYTES, true) : null;
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int count) throws IOException {
        if (zip == null) {
            put(bytes, offset, count);
            return;
        }
        zip.write(bytes, offset, count);
        zip.flush();
        putPacked();
        textCrc.update(bytes, offset, count);
        textBytes += count;
    }

    @Override
    public void close() throws IOException {
        try (file) {
            if (zip != null) {
                zip.close();
                if (!broken) {
                    putPacked();
                }
            }
        }
    }

    private void putPacked() throws IOException {
        put(packed.toByteArray(), 0, packed.size());
        packed.reset();
    }

    private void put(byte[] bytes, int offset, int count) throws IOException {
        try {
            file.write(bytes, offset, count);
            length += count;
        } catch (IOException failure) {
            broken = true;
            try {
                cutBack(count);
            } catch (IOException again) {
                failure.addSuppressed(again);
            }
            throw failure;
        }
    }

    /** A file that has grown by more than the failed write has another writer, whose bytes stay. Gzip data gets its ending, if that has room. */
    private void cutBack(int failedBytes) throws IOException {
        if (!Files.isRegularFile(path) || Files.size(path) < length || Files.size(path) > length + failedBytes) {
            return;
        }
        try (RandomAccessFile same = new RandomAccessFile(path.toFile(), "rw")) {
            same.setLength(length);
            if (textBytes > 0) {
                same.seek(length);
                same.write(ByteBuffer.allocate(ENDING_BYTES)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putShort(LAST_BLOCK)
                        .putInt((int) textCrc.getValue())
                        .putInt((int) textBytes)
                        .array());
            }
        }
    }
}
