package io.millrace.connectors.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.connectors.files.internal.ReadSettings;
import io.millrace.connectors.files.internal.cell.TypeHints;
import io.millrace.connectors.files.internal.text.RowPlacement;
import io.millrace.row.Field;
import io.millrace.row.Schema;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.internal.RowBytes;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * How to read a file. Immutable: each method gives a changed copy, and any thread may use it.
 */
public final class ReadOptions {
    private static final System.Logger LOG = System.getLogger(FileSources.class.getName());

    private @Nullable FileFormat format;
    private @Nullable Schema schema;
    private List<String> alsoRead = List.of();
    private List<List<String>> expectedPaths = List.of();
    private @Nullable String timeField;
    private TypeHints hints = TypeHints.NONE;
    private ZoneId timeZone = ZoneOffset.UTC;
    private boolean follow;
    private boolean wholeRowsOnly;
    private @Nullable Character delimiter;
    private @Nullable Character decimalMark;
    private @Nullable DateOrder dateOrder;
    private RowPlacement placement = RowPlacement.UNSTATED;
    private Charset encoding = UTF_8;
    private @Nullable Decoder decoder;
    private int maxRowBytes = RowBytes.DEFAULT_MAX_BYTES;
    private Consumer<Diagnostic> onWarning = warning -> LOG.log(System.Logger.Level.WARNING, warning.toString());

    /** Gives a file's content from the bytes that are stored. Closing its result closes those. */
    @FunctionalInterface
    public interface Decoder {
        InputStream decode(InputStream stored) throws IOException;
    }

    private ReadOptions() {}

    /** UTF-8 and rows of up to 1 MiB, with all else taken from the file. */
    public static ReadOptions defaults() {
        return new ReadOptions();
    }

    /**
     * The format. By default the extension gives it; failing that, text that starts with a brace or
     * a bracket is JSON, and other text is CSV.
     */
    public ReadOptions format(FileFormat value) {
        return with(copy -> copy.format = Objects.requireNonNull(value, "format"));
    }

    /** The types of some or all columns. The others are inferred, and the file's order is kept. All of them, in order, also name the columns that no header does. */
    public ReadOptions schema(Schema value) {
        return with(copy -> copy.schema = Objects.requireNonNull(value, "schema"));
    }

    /** Names that a query uses. Those that a JSON sample lacks become JSON fields, NULL until they appear, with a warning.
     * An ambiguous CSV column that is not among them stays text, where otherwise the file is refused. */
    public ReadOptions alsoRead(Collection<String> names) {
        return with(copy -> copy.alsoRead =
                names.stream().filter(name -> !name.isEmpty()).distinct().toList());
    }

    /**
     * Nested keys that a query uses, such as {@code [data, p]}; a path stops before any array index. One whose first key
     * a JSON sample has, but which no sampled row holds, gets a warning. Keys match exactly.
     */
    public ReadOptions expectPaths(Collection<List<String>> paths) {
        return with(copy ->
                copy.expectedPaths = paths.stream().map(List::copyOf).distinct().toList());
    }

    /**
     * The field that holds event time. If a JSON sample writes it in a way that a job can't read from text, such as
     * {@code 20/03/2024 14:05}, it is read as a TIMESTAMP, as it would be in CSV.
     */
    public ReadOptions timeField(String name) {
        return with(copy -> copy.timeField = Objects.requireNonNull(name, "timeField"));
    }

    /** Says that the {@link #timeField} counts no units since 1970, so that its {@code 20240320} is a date. */
    public ReadOptions timeHasNoUnit() {
        return with(copy -> copy.hints = new TypeHints(true, hints.earlier()));
    }

    /** The schema of an earlier reading. Columns that are numbers or text in both keep the type that they had, whatever the sample now holds. */
    public ReadOptions typesLike(Schema earlier) {
        return with(
                copy -> copy.hints = new TypeHints(hints.timeHasNoUnit(), Objects.requireNonNull(earlier, "earlier")));
    }

    /**
     * The zone whose wall clock shows the times that have no offset; by default UTC. A time that the clock showed twice
     * is the earlier one, and one that it skipped moves on by the gap.
     */
    public ReadOptions timeZone(ZoneId value) {
        return with(copy -> copy.timeZone = Objects.requireNonNull(value, "timeZone"));
    }

    /**
     * Reads a regular file from its start and then as it grows, as a live source that never ends.
     * Opening waits for a first row. A file that takes its name is read next, and a rewrite fails the source. For a
     * stream or a pipe this only makes it a live source.
     */
    public ReadOptions follow() {
        return with(copy -> copy.follow = true);
    }

    /** For a regular file that is still being written, and is not followed: it ends before a row that is only half there. */
    public ReadOptions wholeRowsOnly() {
        return with(copy -> copy.wholeRowsOnly = true);
    }

    /** Whether a CSV input has a header. By default the file, the schema or the query's names have to prove it. */
    public ReadOptions header(boolean value) {
        return with(copy -> copy.placement = placement.withHeader(value));
    }

    /** What to do with CSV rows that look like totals. By default one that is proved to be a total is skipped, and any other is a bad row. */
    public ReadOptions totals(TotalsPolicy value) {
        return with(copy -> copy.placement = placement.withTotals(Objects.requireNonNull(value, "totals")));
    }

    /** The key of the JSON array whose elements are the rows, with dots before any nested keys. The document around it may be of any size. */
    public ReadOptions rowsIn(String path) {
        List<String> keys = List.of(path.split("\\.", -1));
        return with(copy -> copy.placement = placement.withRowsIn(keys));
    }

    /**
     * The keys that lead to a JSON array which a query reads only through {@code unnest}. A document past the row limit then gives a row for
     * each element, with that one in the array, and with the keys that {@link #alsoRead} and {@link #expectPaths} name.
     */
    public ReadOptions unnested(List<String> path) {
        return with(copy -> copy.placement = placement.withUnnested(path));
    }

    /** Names that a query uses, and that may be of this input or another, as in a join. They prove a CSV header that has one of them. */
    public ReadOptions mayRead(Collection<String> names) {
        return with(copy -> copy.placement = placement.withMayRead(names));
    }

    /** What separates CSV values; a space stands for any run of spaces. By default a comma, semicolon, tab, pipe or spaces are detected. */
    public ReadOptions delimiter(char value) {
        if (value == '"' || value == '\n' || value == '\r') {
            throw new IllegalArgumentException(
                    "a quote or a line break can't be the delimiter: give a character such as ',' or ';'");
        }
        return with(copy -> copy.delimiter = value);
    }

    /** The decimal mark, a point or a comma. The other of the two may then mark thousands. */
    public ReadOptions decimalMark(char value) {
        if (value != '.' && value != ',') {
            throw new IllegalArgumentException("'" + value + "' is not a decimal mark: give '.' or ','");
        }
        return with(copy -> copy.decimalMark = value);
    }

    /** How to read dates such as 03/04/2024. */
    public ReadOptions dateOrder(DateOrder value) {
        return with(copy -> copy.dateOrder = Objects.requireNonNull(value, "dateOrder"));
    }

    /** The encoding of a file that has no byte-order mark. */
    public ReadOptions encoding(Charset value) {
        return with(copy -> copy.encoding = Objects.requireNonNull(value, "encoding"));
    }

    /** For a regular file that is stored in another form, such as encrypted. It is read to its end, and never followed. */
    public ReadOptions decodedBy(Decoder value) {
        return with(copy -> copy.decoder = Objects.requireNonNull(value, "decoder"));
    }

    /** The longest record, as UTF-8 text, up to 64 MiB. A longer one is a bad row. */
    public ReadOptions maxRowBytes(int value) {
        if (value < 1 || value > RowBytes.MAX_BYTES) {
            throw new IllegalArgumentException(
                    "a row can't be limited to " + value + " bytes: give a size from 1 to " + RowBytes.MAX_BYTES);
        }
        return with(copy -> copy.maxRowBytes = value);
    }

    /** Takes warnings, on the thread that opens or reads the source. By default they go to {@link System.Logger}. */
    public ReadOptions onWarning(Consumer<String> value) {
        Objects.requireNonNull(value, "onWarning");
        return onDiagnostic(warning -> value.accept(warning.toString()));
    }

    /** Like {@link #onWarning}, for a program that words them itself. */
    public ReadOptions onDiagnostic(Consumer<Diagnostic> value) {
        return with(copy -> copy.onWarning = Objects.requireNonNull(value, "onDiagnostic"));
    }

    ReadOptions piped() {
        return with(copy -> copy.hints = new TypeHints(hints.timeHasNoUnit(), hints.earlier(), true));
    }

    @Nullable
    FileFormat givenFormat() {
        return format;
    }

    @Nullable
    Decoder decoder() {
        return decoder;
    }

    boolean takesWholeRowsOnly() {
        return wholeRowsOnly;
    }

    boolean follows() {
        return follow;
    }

    ReadSettings settings(String name, boolean live, boolean tabsLikely) {
        List<Field> all = schema == null ? List.of() : schema.fields();
        // The job fills the fields of kept digits.
        List<Field> declared = all.stream()
                .filter(field -> all.stream()
                        .flatMap(masked -> masked.type().keptDigits().stream())
                        .noneMatch(kept -> kept.field().equals(field.name())))
                .toList();
        return new ReadSettings(
                name,
                live,
                tabsLikely,
                declared,
                alsoRead,
                expectedPaths,
                timeField,
                hints,
                timeZone,
                delimiter,
                decimalMark,
                dateOrder,
                encoding,
                maxRowBytes,
                placement,
                onWarning);
    }

    private ReadOptions with(Consumer<ReadOptions> change) {
        ReadOptions copy = new ReadOptions();
        copy.format = format;
        copy.schema = schema;
        copy.alsoRead = alsoRead;
        copy.expectedPaths = expectedPaths;
        copy.timeField = timeField;
        copy.hints = hints;
        copy.timeZone = timeZone;
        copy.follow = follow;
        copy.wholeRowsOnly = wholeRowsOnly;
        copy.delimiter = delimiter;
        copy.decimalMark = decimalMark;
        copy.dateOrder = dateOrder;
        copy.encoding = encoding;
        copy.decoder = decoder;
        copy.placement = placement;
        copy.maxRowBytes = maxRowBytes;
        copy.onWarning = onWarning;
        change.accept(copy);
        return copy;
    }
}
