package io.millrace.pipelines.internal.pipe;

import io.millrace.pipelines.internal.document.SourcedText;
import io.millrace.pipelines.internal.flow.FieldNames;
import io.millrace.pipelines.internal.pipe.PipeSyntax.Argument;
import io.millrace.pipelines.internal.pipe.PipeSyntax.Pipe;
import io.millrace.pipelines.internal.pipe.PipeSyntax.Stage;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.internal.Suggestions;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads pipes. As in a shell, what a character means depends on where it stands, so this is no grammar for ANTLR. */
public final class PipeParser {
    public static final List<String> COMMANDS =
            List.of("cat", "cut", "each", "echo", "enrich", "geoip", "grep", "head", "join", "let", "sql", "wc");
    public static final int MAX_CHARS = 1 << 20;

    private static final int MAX_STAGES = 100;
    private static final Pattern FIRST_WORD = Pattern.compile("\\s*+([A-Za-z]*+)");
    private static final Pattern ROW = Pattern.compile("\\$?[A-Za-z_]\\w*+(?=\\s*+->)");

    private final PipeScanner in;
    private boolean inBlock;

    private PipeParser(SourcedText source) {
        in = new PipeScanner(source);
    }

    /** Whether a text is pipes rather than SQL. One that starts with a misspelt command still has a lone bar, or a word close to one. */
    public static boolean isPipe(String text) {
        Matcher first = FIRST_WORD.matcher(text);
        String word = first.lookingAt() ? first.group(1).toLowerCase(Locale.ROOT) : "";
        if (word.isEmpty()
                || Set.of("select", "with", "create", "insert", "execute", "begin", "set")
                        .contains(word)) {
            return text.stripLeading().startsWith("#");
        }
        return Suggestions.closest(word, COMMANDS).isPresent()
                || text.replace("||", "").contains("|");
    }

    /** The statements, or a {@link ValidationException}. */
    public static List<Pipe> parse(SourcedText source) {
        if (source.length() > MAX_CHARS) {
            throw new ValidationException(
                    source,
                    "the pipes have " + source.length() + " characters, past the limit of " + MAX_CHARS
                            + ": split them");
        }
        PipeParser parser = new PipeParser(source);
        List<Pipe> pipes = new ArrayList<>();
        for (parser.in.skip(true); !parser.in.atEnd(); parser.in.skip(true)) {
            if (!parser.in.take(";")) {
                pipes.add(parser.pipe());
            }
        }
        return pipes;
    }

    private Pipe pipe() {
        int start = in.at;
        List<Stage> stages = new ArrayList<>();
        do {
            in.skip(true);
            if (stages.size() == MAX_STAGES) {
                throw new ValidationException(
                        in.here(), "the pipe has more than " + MAX_STAGES + " commands: merge some");
            }
            stages.add(stage());
        } while (goesOn("|"));
        List<PipeSyntax.Redirect> redirects = new ArrayList<>();
        while (goesOn(">")) {
            boolean appends = in.take(">");
            in.skip(false);
            if (endsWord() || redirects.size() == MAX_STAGES) {
                throw new ValidationException(
                        in.here(),
                        "expected a file or a topic after >, up to " + MAX_STAGES + " in all, but found " + in.found());
            }
            redirects.add(new PipeSyntax.Redirect(word(), appends));
        }
        in.skip(inBlock);
        SourcedText text = in.source.slice(start, in.at);
        boolean inBackground = !inBlock && !in.sees("&&") && in.take("&");
        if (!inBackground && !in.atEnd() && (inBlock ? ";}" : ";\n").indexOf(in.peek()) < 0) {
            throw new ValidationException(
                    in.here(),
                    "didn't expect " + in.found() + " here: "
                            + (redirects.isEmpty()
                                    ? "a predicate goes in [brackets], and other text with such signs in quotes"
                                    : "redirects come last, and each has one target"));
        }
        return new Pipe(text, stages, redirects, inBackground);
    }

    /** A bar or a redirect may start the next line. */
    private boolean goesOn(String sign) {
        int before = in.at;
        in.skip(true);
        boolean found = !in.sees("||") && in.take(sign);
        in.at = found ? in.at : before;
        return found;
    }

    private Stage stage() {
        if (endsWord()) {
            String problem = "expected a command, such as cat or grep, but found " + in.found();
            throw new ValidationException(in.here(), problem);
        }
        SourcedText command = word().text();
        List<Argument> arguments = new ArrayList<>();
        for (in.skip(false); !endsWord() || in.sees("[") || in.sees("{"); in.skip(false)) {
            arguments.add(in.sees("[") ? bracket() : in.sees("{") ? block() : word());
        }
        return new Stage(command, arguments);
    }

    /** An ampersand inside a word is part of it, as in an address. */
    private boolean endsWord() {
        char next = in.source.charAt(in.at + 1);
        return in.atEnd()
                || PipeScanner.isSpace(in.peek())
                || "|;<>{}[]".indexOf(in.peek()) >= 0
                || (in.peek() == '&' && !Character.isLetter(next));
    }

    private PipeSyntax.Word word() {
        int start = in.at;
        List<PipeSyntax.Piece> pieces = new ArrayList<>(
                List.of(new PipeSyntax.Piece(in.takeTo(FieldNames.endOfPath(in.source.value(), start)), false)));
        boolean isQuoted = false;
        while (!endsWord()) {
            if (in.sees("\"") || in.sees("'")) {
                isQuoted = true;
                pieces.addAll(in.quoted());
            } else {
                pieces.add(in.sees("#{$") ? in.interpolated() : in.variable().orElseGet(this::bare));
            }
        }
        pieces.removeIf(piece -> piece.text().length() == 0);
        return new PipeSyntax.Word(in.source.slice(start, in.at), pieces, isQuoted);
    }

    private PipeSyntax.Piece bare() {
        in.at += in.sees("\\ ") ? 1 : 0;
        int start = in.at++;
        while (!endsWord() && "\"'$#\\".indexOf(in.peek()) < 0) {
            in.at++;
        }
        return new PipeSyntax.Piece(in.source.slice(start, in.at), false);
    }

    private PipeSyntax.Bracket bracket() {
        int start = in.at++;
        for (int depth = 1; depth > 0; ) {
            if (in.atEnd()) {
                throw new ValidationException(in.source.slice(start, start), "this [ has no closing ]");
            } else if (in.sees("\"") || in.sees("'")) {
                in.quoted();
            } else {
                depth += in.sees("[") ? 1 : in.sees("]") ? -1 : 0;
                in.at++;
            }
        }
        return new PipeSyntax.Bracket(in.source.slice(start + 1, in.at - 1));
    }

    private PipeSyntax.Block block() {
        SourcedText opening = in.takeTo(in.at + 1);
        if (inBlock) {
            throw new ValidationException(opening, "a block can't hold another: put one enrich after the other");
        }
        in.skip(true);
        Optional<SourcedText> row = in.take(ROW);
        if (row.isEmpty()) {
            String problem = "a block starts with a name for the row: { r -> echo $r.symbol }";
            throw new ValidationException(opening, problem);
        }
        in.skip(true);
        in.take("->");
        inBlock = true;
        Pipe body = pipe();
        inBlock = false;
        in.take(";");
        in.skip(true);
        if (!in.take("}")) {
            throw in.atEnd()
                    ? new ValidationException(opening, "this { has no closing }")
                    : new ValidationException(in.here(), "a block holds one pipe: end it with }");
        }
        return new PipeSyntax.Block(opening, row.get().value().replace("$", ""), body);
    }
}
