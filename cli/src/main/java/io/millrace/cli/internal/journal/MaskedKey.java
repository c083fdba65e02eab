package io.millrace.cli.internal.journal;

import io.millrace.pipelines.internal.UsageException;
import io.millrace.row.MaskKey;
import java.util.HashMap;
import java.util.Map;

/** Tells whether a token in a journal's state stands for a value that the user typed. Only a clear value needs the key. One thread owns it. */
final class MaskedKey {
    private final String journalsCheck;
    private final Map<String, String> tokens = new HashMap<>();

    MaskedKey(String journalsCheck) {
        this.journalsCheck = journalsCheck;
    }

    boolean matches(String typed, String token) {
        return token.equals(
                MaskKey.isToken(typed) ? typed : tokens.computeIfAbsent(typed, clear -> key().token(clear)));
    }

    private MaskKey key() {
        MaskKey key = UsageException.wording(MaskKey::fromEnvironment)
                .orElseThrow(() -> new UsageException("the state has masked keys, and there is no mask key: set "
                        + MaskKey.VARIABLE + " to the job's, or give --key a token"));
        if (!key.checkValue().equals(journalsCheck)) {
            throw new UsageException(
                    "the state's keys were masked under another key: set " + MaskKey.VARIABLE + " to the job's");
        }
        return key;
    }
}
