package io.millrace.engine.internal.mask;

import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.request.RequestDraft;
import io.millrace.row.Tokenizer;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.Utf8;
import java.util.Arrays;
import org.agrona.concurrent.UnsafeBuffer;

/** Replaces a request id that holds one of its row's masked values, since journals and checkpoints keep ids. It allocates nothing. One thread at a time owns it. */
public final class MaskedRequestIds {
    /** A shorter value could be part of an id by chance. */
    private static final int MIN_SECRET_BYTES = 6;

    private final Tokenizer tokenizer;
    private final Column[] secrets;
    private final ClearValue value = new ClearValue();
    private final UnsafeBuffer utf8 = new UnsafeBuffer(new byte[RequestDraft.MAX_ID_BYTES]);
    private final StringBuilder token = new StringBuilder();

    public MaskedRequestIds(InputNode input) {
        this.tokenizer = InputMask.keyOf(input).newTokenizer();
        this.secrets = Arrays.stream(Column.allOf(input.declared()))
                .filter(column -> column.type().isMasked())
                .toArray(Column[]::new);
    }

    /** The id, or its token, which is valid until the next call. An id that no check takes is returned as it is. */
    public CharSequence of(CharSequence id, FlatRow clear) {
        long length = Utf8.length(id);
        if (length < MIN_SECRET_BYTES || length > utf8.capacity()) {
            return id;
        }
        Utf8.encode(id, utf8, 0);
        for (Column secret : secrets) {
            if (clear.has(secret)
                    && value.of(clear, secret).length() >= MIN_SECRET_BYTES
                    && value.isIn(utf8.byteArray(), 0, (int) length)) {
                token.setLength(0);
                for (byte unit : tokenizer.hashExactly(utf8.byteArray(), 0, (int) length)) {
                    token.append((char) unit);
                }
                return token;
            }
        }
        return id;
    }
}
