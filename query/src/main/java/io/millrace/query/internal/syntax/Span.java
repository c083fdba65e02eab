package io.millrace.query.internal.syntax;

import io.millrace.row.diagnostic.TextPosition;
import io.millrace.row.internal.RowText;
import java.util.Optional;
import org.antlr.v4.runtime.Token;

/** A range of a query's text. Immutable. */
public final class Span implements Located {
    private static final int MAX_BRIEF_CHARS = 100;

    private final SourceText source;
    private final int start;
    private final int end;

    Span(SourceText source, int start, int end) {
        this.source = source;
        this.start = start;
        this.end = end;
    }

    /** All of a text that is no part of a query. */
    public static Span whole(String text) {
        SourceText source = new SourceText(text);
        return new Span(source, 0, source.length());
    }

    static Span of(SourceText source, Token first, Token last) {
        return new Span(source, first.getStartIndex(), last.getStopIndex() + 1);
    }

    /** From this span's start to the other's end. */
    public Span through(Span last) {
        return new Span(source, start, last.end);
    }

    public int start() {
        return start;
    }

    /** The index just past its last code point. */
    public int end() {
        return end;
    }

    /** The text, with one space for each run of spaces and comments. */
    public String text() {
        return source.text(start, end);
    }

    /** The text on one line and, if it is long, without its middle: for messages. */
    public String brief() {
        int half = MAX_BRIEF_CHARS / 2;
        return RowText.printable(
                end - start <= MAX_BRIEF_CHARS
                        ? text()
                        : source.text(start, start + half) + " ... " + source.text(end - half, end));
    }

    @Override
    public Optional<TextPosition> position() {
        return Optional.of(source.position(start));
    }

    /** A name or value of the user's in quotes, cut if it is long. */
    public static String quote(String text) {
        return "'" + RowText.shorten(text, MAX_BRIEF_CHARS) + "'";
    }

    /** A range of a text, in code points. */
    public static Span of(String text, int start, int end) {
        return new Span(new SourceText(text), start, end);
    }
}
