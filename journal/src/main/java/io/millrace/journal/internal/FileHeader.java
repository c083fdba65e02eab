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
record FileHeader(Kind kind, int version, long journalId, LogPosition place) {
    static final int BYTES = 64;

    private static final int FIRST_VERSION = 1;

    private static final long MAGIC = ByteBuffer.wrap("MILLRACE".getBytes(StandardCharsets.US_ASCII))
            .order(ByteOrder.LITTLE_ENDIAN)
            .getLong();
    private static final int CRC = BYTES - Integer.BYTES;

    /** Each kind is read in every format version from the first up to its newest, in which it is written. */
    enum Kind {
        IDENTITY(1, 1),
        FORCED(2, 1),
        SEGMENT(3, 1),
        VERSION(4, 2),
        CHECKPOINT(5, 2),
        FAILED(6, 1),
        STOPPED(7, 1);

        private final int code;
        private final int newestVersion;

        Kind(int code, int newestVersion) {
            this.code = code;
            this.newestVersion = newestVersion;
        }
    }

    /** The header of a new file. */
    FileHeader(Kind kind, long journalId, LogPosition place) {
        this(kind, kind.newestVersion, journalId, place);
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
    static FileHeader parse(byte[] bytes, Kind kind, Path file) throws IOException {
        ByteBuffer in = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        if (bytes.length < BYTES
                || in.getInt(CRC) != crc(bytes, 0, CRC)
                || in.getLong() != MAGIC
                || in.getInt() != kind.code) {
            throw new DamageException(file + " is damaged: its header is not as it was written");
        }
        int version = in.getInt();
        if (version < FIRST_VERSION || version > kind.newestVersion) {
            throw new IOException(file + " has format version " + version + ", and this release reads "
                    + (kind.newestVersion == FIRST_VERSION ? "" : FIRST_VERSION + " to ") + kind.newestVersion
                    + ": open it with a later release");
        }
        return new FileHeader(
                kind, version, in.getLong(), new LogPosition(in.getLong(), in.getLong(), in.getLong(), in.getLong()));
    }

    boolean isOfEarlierFormat() {
        return version < kind.newestVersion;
    }

    FileHeader requireJournal(long id, Path file) throws DamageException {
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
                .putInt(version)
                .putLong(journalId)
                .putLong(place.sequence())
                .putLong(place.timeNs())
                .putLong(place.segment())
                .putLong(place.offset());
        out.putInt(CRC, crc(bytes, 0, CRC));
        return bytes;
    }
}
