package io.millrace.engine.internal.graph;

import io.millrace.engine.InvalidPipelineException;
import io.millrace.row.MaskKey;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.Remedy;
import io.millrace.row.diagnostic.Setting;
import io.millrace.row.internal.TokenShape;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A pipeline's {@link MaskKey}: the one that it was given, or else the environment's, which is read when it is first needed. Any thread may use it. */
public final class PipelineKey {
    private static final Remedy GIVE = Remedy.of("set " + MaskKey.VARIABLE + " to a secret of " + MaskKey.MIN_BYTES
            + " characters or more, as 'openssl rand -hex 32' prints");

    private static final Setting IN_JAVA = new Setting(Setting.Scope.CODE, "maskKey", "Pipeline.maskKey");

    private final Set<String> tokens = new LinkedHashSet<>();
    private @Nullable MaskKey key;

    public synchronized void set(MaskKey given) {
        if (key != null && !key.equals(given)) {
            throw new InvalidPipelineException(
                    "the pipeline already uses another mask key: give it one, before any query is added");
        }
        key = given;
    }

    public synchronized Optional<MaskKey> find() {
        if (key == null) {
            try {
                key = MaskKey.fromEnvironment().orElse(null);
            } catch (IllegalArgumentException tooShort) {
                throw new InvalidPipelineException(String.valueOf(tooShort.getMessage()), tooShort);
            }
        }
        return Optional.ofNullable(key);
    }

    /** The key, if it has been given or read. */
    public synchronized Optional<MaskKey> known() {
        return Optional.ofNullable(key);
    }

    /** What a masked field holds for a value that a caller looks up. A token needs no key. */
    public String tokenOf(String field, CharSequence value) {
        return MaskKey.isToken(value) && known().isEmpty()
                ? value.toString()
                : require("the key field '" + field + "' is masked").token(value);
    }

    /** {@code need} says what it is for, such as {@code 'card' is masked}. */
    public MaskKey require(String need) {
        return find().orElseThrow(() -> new InvalidPipelineException(missing(need)));
    }

    private static Diagnostic missing(String need) {
        return Diagnostic.of(
                Diagnostic.Code.INVALID, need + ", and there is no mask key", GIVE, IN_JAVA.advise("give one with"));
    }

    /** Notes a token that a query compares a masked field with. */
    public synchronized void note(String token) {
        tokens.add(token);
    }

    /** Refuses a query whose tokens could match no value of the key that has this {@link MaskKey#checkValue}. */
    public synchronized void checkTokens(String checkValue) {
        for (String token : tokens) {
            if (!TokenShape.shareKey(token, checkValue)) {
                throw new InvalidPipelineException(
                        "the query has '" + token
                                + "', which is a token of another mask key and would match nothing: write the clear value, or use that key");
            }
        }
    }
}
