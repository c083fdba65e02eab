package io.millrace.connectors.files.internal.output;

import io.millrace.connectors.files.internal.text.FileMessages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/** Keeps an output file from all but its owner. */
public final class OwnerOnly {
    private static final Set<PosixFilePermission> MODE = PosixFilePermissions.fromString("rw-------");

    private OwnerOnly() {}

    /** A new file has its mode from the start, since whoever opened it before a change could go on reading. */
    public static void make(Path path) throws IOException {
        try {
            if (Files.exists(path)) {
                Set<PosixFilePermission> mode = Files.getPosixFilePermissions(path);
                if (mode.retainAll(MODE)) {
                    Files.setPosixFilePermissions(path, mode);
                }
            } else {
                Files.newByteChannel(
                                path,
                                Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE),
                                PosixFilePermissions.asFileAttribute(MODE))
                        .close();
            }
        } catch (IOException e) {
            throw new IOException(
                    "can't write " + path + " for its owner alone: " + FileMessages.reason(e) + "; name another file",
                    e);
        }
    }
}
