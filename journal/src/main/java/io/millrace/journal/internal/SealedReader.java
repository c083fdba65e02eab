package io.millrace.journal.internal;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.ReadableByteChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.CRC32C;

/** Reads a file of a {@link SealedWriter}, once all of it has been found sound. One thread owns it. */
public final class SealedReader implements Closeable {
    private static final int BUFFER_BYTES = 1 << 18;

    private final Path path;
    private final FileChannel file;
    private final FileHeader header;
    private final Map<String, Section> sections = new HashMap<>();

    private record Section(long offset, long length) {}

    private SealedReader(Path path, FileChannel file, FileHeader.Kind kind, long journalId) throws IOException {
        this.path = path;
        this.file = file;
        long size = file.size();
        if (size < FileHeader.BYTES + SealedWriter.TRAILER_BYTES) {
            throw new DamageException(path + " is damaged: it is cut short at " + size + " bytes");
        }
        this.header =
                FileHeader.parse(bytes(0, FileHeader.BYTES).array(), kind, path).requireJournal(journalId, path);
        ByteBuffer trailer = bytes(size - SealedWriter.TRAILER_BYTES, SealedWriter.TRAILER_BYTES);
        if (crcOf(size - Integer.BYTES) != trailer.getInt(Long.BYTES)) {
            throw new DamageException(path + " is damaged: its checksum is wrong");
        }
        ByteBuffer index = bytes(trailer.getLong(0), (int) (size - trailer.getLong(0)));
        for (int left = index.getInt(); left > 0; left--) {
            byte[] name = new byte[index.getInt()];
            index.get(name);
            sections.put(new String(name, StandardCharsets.UTF_8), new Section(index.getLong(), index.getLong()));
        }
    }

    static SealedReader open(Path path, FileHeader.Kind kind, long journalId) throws IOException {
        FileChannel file;
        try {
            file = FileChannel.open(path);
        } catch (NoSuchFileException e) {
            throw new DamageException(path + " is missing");
        }
        try {
            return new SealedReader(path, file, kind, journalId);
        } catch (IOException | RuntimeException e) {
            try (file) {
                throw e;
            }
        }
    }

    public LogPosition place() {
        return header.place();
    }

    public boolean isOfEarlierFormat() {
        return header.isOfEarlierFormat();
    }

    /** The format version that its sections were written in. */
    public int formatVersion() {
        return header.version();
    }

    public boolean has(String section) {
        return sections.containsKey(section);
    }

    public byte[] read(String name) throws IOException {
        Section section = section(name);
        return bytes(section.offset, Math.toIntExact(section.length)).array();
    }

    /** For a large section. It is valid until the next call. */
    public ReadableByteChannel stream(String name) throws IOException {
        return file.position(section(name).offset);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    private Section section(String name) throws DamageException {
        Section section = sections.get(name);
        if (section == null) {
            throw new DamageException(path + " has no section '" + name + "'");
        }
        return section;
    }

    private int crcOf(long length) throws IOException {
        CRC32C crc = new CRC32C();
        ByteBuffer buffer = ByteBuffer.allocate((int) Math.min(BUFFER_BYTES, length));
        for (long at = 0; at < length; at += buffer.limit()) {
            crc.update(fill(buffer.clear().limit((int) Math.min(buffer.capacity(), length - at)), at));
        }
        return (int) crc.getValue();
    }

    private ByteBuffer bytes(long offset, int length) throws IOException {
        return fill(FileHeader.allocate(length), offset);
    }

    private ByteBuffer fill(ByteBuffer buffer, long offset) throws IOException {
        while (buffer.hasRemaining()) {
            if (file.read(buffer, offset + buffer.position()) < 0) {
                throw new DamageException(path + " is damaged: it is cut short");
            }
        }
        return buffer.flip();
    }
}
