package io.millrace.journal.internal;

import io.millrace.journal.PrivateFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.agrona.BufferUtil;

/**
 * Writes a file of named sections that appears whole or not at all. One thread owns it.
 *
 * <pre>
 * file   | header | section | section | ... | index | offset of the index: 8 | CRC32C of all before: 4 |
 * index  | count: 4 | and for each section: | name's length: 4 | name in UTF-8 | offset: 8 | length: 8 |
 * </pre>
 */
public final class SealedWriter implements WritableByteChannel {
    static final int TRAILER_BYTES = Long.BYTES + Integer.BYTES;

    private static final int BUFFER_BYTES = 1 << 18;

    /** The most data that stays unforced, since more would hold up the log's own forcing. */
    private static final long FORCE_EVERY_BYTES = 32 << 20;

    private final Path target;
    private final Path unfinished;
    private final FileChannel file;
    /** Off the heap, or each checkpoint would leave it as garbage. */
    private ByteBuffer buffer = ByteBuffer.allocateDirect(BUFFER_BYTES);

    private final CRC32C crc = new CRC32C();
    private final Map<String, Long> offsets = new LinkedHashMap<>();
    private long writtenBytes;

    SealedWriter(Path target, FileHeader header) throws IOException {
        this.target = target;
        this.unfinished = target.resolveSibling(target.getFileName() + PrivateFiles.UNFINISHED);
        Files.deleteIfExists(unfinished);
        this.file = PrivateFiles.open(unfinished);
        buffer.put(header.toBytes());
    }

    /** What is written from now on is this section's. */
    public SealedWriter section(String name) {
        if (offsets.put(name, position()) != null) {
            throw new IllegalArgumentException("two sections are named " + name);
        }
        return this;
    }

    @Override
    public int write(ByteBuffer bytes) throws IOException {
        int length = bytes.remaining();
        while (bytes.hasRemaining()) {
            int part = Math.min(bytes.remaining(), buffer.remaining());
            buffer.put(buffer.position(), bytes, bytes.position(), part);
            bytes.position(bytes.position() + part);
            if (!buffer.position(buffer.position() + part).hasRemaining()) {
                drain();
            }
        }
        return length;
    }

    /** Forces the file to disk, and gives it its name. */
    public void seal() throws IOException {
        long indexOffset = position();
        List<String> names = List.copyOf(offsets.keySet());
        List<Long> bounds =
                Stream.concat(offsets.values().stream(), Stream.of(indexOffset)).toList();
        write(FileHeader.allocate(Integer.BYTES).putInt(names.size()).flip());
        for (int i = 0; i < names.size(); i++) {
            byte[] name = names.get(i).getBytes(StandardCharsets.UTF_8);
            write(FileHeader.allocate(Integer.BYTES + name.length + 2 * Long.BYTES)
                    .putInt(name.length)
                    .put(name)
                    .putLong(bounds.get(i))
                    .putLong(bounds.get(i + 1) - bounds.get(i))
                    .flip());
        }
        write(FileHeader.allocate(Long.BYTES).putLong(indexOffset).flip());
        drain();
        PrivateFiles.write(
                file,
                FileHeader.allocate(Integer.BYTES).putInt((int) crc.getValue()).flip(),
                writtenBytes);
        file.force(true);
        Files.move(unfinished, target, StandardCopyOption.ATOMIC_MOVE);
        PrivateFiles.force(Objects.requireNonNull(target.toAbsolutePath().getParent()));
    }

    @Override
    public boolean isOpen() {
        return file.isOpen();
    }

    /** Leaves nothing of a file that was not sealed. */
    @Override
    public void close() throws IOException {
        BufferUtil.free(buffer);
        buffer = ByteBuffer.allocate(1); // A late write then meets the closed file, and not freed memory.
        file.close();
        Files.deleteIfExists(unfinished);
    }

    private long position() {
        return writtenBytes + buffer.position();
    }

    private void drain() throws IOException {
        int length = buffer.position();
        crc.update(buffer.flip());
        try {
            PrivateFiles.write(file, buffer.flip(), writtenBytes);
        } catch (IOException e) {
            throw new IOException("can't write " + target + ": " + e.getMessage(), e);
        }
        buffer.clear();
        writtenBytes += length;
        if (writtenBytes % FORCE_EVERY_BYTES == 0) {
            file.force(false);
        }
    }
}
