package io.millrace.query.internal.syntax;

import io.millrace.row.internal.RowText;
import org.antlr.v4.runtime.Token;

/** A range of a query's text. Immutable. */
public final class Span {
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

    /** The place before a char of any text. */
    public static Span at(String text, int charIndex) {
        int start = text.codePointCount(0, charIndex);
        return new Span(new SourceText(text), start, start);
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
        return printable(
                end - start <= MAX_BRIEF_CHARS
                        ? text()
                        : source.text(start, start + half) + " ... " + source.text(end - half, end));
    }

    /** The line of the start, from 1. */
    public int line() {
        return source.line(start);
    }

    /** The column of the start, in code points from 1. */
    public int column() {
        return source.column(start);
    }

    /** The line of the start, and a caret below it. */
    public String excerpt() {
        return source.excerpt(start);
    }

    /** A name or value of the user's in quotes, cut if it is long. */
    public static String quote(String text) {
        return "'" + RowText.shorten(text, MAX_BRIEF_CHARS) + "'";
    }

    /** The text with a space for each character that a terminal would act on or could not show. */
    public static String printable(String text) {
        StringBuilder shown = new StringBuilder();
        for (int i = 0; i < text.length(); i = text.offsetByCodePoints(i, 1)) {
            int codePoint = text.codePointAt(i);
            int type = Character.getType(codePoint);
            boolean hidden = type == Character.CONTROL || type == Character.FORMAT || type == Character.SURROGATE;
            shown.appendCodePoint(hidden ? ' ' : codePoint);
        }
        return shown.toString();
    }
}
