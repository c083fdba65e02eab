package io.millrace.journal.internal;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.zip.CRC32C;

/**
 * What every file of a journal starts with, little-endian.
 *
 * <pre>
 * | "MILLRACE" | kind: 4 | format version: 4 | journal's id: 8 | sequence: 8 | time: 8 | segment: 8 | offset: 8 | 0: 4 | CRC32C: 4 |
 * </pre>
 */
record Header(Kind kind, long journalId, Place place) {
    static final int BYTES = 64;
    static final int FORMAT_VERSION = 1;

    private static final long MAGIC = ByteBuffer.wrap("MILLRACE".getBytes(StandardCharsets.US_ASCII))
            .order(ByteOrder.LITTLE_ENDIAN)
            .getLong();
    private static final int CRC = BYTES - Integer.BYTES;

    enum Kind {
        IDENTITY(1),
        FORCED(2),
        SEGMENT(3),
        VERSION(4),
        CHECKPOINT(5),
        FAILED(6);

        private final int code;

        Kind(int code) {
            this.code = code;
        }
    }

    static ByteBuffer allocate(int bytes) {
        return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    static int crc(byte[] bytes, int offset, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, offset, length);
        return (int) crc.getValue();
    }

    /** Reads the header at the start of these bytes of a file. */
    static Header parse(byte[] bytes, Kind kind, Path file) throws IOException {
        ByteBuffer in = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        if (bytes.length < BYTES
                || in.getInt(CRC) != crc(bytes, 0, CRC)
                || in.getLong() != MAGIC
                || in.getInt() != kind.code) {
            throw new DamageException(file + " is damaged: its header is not as it was written");
        }
        int version = in.getInt();
        if (version != FORMAT_VERSION) {
            throw new IOException(file + " has format version " + version + ", and this release reads " + FORMAT_VERSION
                    + ": open it with a later release");
        }
        return new Header(kind, in.getLong(), new Place(in.getLong(), in.getLong(), in.getLong(), in.getLong()));
    }

    Header requireJournal(long id, Path file) throws DamageException {
        if (journalId != id) {
            throw new DamageException(file + " belongs to another journal");
        }
        return this;
    }

    byte[] toBytes() {
        byte[] bytes = new byte[BYTES];
        ByteBuffer out = ByteBuffer.wrap(bytes)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(MAGIC)
                .putInt(kind.code)
                .putInt(FORMAT_VERSION)
                .putLong(journalId)
                .putLong(place.sequence())
                .putLong(place.timeNs())
                .putLong(place.segment())
                .putLong(place.offset());
        out.putInt(CRC, crc(bytes, 0, CRC));
        return bytes;
    }
}
