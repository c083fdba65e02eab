package io.millrace.row;

import io.millrace.row.internal.TokenShape;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The secret that turns the values of {@linkplain FieldType#MASKED_STRING masked fields} into tokens. Millrace never stores or shows it. Whoever has
 * it can find a card's number from its token by trying them all, so keep it apart from the journal. Immutable; any thread may use it.
 */
public final class MaskKey {
    /** The environment variable that gives the key to a pipeline which has been given none. */
    public static final String VARIABLE = "MILLRACE_MASK_KEY";

    /** The length of the shortest key. */
    public static final int MIN_BYTES = 32;

    private final byte[] secret;
    private final String checkValue;

    private MaskKey(byte[] secret, String name) {
        if (secret.length < MIN_BYTES) {
            throw new IllegalArgumentException(
                    name + " has " + secret.length + " bytes, which could be guessed: give at least " + MIN_BYTES
                            + " random ones, as 'openssl rand -hex 32' prints");
        }
        this.secret = secret;
        this.checkValue = new Tokenizer(secret).checkValue();
    }

    /**
     * A key of these bytes, which are copied.
     *
     * @throws IllegalArgumentException if there are fewer than {@link #MIN_BYTES}
     */
    public static MaskKey of(byte[] secret) {
        return new MaskKey(secret.clone(), "the mask key");
    }

    /** A key of this text's UTF-8 bytes, without the white space around it. */
    public static MaskKey of(String secret) {
        return of(bytesOf(secret));
    }

    /** The key whose text is in {@link #VARIABLE}; empty if that is not set, or blank. */
    public static Optional<MaskKey> fromEnvironment() {
        return Optional.ofNullable(System.getenv(VARIABLE))
                .filter(text -> !text.isBlank())
                .map(text -> new MaskKey(bytesOf(text), VARIABLE));
    }

    /** Whether the text is a token, of any key. */
    public static boolean isToken(CharSequence text) {
        return TokenShape.isToken(text);
    }

    /**
     * What a masked field holds for this value. A token of this key is returned as it is. This allocates, so call it as the pipeline is built.
     *
     * @throws IllegalArgumentException if the value is a token of another key
     */
    public String token(CharSequence value) {
        String text = value.toString();
        if (!isToken(text)) {
            byte[] utf8 = text.getBytes(StandardCharsets.UTF_8);
            return new String(newTokenizer().hash(utf8, 0, utf8.length), StandardCharsets.US_ASCII);
        }
        if (!TokenShape.shareKey(text, checkValue)) {
            throw new IllegalArgumentException(
                    "'" + text + "' is a token of another mask key, and would match nothing: give the clear value");
        }
        return text;
    }

    /** The tokens of these values, to look masked fields up in. */
    public TokenList tokens(Collection<? extends CharSequence> values) {
        return new TokenList(values.stream().map(this::token).toList());
    }

    /** Text that tells this key from any other, and gives nothing away. A journal stores it. */
    public String checkValue() {
        return checkValue;
    }

    /** A tokenizer for one thread, which unlike {@link #token} makes no garbage. */
    public Tokenizer newTokenizer() {
        return new Tokenizer(secret);
    }

    private static byte[] bytesOf(String secret) {
        return secret.strip().getBytes(StandardCharsets.UTF_8);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof MaskKey key && checkValue.equals(key.checkValue);
    }

    @Override
    public int hashCode() {
        return checkValue.hashCode();
    }

    @Override
    public String toString() {
        return "a mask key";
    }
}
