package io.millrace.cli.internal.journal;

import io.millrace.pipelines.internal.UsageException;
import io.millrace.row.MaskKey;
import io.millrace.row.internal.TokenShape;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tells whether a token in a journal's state stands for a value that the user typed. One thread owns it. */
final class MaskedKey {
    private final Map<String, String> tokens = new HashMap<>();
    private @Nullable MaskKey key;

    boolean matches(String typed, String token) {
        if (MaskKey.isToken(typed)) {
            return typed.equals(token);
        }
        if (key == null) {
            key = keyOf(token);
        }
        return tokens.computeIfAbsent(typed, key::token).equals(token);
    }

    private static MaskKey keyOf(String token) {
        MaskKey found = UsageException.wording(MaskKey::fromEnvironment)
                .orElseThrow(() -> new UsageException("the state has masked keys, and there is no mask key: set "
                        + MaskKey.VARIABLE + " to the job's, or give --key a token"));
        if (!TokenShape.shareKey(token, found.checkValue())) {
            throw new UsageException(
                    "the state's keys were masked under another key: set " + MaskKey.VARIABLE + " to the job's");
        }
        return found;
    }
}
