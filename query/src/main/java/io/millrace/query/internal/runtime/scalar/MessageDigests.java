package io.millrace.query.internal.runtime.scalar;

import io.millrace.query.internal.runtime.CallSite;
import io.millrace.row.internal.Text;
import io.millrace.row.internal.TextBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** Hashes bytes with one algorithm. It allocates. */
public final class MessageDigests extends CallSite {
    private final TextBuffer out = new TextBuffer(false);
    private final MessageDigest digest;

    public MessageDigests(Context context, String algorithm) {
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
