package io.millrace.connectors.files.internal.json;

import io.millrace.connectors.files.internal.ReadSettings;
import io.millrace.connectors.files.internal.RecordText;
import io.millrace.connectors.files.internal.TextInput;
import io.millrace.connectors.files.internal.text.FileRemedies;
import io.millrace.connectors.files.internal.text.JsonText;
import io.millrace.row.diagnostic.DiagnosedIOException;
import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The lines of a log, which each end in a JSON object. What stands before that becomes the object's first key. */
public final class PrefixedJson implements JsonRecords {
    private static final int PROVING_LINES = 20;
    private static final Pattern OBJECT_START = Pattern.compile("\\{\\s*+(?:\"|(?<empty>})\\s*+$)");
    private static final Pattern NUMBER = Pattern.compile("(0|[1-9]\\d{0,18})(\\.\\d{1,9})?");

    private final TextInput input;
    private final AssembledRecord record;
    private String prefix = "";

    PrefixedJson(TextInput input) {
        this.input = input;
        this.record = new AssembledRecord(input);
    }

    /** Refuses an input most of whose first lines are such, unless the settings are those of a table. It leaves the input where it is. */
    public static void refuseIfSuch(TextInput input, ReadSettings settings) throws IOException {
        TextInput.Mark start = input.mark();
        int first = JsonScanner.nextChar(input);
        boolean isJson = first == '{' || (first == '[' && !Character.isLetterOrDigit(JsonScanner.nextChar(input)));
        input.rewind(start);
        if (isJson || settings.delimiter() != null || settings.placement().hasHeader() != null) {
            return;
        }
        PrefixedJson records = new PrefixedJson(input);
        int lines = 0;
        int prefixed = 0;
        String example = "";
        while (lines < (settings.live() ? 1 : PROVING_LINES) && records.next()) {
            String prefix = records.prefix;
            // JSON may be a table's last column, under a header or a schema.
            boolean mayBeCell = !prefix.isEmpty()
                    && ",;\t|".indexOf(prefix.charAt(prefix.length() - 1)) >= 0
                    && (lines > prefixed || !settings.declared().isEmpty());
            lines++;
            if (!prefix.isBlank()
                    && !mayBeCell
                    && new JsonRecordParser(records.record, settings).parse() == null
                    && prefixed++ == 0) {
                example = settings.where(input.line()) + " has " + settings.quote(prefix.strip());
            }
        }
        input.rewind(start);
        if (2 * prefixed > lines) {
            throw new DiagnosedIOException(
                    example + " before its JSON, as a log does",
                    FileRemedies.FORMAT.advise("read it with", "prefixed-jsonl"));
        }
    }

    @Override
    public RecordText text() {
        return record;
    }

    @Override
    public boolean next() throws IOException {
        if (!PlainJson.nextLine(input)) {
            return false;
        }
        String line = input.text();
        Matcher object = OBJECT_START.matcher(line);
        prefix = object.find() ? line.substring(0, object.start()) : "";
        String value = prefix.strip();
        if (value.isEmpty()) {
            record.set("", 0, "");
        } else {
            String member = "{\"log_prefix\":" + (NUMBER.matcher(value).matches() ? value : JsonText.string(value));
            record.set(object.group("empty") == null ? member + "," : member, object.start() + 1, "");
        }
        return true;
    }
}
