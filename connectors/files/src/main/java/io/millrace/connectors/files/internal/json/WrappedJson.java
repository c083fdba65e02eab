package io.millrace.connectors.files.internal.json;

import io.millrace.connectors.files.internal.ReadSettings;
import io.millrace.connectors.files.internal.RecordText;
import io.millrace.connectors.files.internal.TextInput;
import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.connectors.files.internal.text.FileRemedies;
import io.millrace.connectors.files.internal.text.JsonText;
import io.millrace.row.diagnostic.DiagnosedIOException;
import io.millrace.row.diagnostic.Remedy;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The elements of the array that some keys lead to, in documents of any size. Each is a record: by itself or, for a query that unnests the array,
 * alone in that array, in a document that has only the other keys which the query reads.
 */
final class WrappedJson implements JsonRecords {
    private static final int MAX_KEYS_SHOWN = 50;
    private static final String ENDERS = ",]}\r\n";

    private final TextInput input;
    private final ReadSettings settings;
    private final JsonScanner scanner;
    private final AssembledRecord record;
    private final List<String> path;
    private final boolean keepsDocument;

    /** What the query reads beside the array, each as the keys that lead to a sibling of the array or of an object around it. */
    private final Set<List<String>> wanted = new LinkedHashSet<>();

    private final Set<List<String>> missing = new LinkedHashSet<>();
    private final Set<String> otherKeys = new LinkedHashSet<>();
    private final StringBuilder opening = new StringBuilder();
    private String before = "";
    private String after = "";

    /** How many of the objects around the array are open. */
    private int depth;

    private boolean inArray;
    private boolean hasFoundArray;

    WrappedJson(TextInput input, ReadSettings settings) {
        this.input = input;
        this.settings = settings;
        this.scanner = new JsonScanner(input, settings.maxRowBytes());
        this.record = new AssembledRecord(input);
        this.keepsDocument = settings.placement().rowsIn().isEmpty();
        this.path = keepsDocument
                ? settings.placement().unnested()
                : settings.placement().rowsIn();
        Stream.concat(settings.alsoRead().stream().map(List::of), settings.expectedPaths().stream())
                .filter(used -> keepsDocument)
                .forEach(this::want);
    }

    @Override
    public RecordText text() {
        return record;
    }

    @Override
    public boolean next() throws IOException {
        for (int c = scanner.peek(); c >= 0; c = scanner.peek()) {
            if (inArray && c != ']') {
                scanner.readValue(ENDERS);
                record.set(before, 0, after);

                return true;
            }
            if (inArray) {
                input.read();
                inArray = false;
            } else if (depth > 0 && c == '}') {
                input.read();
                depth--;

            } else if (depth > 0) {
                takeMember();
            } else if (c == '{') {
                input.read();
                depth = 1;
                opening.setLength(0);
                opening.append('{');
                missing.addAll(wanted);
            } else if (c == '[' || c == ']') {
                // The documents may themselves be an array's elements.
                input.read();
            } else {
                throw invalid("an object");
            }
        }
        if (depth > 0 && !input.isSampling()) {
            throw new IOException(
                    settings.where(input.line())
                            + ": the JSON document has no closing '}', so the file may be cut short: copy or download it again");
        }
        if (depth == 0 && !hasFoundArray && !otherKeys.isEmpty() && !input.isSampling()) {
            throw noArray();
        }
        return false;
    }

    private void want(List<String> used) {
        for (int i = 0; i < Math.min(used.size(), path.size()); i++) {
            if (!used.get(i).equals(path.get(i))) {
                wanted.add(used.subList(0, i + 1));
                return;
            }
        }
    }

    private void takeMember() throws IOException {
        scanner.readValue(": \t\r\n");
        String written = input.text();
        int colon = scanner.peek();
        input.read();
        int first = scanner.peek();
        if (first < 0) {
            return;
        }
        if (colon != ':' || !written.startsWith("\"")) {
            throw invalid("a key and a colon");
        }
        String key = JsonText.display(written);
        boolean isLast = depth == path.size();
        if (key.equals(path.get(depth - 1)) && first != 'n') {
            if (first != (isLast ? '[' : '{')) {
                throw invalid((isLast ? "an array" : "an object") + " under the key " + FileMessages.quote(key));
            }
            opening.append(written).append(':').append((char) input.read());
            if (isLast) {
                enterArray();
            } else {
                depth++;
            }
            return;
        }
        scanner.readValue(ENDERS);
        List<String> own =
                Stream.concat(path.stream().limit(depth - 1L), Stream.of(key)).toList();
        if (!input.isTooLong() && missing.remove(own)) {
            opening.append(written).append(':').append(input.text()).append(',');
        }
        if (otherKeys.size() < MAX_KEYS_SHOWN) {
            otherKeys.add(settings.quoting().quoteKey(String.join(".", own)));
        }
    }

    private void enterArray() throws IOException {
        if (!missing.isEmpty()) {
            throw new DiagnosedIOException(
                    settings.name() + " is past the row limit, so it is read one element of " + shownPath()
                            + " at a time, but the query reads "
                            + FileMessages.quote(
                                    String.join(".", missing.iterator().next()))
                            + ", which is too long or doesn't come before that array",
                    Remedy.of("leave it out of the query"),
                    FileRemedies.MAX_ROW_SIZE.advise("raise"));
        }
        inArray = true;
        hasFoundArray = true;
        before = keepsDocument ? opening.toString() : "";
        after = keepsDocument ? "]" + "}".repeat(depth) : "";
    }

    private IOException noArray() {
        return new IOException(settings.name() + " has no array under " + shownPath() + ": name another key. It has "
                + String.join(", ", otherKeys));
    }

    private IOException invalid(String expected) {
        return new IOException(settings.where(input.line()) + ": the rows are to be in " + shownPath()
                + ", so the JSON should have " + expected + " here: correct the file, or name another key");
    }

    private String shownPath() {
        return FileMessages.quote(String.join(".", path));
    }
}
