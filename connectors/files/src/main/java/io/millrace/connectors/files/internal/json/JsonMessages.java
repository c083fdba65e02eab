package io.millrace.connectors.files.internal.json;

import io.millrace.connectors.files.internal.ReadSettings;
import io.millrace.connectors.files.internal.RecordText;
import io.millrace.connectors.files.internal.cell.CellParsers;
import io.millrace.connectors.files.internal.cell.FieldReader;
import io.millrace.connectors.files.internal.cell.Notation;
import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.row.BadRowException;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.diagnostic.Diagnostic;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads messages that are one JSON object each, by the rules for a file's rows. One thread owns it. */
public final class JsonMessages {
    private final ReadSettings settings;
    private final Schema schema;
    private final List<Field> filled;
    private final Supplier<String> place;
    private final Message message;
    private final JsonRecordParser objects;
    private @Nullable JsonFields fields;

    /** It fills some of a schema's fields. {@code place} names the message at hand, for warnings. */
    public JsonMessages(ReadSettings settings, Schema schema, List<Field> filled, Supplier<String> place) {
        this.settings = settings;
        this.schema = schema;
        this.filled = filled;
        this.place = place;
        this.message = new Message(settings.maxRowBytes());
        this.objects = new JsonRecordParser(message, settings);
    }

    /** The schema that one message gives; empty if it is no JSON object. */
    public static Optional<Schema> infer(byte[] bytes, ReadSettings settings) throws IOException {
        Message message = new Message(settings.maxRowBytes());
        JsonRecordParser objects = new JsonRecordParser(message, settings);
        if (!message.load(bytes) || objects.parse() != null || objects.keys().isEmpty()) {
            return Optional.empty();
        }
        JsonInference inference = new JsonInference(settings);
        inference.observe(objects, 0);
        return Optional.of(inference.keys().schema());
    }

    /** Throws {@link BadRowException} with what is wrong, and leaves it to the caller to say where. */
    public void read(byte[] bytes, RowWriter row) throws IOException {
        Diagnostic broken = message.load(bytes)
                ? objects.parse()
                : FileMessages.badRow("the value is not UTF-8 text, so it is no JSON");
        if (broken != null) {
            throw new BadRowException(broken, "");
        }
        if (fields == null) {
            fields = new JsonFields(new JsonInference.Keys(schema, readers(objects.keys())), settings, place);
        }
        JsonFields.Mismatch mismatch = fields.fill(objects, row);
        if (mismatch != null) {
            throw new BadRowException(
                    mismatch.problem()
                            .prefixed("field "
                                    + FileMessages.quote(mismatch.field().name()) + ": "),
                    "");
        }
    }

    /** Warns of what has been passed over, once reading is at an end. */
    public void reportSkipped() {
        if (fields != null) {
            fields.reportUnread();
        }
    }

    /** The first message settles which keys stand for declared fields in another letter case. */
    private Map<String, FieldReader> readers(List<String> firstKeys) {
        CellParsers parsers = new CellParsers(settings.timeZone(), settings.dateOrder());
        Notation notation = new Notation(settings.decimalMark(), false, settings.dateOrder());
        Set<String> declared = settings.declared().stream().map(Field::name).collect(Collectors.toSet());
        Map<String, FieldReader> readers = new HashMap<>();
        for (Field field : filled) {
            boolean converts = declared.contains(field.name()) || field.type().equals(FieldType.TIMESTAMP);
            readers.put(field.name(), new FieldReader(field, converts, notation, parsers, settings.quoting()));
        }
        settings.declaredAmong(firstKeys)
                .forEach((key, field) -> readers.computeIfAbsent(key, unused -> readers.get(field.name())));
        return readers;
    }

    private static final class Message implements RecordText {
        private final CharsetDecoder decoder = StandardCharsets.UTF_8.newDecoder();
        private final int maxBytes;
        private CharBuffer chars = CharBuffer.allocate(0);
        private boolean tooLong;

        Message(int maxBytes) {
            this.maxBytes = maxBytes;
        }

        /** Says whether it is text. */
        boolean load(byte[] bytes) {
            tooLong = bytes.length > maxBytes;
            if (!tooLong && bytes.length > chars.capacity()) {
                chars = CharBuffer.allocate(2 * bytes.length);
            }
            return tooLong
                    || !decoder.reset()
                            .decode(ByteBuffer.wrap(bytes), chars.clear(), true)
                            .isError();
        }

        @Override
        public char[] chars() {
            return chars.array();
        }

        /** Past the byte-order mark that some producers on Windows send. */
        @Override
        public int start() {
            return chars.position() > 0 && chars.get(0) == '\uFEFF' ? 1 : 0;
        }

        @Override
        public int length() {
            return chars.position() - start();
        }

        @Override
        public String text() {
            return new String(chars(), start(), length());
        }

        @Override
        public boolean isTooLong() {
            return tooLong;
        }
    }
}
