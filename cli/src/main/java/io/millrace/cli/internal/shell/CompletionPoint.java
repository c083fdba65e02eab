package io.millrace.cli.internal.shell;

import io.millrace.pipelines.internal.pipe.PipeParser;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jline.reader.CompletingParsedLine;

/** The word at the cursor, and what can stand there. It reads only the line, and doesn't change once it is made. */
final class CompletionPoint implements CompletingParsedLine {
    static final List<String> FIRST_WORDS = Stream.of(PipeParser.COMMANDS, ShellCommands.NAMES, List.of("SELECT"))
            .flatMap(List::stream)
            .toList();

    enum Kind {
        FIRST_WORD,
        PIPED_COMMAND,
        VARIABLE,
        PATH,
        FOLDER,
        /** A path or a variable, after FROM or JOIN. */
        SQL_SOURCE,
        FIELD,
        COLUMN,
        NOTHING
    }

    private static final Pattern NAME = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_]*");
    private static final Pattern SPECIAL = Pattern.compile("[|;<>{}\\[\\]&\"]+|^#|(?<!^)\\$|'");
    private static final String NAME_SIGNS = "_.$";

    private final String line;
    private final int cursor;

    private Kind kind = Kind.NOTHING;
    private int start;

    /** The quote that the word has opened, or empty. */
    private String quote = "";

    /** Statements whose fields can stand here. */
    private List<String> sources = List.of();

    CompletionPoint(String line, int cursor) {
        this.line = line;
        this.cursor = cursor;
        start = cursor;
        List<Statement> before = Statements.split(line.substring(0, cursor));
        Statement last = before.isEmpty() ? null : before.get(before.size() - 1);
        if (last == null || last.start() + last.text().length() < cursor) {
            kind = Kind.FIRST_WORD;
            return;
        }
        Statement whole = Statements.split(line.substring(last.start())).get(0);
        String text =
                line.substring(0, Math.max(cursor, last.start() + whole.text().length()));
        if (last.isSql()) {
            readSql(text, last.start());
        } else {
            readPipe(text, last.start());
        }
    }

    Kind kind() {
        return kind;
    }

    List<String> sources() {
        return sources;
    }

    private void readSql(String text, int from) {
        List<Token> before = Token.of(line.substring(0, cursor), from, true)
                .filter(token -> !token.is("\n"))
                .toList();
        Token last = before.get(before.size() - 1);
        if (last.isOpen(true) && !last.text().startsWith("`")) {
            return;
        }
        quote = last.isOpen(true) ? "`" : "";
        start = quote.isEmpty() ? back(c -> Character.isLetterOrDigit(c) || "_./~-".indexOf(c) >= 0) : last.start();
        if (before.stream()
                .filter(token -> token.end() <= start)
                .reduce((earlier, later) -> later)
                .filter(token -> token.is("from", "join"))
                .isPresent()) {
            kind = Kind.SQL_SOURCE;
            return;
        }
        start = quote.isEmpty() ? back(c -> Character.isLetterOrDigit(c) || c == '_') : start;
        kind = start == from ? Kind.FIRST_WORD : Kind.COLUMN;
        List<Token> all =
                Token.of(text, from, true).filter(token -> !token.is("\n")).toList();
        sources = IntStream.range(1, all.size())
                .filter(i -> all.get(i - 1).is("from", "join") && !all.get(i).is("("))
                .mapToObj(i -> "SELECT * FROM " + all.get(i).text())
                .toList();
    }

    private void readPipe(String text, int from) {
        List<Token> tokens = Token.of(line.substring(0, cursor), from, false)
                .filter(token -> !token.is("\n"))
                .toList();
        Token last = tokens.get(tokens.size() - 1);
        quote = last.isOpen(false) ? last.text().substring(0, 1) : "";
        boolean inWord =
                last.end() == cursor && (!quote.isEmpty() || !last.text().matches("(?s)[|&<>{}\\[\\]\"'].*|->"));
        start = inWord ? last.start() : cursor;
        PipePosition at = new PipePosition(from, tokens.subList(0, tokens.size() - (inWord ? 1 : 0)));
        if (at.command.isEmpty()) {
            kind = at.isFirst() ? Kind.FIRST_WORD : at.previous.equals("{") ? Kind.NOTHING : Kind.PIPED_COMMAND;
            return;
        }
        int name = back(c -> Character.isLetterOrDigit(c) || NAME_SIGNS.indexOf(c) >= 0);
        boolean startsName = name < cursor && (name == start || "(,=!~ {".indexOf(line.charAt(name - 1)) >= 0);
        boolean takesPath = at.previous.equals(">") || at.command.matches("cat|cd|ls|file|let");
        if (startsName && line.charAt(name) == '$') {
            boolean ofRow = line.substring(name, cursor).contains(".");
            settle(ofRow ? Kind.FIELD : Kind.VARIABLE, name, at.outerPipe(text));
        } else if (at.command.equals("sql") && !quote.isEmpty()) {
            settle(Kind.COLUMN, back(c -> Character.isLetterOrDigit(c) || c == '_'), at.pipe(text));
        } else if (!takesPath && startsName && quote.isEmpty() && line.charAt(name) == '.') {
            settle(Kind.FIELD, name, at.fieldSources(text));
        } else if (!takesPath
                && start == cursor
                && (at.inBracket || at.command.equals("cut") || at.previous.matches("-b|--by|--to"))) {
            settle(Kind.FIELD, cursor, at.fieldSources(text));
        } else if (!at.inBracket) {
            kind = at.command.equals("cd") ? Kind.FOLDER : Kind.PATH;
        }
    }

    private void settle(Kind found, int wordStart, List<String> statements) {
        kind = found;
        start = wordStart;
        quote = "";
        sources = statements;
    }

    private int back(IntPredicate belongs) {
        int at = cursor;
        while (at > 0 && belongs.test(line.charAt(at - 1))) {
            at--;
        }
        return at;
    }

    @Override
    public String word() {
        String raw = line.substring(start + quote.length(), cursor);
        return quote.isEmpty() ? raw.replace("\\ ", " ") : raw;
    }

    @Override
    public CharSequence escape(CharSequence candidate, boolean complete) {
        String text = candidate.toString();
        boolean inSql = kind == Kind.SQL_SOURCE || kind == Kind.COLUMN;
        String mark = !quote.isEmpty()
                ? quote
                : inSql && !text.isEmpty() && !NAME.matcher(text).matches() ? "`" : "";
        if (!mark.isEmpty()) {
            return mark + (inSql ? text.replace("`", "``") : text) + (complete ? mark : "");
        }
        return kind == Kind.PATH || kind == Kind.FOLDER
                ? SPECIAL.matcher(text)
                        .replaceAll(sign -> sign.group().equals("'") ? "\"$0\"" : "'$0'")
                        .replace(" ", "\\ ")
                : text;
    }

    @Override
    public int rawWordCursor() {
        return cursor - start;
    }

    @Override
    public int rawWordLength() {
        return cursor - start;
    }

    @Override
    public int wordCursor() {
        return word().length();
    }

    @Override
    public int wordIndex() {
        return 0;
    }

    @Override
    public List<String> words() {
        return List.of(word());
    }

    @Override
    public String line() {
        return line;
    }

    @Override
    public int cursor() {
        return cursor;
    }
}
