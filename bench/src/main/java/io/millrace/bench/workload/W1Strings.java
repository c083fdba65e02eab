package io.millrace.bench.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Locale;
import java.util.stream.IntStream;

/** {@link W1}, with each key spelt as text of twelve characters. A result's digest is that of the number in its key. */
public final class W1Strings extends W1 {
    public static final int NAME_BYTES = 12;
    private static final String PREFIX = "ACCT-";

    /** By key. */
    public final String[] names;

    /** The same in UTF-8, for the hand-written loop. */
    public final byte[][] utf8Names;

    public W1Strings() {
        super(KEYS);
        names = IntStream.range(0, KEYS)
                .mapToObj(key -> String.format(Locale.ROOT, "%s%07d", PREFIX, key))
                .toArray(String[]::new);
        utf8Names = Arrays.stream(names).map(name -> name.getBytes(UTF_8)).toArray(byte[][]::new);
    }

    /** The key that a name spells. */
    public static long keyOf(byte[] utf8Name) {
        long key = 0;
        for (int i = PREFIX.length(); i < NAME_BYTES; i++) {
            key = key * 10 + utf8Name[i] - '0';
        }
        return key;
    }
}
