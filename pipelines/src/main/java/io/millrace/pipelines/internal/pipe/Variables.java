package io.millrace.pipelines.internal.pipe;

import io.millrace.pipelines.internal.document.SourcedText;
import io.millrace.pipelines.internal.flow.FieldNames;
import io.millrace.pipelines.internal.pipe.PipeSyntax.Piece;
import io.millrace.pipelines.internal.pipe.PipeSyntax.Word;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.internal.Suggestions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** What {@code let} has bound and, in a block, the name of its row. Immutable. */
public final class Variables {
    public static final Variables NONE = new Variables(Map.of(), "", "");

    /** Digits with a leading zero are text, as in a file. */
    static final Pattern NUMBER = Pattern.compile("-?(?:0|[1-9]\\d*+)(?:\\.\\d++)?(?:[eE][-+]?\\d++)?");

    private static final Pattern LET = Pattern.compile("([A-Za-z_]\\w*)\\s*=");

    private final Map<String, Value> values;
    private final String row;

    /** What goes before a field of the row in SQL. */
    private final String rowQualifier;

    private record Value(String text, boolean isQuoted) {}

    private Variables(Map<String, Value> values, String row, String rowQualifier) {
        this.values = values;
        this.row = row;
        this.rowQualifier = rowQualifier;
    }

    public static boolean isLet(PipeSyntax.Pipe pipe) {
        return pipe.stages().get(0).command().value().equals("let");
    }

    /** These and the one that a {@code let} binds. */
    public Variables after(PipeSyntax.Pipe let) {
        PipeSyntax.Stage stage = let.stages().get(0);
        PipeScanner in = new PipeScanner(let.text());
        in.take("let");
        in.skip(false);
        Optional<SourcedText> name = in.take(LET);
        List<PipeSyntax.Argument> value =
                name.isEmpty() || let.stages().size() > 1 || !let.redirects().isEmpty()
                        ? List.of()
                        : PipeParser.parse(in.here().compose("let ", in.takeTo(in.source.length())))
                                .get(0)
                                .stages()
                                .get(0)
                                .arguments();
        if (value.size() != 1 || !(value.get(0) instanceof Word word)) {
            throw new ValidationException(
                    stage.command(), "let binds a name to one path, text or number: let src = trades.csv");
        }
        Map<String, Value> more = new TreeMap<>(values);
        more.put(
                name.orElseThrow().value().replaceAll("[\\s=]", ""),
                new Value(text(word).value(), isQuoted(word)));
        return new Variables(more, row, rowQualifier);
    }

    public Map<String, String> values() {
        Map<String, String> texts = new TreeMap<>();
        values.forEach((name, value) -> texts.put(name, value.text));
        return texts;
    }

    Variables inBlock(String rowName, String qualifier) {
        return new Variables(values, rowName, qualifier);
    }

    boolean usesRow(Word word) {
        return word.pieces().stream().anyMatch(this::isRow);
    }

    /** A word whose text is known before any row. */
    public SourcedText text(Word word) {
        return word.text().join("", word.pieces().stream().map(this::text).toList());
    }

    /** A word as a value in SQL. */
    SourcedText sql(Word word) {
        if (!usesRow(word)) {
            SourcedText text = text(word);
            return !isQuoted(word) && NUMBER.matcher(text.value()).matches()
                    ? word.text().with(text.value())
                    : word.text().with(text.value()).asLiteral();
        }
        List<SourcedText> parts = word.pieces().stream()
                .map(piece -> isRow(piece) ? field(piece) : text(piece).asLiteral())
                .toList();
        return parts.size() == 1 && !word.isQuoted()
                ? parts.get(0)
                : word.text().compose("concat(", word.text().join(", ", parts), ")");
    }

    private boolean isQuoted(Word word) {
        return word.isQuoted()
                || word.pieces().stream().anyMatch(piece -> piece.isVariable() && valueOf(piece).isQuoted);
    }

    private boolean isRow(Piece piece) {
        return piece.isVariable() && nameOf(piece).equals(row);
    }

    private SourcedText field(Piece piece) {
        SourcedText path = piece.text().slice(row.length(), piece.text().length());
        if (path.length() == 0) {
            throw new ValidationException(
                    piece.text(), "$" + row + " is a whole row: name one of its fields, as in $" + row + ".price");
        }
        return path.compose(rowQualifier, FieldNames.sql(path));
    }

    /** What looks like a path after any other variable is text, as in {@code $day.csv}. */
    private SourcedText text(Piece piece) {
        SourcedText written = piece.text();
        return piece.isVariable()
                ? written.with(valueOf(piece).text
                        + written.value().substring(nameOf(piece).length()))
                : written;
    }

    private Value valueOf(Piece piece) {
        String name = nameOf(piece);
        Value value = values.get(name);
        if (isRow(piece)) {
            throw new ValidationException(
                    piece.text(),
                    "this is settled before any row comes, so it can't use $" + row
                            + ": use the row in echo, or in a predicate's ==");
        } else if (value == null) {
            throw new ValidationException(
                    piece.text(),
                    "there is no variable $" + name + ": " + (row.isEmpty() ? "" : "this block's row is $" + row + "; ")
                            + Suggestions.closest(name, values.keySet())
                                    .map(close -> "did you mean $" + close + "?")
                                    .orElse("bind it with let, or put text that has a $ in quotes"));
        }
        return value;
    }

    private static String nameOf(Piece piece) {
        return piece.text().value().replaceFirst("(?s)\\..*", "");
    }
}
