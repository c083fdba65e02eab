package io.millrace.pipelines.internal.document;

import io.millrace.query.internal.function.BuiltIns;
import io.millrace.query.internal.script.CheckedScript;
import io.millrace.query.internal.syntax.Located;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.diagnostic.TextPosition;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Text of which each char knows its place in the document that a user wrote, so that a fault in generated SQL is shown there. Immutable. */
public final class SourcedText implements Located {
    /** The offset of a char that is in no document. */
    public static final int NOWHERE = -1;

    private final String document;
    private final String value;

    /** One for each char, and one for the end. */
    private final int[] offsets;

    /** A script is immutable, so two threads that both parse it do no harm. */
    private @Nullable CheckedScript script;

    private SourcedText(String document, String value, int[] offsets) {
        this.document = document;
        this.value = value;
        this.offsets = offsets;
    }

    /** A whole document. */
    public static SourcedText whole(String document) {
        return new SourcedText(
                document, document, IntStream.rangeClosed(0, document.length()).toArray());
    }

    /** Text that is in no document, such as a flag's value. */
    public static SourcedText of(String value) {
        return new SourcedText("", "", new int[] {NOWHERE}).with(value);
    }

    /** Other text, with an offset in this one's document for each char, and one for the end. */
    SourcedText derived(String other, int[] otherOffsets) {
        return new SourcedText(document, other, otherOffsets);
    }

    @Override
    public Optional<TextPosition> position() {
        return offsets[0] == NOWHERE ? Optional.empty() : Optional.of(new TextPosition(document, offsets[0]));
    }

    public String value() {
        return value;
    }

    public int length() {
        return value.length();
    }

    /** The char at an index, or 0 past the end. */
    public char charAt(int index) {
        return index < value.length() ? value.charAt(index) : 0;
    }

    public int offsetAt(int index) {
        return offsets[index];
    }

    /** Whether one of its chars, or its end, stands at a place of the document. */
    public boolean covers(int offset) {
        return offset != NOWHERE && Arrays.stream(offsets).anyMatch(own -> own == offset);
    }

    public SourcedText slice(int from, int to) {
        return derived(value.substring(from, to), Arrays.copyOfRange(offsets, from, to + 1));
    }

    /** Other text, all of it at this one's start. */
    public SourcedText with(String other) {
        int[] same = new int[other.length() + 1];
        Arrays.fill(same, offsets[0]);
        return derived(other, same);
    }

    /** The parts end to end. A part is a text, which keeps its places, or else stands at this one's start. */
    public SourcedText compose(Object... parts) {
        return join(
                "",
                Arrays.stream(parts)
                        .map(part -> part instanceof SourcedText text ? text : with(part.toString()))
                        .toList());
    }

    /** The parts with a separator between them, which stands at the end of the part before it. */
    public SourcedText join(String separator, List<SourcedText> parts) {
        String shared = document.isEmpty()
                ? parts.stream()
                        .map(part -> part.document)
                        .filter(text -> !text.isEmpty())
                        .findFirst()
                        .orElse("")
                : document;
        StringBuilder joined = new StringBuilder();
        IntStream.Builder places = IntStream.builder();
        int end = offsets[0];
        for (int i = 0; i < parts.size(); i++) {
            for (int k = 0; i > 0 && k < separator.length(); k++) {
                places.add(end);
            }
            SourcedText given = parts.get(i);
            // A shell's variable may hold a part of an earlier statement.
            SourcedText part = given.document.isEmpty() || given.document.equals(shared) ? given : with(given.value);
            joined.append(i > 0 ? separator : "").append(part.value);
            Arrays.stream(part.offsets, 0, part.length()).forEach(places);
            end = part.offsets[part.length()];
        }
        return new SourcedText(
                shared, joined.toString(), places.add(end).build().toArray());
    }

    /** The text as a name in SQL. */
    public SourcedText asName() {
        return with("`" + value.replace("`", "``") + "`");
    }

    /** The text as a string in SQL. */
    public SourcedText asLiteral() {
        return with("'" + value.replace("'", "''") + "'");
    }

    /** The place of a span of this text, taken as SQL. */
    public SourcedText at(Span span) {
        int index = value.offsetByCodePoints(0, Math.min(span.start(), value.codePointCount(0, value.length())));
        return slice(index, index);
    }

    /** The text as a SQL script. It is parsed at the first call, which throws a {@link ValidationException} if it is wrong. */
    public CheckedScript script() {
        CheckedScript parsed = script;
        if (parsed == null) {
            parsed = asSql(text -> new CheckedScript(text, BuiltIns.FUNCTIONS));
            script = parsed;
        }
        return parsed;
    }

    /** Does some work on this text as SQL, and moves its errors to their places in the document. */
    public <T> T asSql(Function<String, T> work) {
        try {
            return work.apply(value);
        } catch (ValidationException refusal) {
            // A whole document is shown as the refusal has it, with any secrets hidden.
            throw refusal.where() instanceof Span span && !value.equals(document) ? refusal.movedTo(at(span)) : refusal;
        }
    }

    @Override
    public String toString() {
        return value;
    }
}
