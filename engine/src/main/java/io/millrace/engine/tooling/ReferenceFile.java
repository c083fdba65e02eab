package io.millrace.engine.tooling;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/**
 * A file that a pipeline's results depend on, such as a MaxMind database. Its content is part of the pipeline's version, and a journal keeps a copy. Immutable.
 *
 * @param sha256 of its content, in hexadecimal
 */
public record ReferenceFile(Path path, String sha256) {
    /** The file as it is now. */
    public static ReferenceFile of(Path path) throws IOException {
        return new ReferenceFile(path, transfer(path, OutputStream.nullOutputStream()));
    }

    /** Writes its content out, and then throws if that is no longer what it was. */
    public void copyTo(OutputStream out) throws IOException {
        if (!transfer(path, out).equals(sha256)) {
            throw new IOException(path + " no longer has the SHA-256 " + sha256
                    + ": if it has just been replaced, try again, and else restore it from a copy");
        }
    }

    private static String transfer(Path path, OutputStream out) throws IOException {
        try (InputStream file = Files.newInputStream(path)) {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            new DigestInputStream(file, digest).transferTo(out);
            return HexFormat.of().formatHex(digest.digest());
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
    }
}
