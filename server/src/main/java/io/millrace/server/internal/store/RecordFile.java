package io.millrace.server.internal.store;

import com.google.protobuf.Message;
import com.google.protobuf.util.JsonFormat;
import io.millrace.journal.PrivateFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HexFormat;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;

/** A file of one line with its format's version and the CRC32C of the rest, and then a message as JSON. It is replaced whole or not at all. */
final class RecordFile {
    private static final int VERSION = 2;
    private static final Pattern HEADER = Pattern.compile("millrace-server (\\d{1,9}) ([0-9a-f]{8})\n");

    private RecordFile() {}

    static void write(Path file, Message message) throws IOException {
        String json = JsonFormat.printer().print(message) + "\n";
        replace(file, "millrace-server " + VERSION + " " + checksum(json) + "\n" + json);
    }

    static <B extends Message.Builder> B read(Path file, B builder) throws IOException {
        String text = new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
        Matcher header = HEADER.matcher(text);
        if (header.lookingAt() && Integer.parseInt(header.group(1)) > VERSION) {
            throw new IOException(file + " has format " + header.group(1) + ", and this Millrace reads up to " + VERSION
                    + ": run a newer one");
        }
        if (!header.lookingAt() || !checksum(text.substring(header.end())).equals(header.group(2))) {
            throw new IOException(file + " is damaged, or has been edited: restore it from a copy");
        }
        JsonFormat.parser().merge(text.substring(header.end()), builder);
        return builder;
    }

    static void replace(Path file, String text) throws IOException {
        Path unfinished = file.resolveSibling(file.getFileName() + PrivateFiles.UNFINISHED);
        try (FileChannel channel = PrivateFiles.open(unfinished)) {
            PrivateFiles.write(channel.truncate(0), ByteBuffer.wrap(text.getBytes(StandardCharsets.UTF_8)), 0);
            channel.force(true);
        }
        Files.move(unfinished, file, StandardCopyOption.ATOMIC_MOVE);
        PrivateFiles.force(Objects.requireNonNull(file.getParent()));
    }

    private static String checksum(String text) {
        CRC32C crc = new CRC32C();
        crc.update(text.getBytes(StandardCharsets.UTF_8));
        return HexFormat.of().toHexDigits((int) crc.getValue());
    }
}
