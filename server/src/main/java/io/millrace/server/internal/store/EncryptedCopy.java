package io.millrace.server.internal.store;

import io.millrace.journal.PrivateFiles;
import io.millrace.row.MaskKey;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Arrays;
import javax.crypto.Cipher;
import javax.crypto.CipherInputStream;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * A copy of a table's file that has a masked field, which only the mask key opens.
 *
 * <pre>
 * | a mark: 8 | the key's check value: 24 | a random counter: 16 | the file, in AES-256-CTR |
 * </pre>
 */
public final class EncryptedCopy {
    private static final byte[] MARK = "\0MRMASK1".getBytes(StandardCharsets.US_ASCII);
    private static final int COUNTER_BYTES = 16;
    private static final int CHUNK_BYTES = 1 << 16;
    private static final SecureRandom RANDOM = new SecureRandom();

    /** No UTF-8 text has this byte, so no value's token gives the cipher's key away. */
    private static final byte[] PURPOSE = {(byte) 0xFE};

    private EncryptedCopy() {}

    public static void write(Path file, Path copy) throws IOException {
        MaskKey key = key();
        byte[] counter = new byte[COUNTER_BYTES];
        RANDOM.nextBytes(counter);
        try (InputStream bytes = new CipherInputStream(Files.newInputStream(file), cipher(key, counter));
                OutputStream out =
                        Channels.newOutputStream(PrivateFiles.open(copy).truncate(0))) {
            out.write(MARK);
            out.write(key.checkValue().getBytes(StandardCharsets.US_ASCII));
            out.write(counter);
            bytes.transferTo(out);
        }
    }

    public static boolean isOne(Path copy) throws IOException {
        try (InputStream bytes = Files.newInputStream(copy)) {
            return Arrays.equals(bytes.readNBytes(MARK.length), MARK);
        }
    }

    /** The file's content. If it throws, it has closed the copy. */
    public static InputStream decode(InputStream copy) throws IOException {
        try {
            MaskKey key = key();
            byte[] check = key.checkValue().getBytes(StandardCharsets.US_ASCII);
            copy.skipNBytes(MARK.length);
            if (!Arrays.equals(copy.readNBytes(check.length), check)) {
                throw new IOException(
                        "a masked table was applied under another mask key: start the server with that one in "
                                + MaskKey.VARIABLE);
            }
            return new CipherInputStream(copy, cipher(key, copy.readNBytes(COUNTER_BYTES)));
        } catch (IOException e) {
            try (copy) {
                throw e;
            }
        }
    }

    public static boolean differs(Path copy, Path file) throws IOException {
        try (InputStream old = decode(Files.newInputStream(copy));
                InputStream now = Files.newInputStream(file)) {
            byte[] chunk;
            do {
                chunk = old.readNBytes(CHUNK_BYTES);
                if (!Arrays.equals(chunk, now.readNBytes(CHUNK_BYTES))) {
                    return true;
                }
            } while (chunk.length > 0);
            return false;
        }
    }

    private static MaskKey key() throws IOException {
        return MaskKey.fromEnvironment()
                .orElseThrow(() ->
                        new IOException("a table has a masked field, and there is no mask key: start the server with "
                                + MaskKey.VARIABLE));
    }

    /** In this mode, encrypting and decrypting are the same. */
    private static Cipher cipher(MaskKey key, byte[] counter) throws IOException {
        try {
            byte[] secret = MessageDigest.getInstance("SHA-256")
                    .digest(key.newTokenizer().hashExactly(PURPOSE, 0, PURPOSE.length));
            Cipher cipher = Cipher.getInstance("AES/CTR/NoPadding");
            cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(secret, "AES"), new IvParameterSpec(counter));
            return cipher;
        } catch (GeneralSecurityException e) {
            throw new IOException(
                    "the copy of a masked table is cut short: restore the server's folder, or delete the pipeline", e);
        }
    }
}
