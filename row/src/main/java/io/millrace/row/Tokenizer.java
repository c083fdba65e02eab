package io.millrace.row;

import io.millrace.row.internal.CardNumbers;
import io.millrace.row.internal.TokenShape;
import java.nio.charset.StandardCharsets;
import java.security.DigestException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;

/**
 * Computes tokens under one {@link MaskKey}, and allocates nothing. One thread at a time owns it.
 *
 * <p>It builds HMAC (RFC 2104) on a {@link MessageDigest}, because {@code Mac.doFinal} allocates.
 */
public final class Tokenizer {
    private static final int BLOCK_BYTES = 64;
    private static final int HASH_BYTES = 32;
    private static final byte[] DIGITS =
            "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_".getBytes(StandardCharsets.US_ASCII);

    /** No UTF-8 text has this byte, so the check value is the token of no value. */
    private static final byte[] CHECKED = {(byte) 0xFF};

    private final MessageDigest sha256 = newSha256();
    private final byte[] innerPad = new byte[BLOCK_BYTES];

    /** The outer pad, and then room for a hash. */
    private final byte[] outer = new byte[BLOCK_BYTES + HASH_BYTES];

    private final byte[] token = new byte[TokenShape.LENGTH];
    private final byte[] plainNumber = new byte[CardNumbers.MAX_PLAIN_DIGITS];
    private final String checkValue;

    Tokenizer(byte[] key) {
        byte[] block = Arrays.copyOf(key.length > BLOCK_BYTES ? sha256.digest(key) : key, BLOCK_BYTES);
        for (int i = 0; i < BLOCK_BYTES; i++) {
            innerPad[i] = (byte) (block[i] ^ 0x36);
            outer[i] = (byte) (block[i] ^ 0x5C);
        }
        System.arraycopy(
                TokenShape.PREFIX.getBytes(StandardCharsets.US_ASCII), 0, token, 0, TokenShape.PREFIX.length());
        hashExactly(CHECKED, 0, CHECKED.length);
        System.arraycopy(
                token,
                TokenShape.HASH_START,
                token,
                TokenShape.PREFIX.length(),
                TokenShape.HASH_START - TokenShape.PREFIX.length());
        checkValue = new String(token, StandardCharsets.US_ASCII);
    }

    /** A token that tells this key from any other. */
    String checkValue() {
        return checkValue;
    }

    /**
     * The ASCII token of a value's UTF-8 bytes, even if those are a token already. A whole number counts by its digits, however it is padded or grouped.
     * The array is the tokenizer's own, and valid until the next call.
     */
    public byte[] hash(byte[] value, int offset, int length) {
        int digits = CardNumbers.plainDigits(value, offset, length, plainNumber);
        return digits > 0 ? hashExactly(plainNumber, 0, digits) : hashExactly(value, offset, length);
    }

    /** The same for bytes of which each one counts, as an id's do. */
    public byte[] hashExactly(byte[] value, int offset, int length) {
        try {
            sha256.update(innerPad);
            sha256.update(value, offset, length);
            sha256.digest(outer, BLOCK_BYTES, HASH_BYTES);
            sha256.update(outer);
            sha256.digest(outer, BLOCK_BYTES, HASH_BYTES);
        } catch (DigestException e) {
            throw new IllegalStateException("SHA-256 has 32 bytes", e);
        }
        for (int from = BLOCK_BYTES, to = TokenShape.HASH_START; to < token.length; from += 3, to += 4) {
            int bits = (outer[from] & 0xFF) << 16 | (outer[from + 1] & 0xFF) << 8 | (outer[from + 2] & 0xFF);
            token[to] = DIGITS[bits >>> 18];
            token[to + 1] = DIGITS[(bits >>> 12) & 63];
            token[to + 2] = DIGITS[(bits >>> 6) & 63];
            token[to + 3] = DIGITS[bits & 63];
        }
        return token;
    }

    /** Whether the token at this offset has this key's mark. */
    public boolean isOwn(byte[] tokens, int offset) {
        for (int i = TokenShape.PREFIX.length(); i < TokenShape.HASH_START; i++) {
            if (tokens[offset + i] != token[i]) {
                return false;
            }
        }
        return true;
    }

    private static MessageDigest newSha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JVM has SHA-256", e);
        }
    }
}
