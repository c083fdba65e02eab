package io.millrace.query.internal.runtime.scalar;

import io.millrace.query.internal.runtime.Site;
import io.millrace.row.internal.Text;
import io.millrace.row.internal.TextBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** Hashes bytes with one algorithm. It allocates. */
public final class Hashes extends Site {
    private final TextBuffer out = new TextBuffer(false);
    private final MessageDigest digest;

    public Hashes(Context context, String algorithm) {
        super(context);
        try {
            digest = MessageDigest.getInstance(algorithm);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("this JVM has no " + algorithm + ": add a security provider that has", e);
        }
    }

    public Text hash(Text value) {
        return out.clear().put(HexFormat.of().formatHex(digest.digest(value.toArray())));
    }
}
