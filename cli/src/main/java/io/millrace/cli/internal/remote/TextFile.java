package io.millrace.cli.internal.remote;

import io.millrace.pipelines.internal.UsageException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Reads a small file that an argument names. */
final class TextFile {
    private TextFile() {}

    static String read(String role, Path file, int maxBytes) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(maxBytes + 1);
            if (bytes.length > maxBytes) {
                throw new UsageException(role + " " + file + " is over the limit of " + maxBytes + " bytes");
            }
            return StandardCharsets.UTF_8
                    .newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString()
                    .replaceFirst("^\uFEFF", "");
        } catch (IOException e) {
            throw unreadable(role, file, e);
        }
    }

    static UsageException unreadable(String role, Path file, IOException cause) {
        String reason = cause.getMessage();
        if (cause instanceof NoSuchFileException) {
            reason = "there is no such file";
        } else if (cause instanceof AccessDeniedException) {
            reason = "this user may not read it";
        } else if (cause instanceof CharacterCodingException) {
            reason = "it is not UTF-8 text; save it as that";
        }
        return new UsageException("can't read " + role + " " + file + ": " + reason);
    }
}
