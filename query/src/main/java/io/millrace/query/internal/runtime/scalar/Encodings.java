package io.millrace.query.internal.runtime.scalar;

import io.millrace.row.internal.Text;
import io.millrace.row.internal.TextBuffer;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.Locale;

/** Encodes and decodes. It allocates. */
public final class Encodings extends ParsedArgumentSite<Encoding> {
    private final TextBuffer out = new TextBuffer(false);

    public Encodings(Context context, ArgumentParser<Encoding> parser) {
        super(context, parser);
    }

    public Text encode(Text value, Text encoding) {
        return out.clear().put(read(encoding).encode(value.toArray()));
    }

    public Text decode(Text text, Text encoding) {
        Encoding kind = read(encoding);
        try {
            byte[] bytes = kind.decode(new String(text.toArray(), StandardCharsets.ISO_8859_1));
            return out.clear().put(StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)));
        } catch (IllegalArgumentException | CharacterCodingException e) {
            throw mismatch("UTF-8 text in the " + kind.name().toLowerCase(Locale.ROOT) + " encoding", text);
        }
    }
}
