package io.millrace.pipelines.internal.pipe;

import io.millrace.pipelines.internal.document.SourcedText;
import io.millrace.pipelines.internal.flow.FieldNames;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A place in a pipe's text, and the reading of what pipes and their predicates share. One thread owns it. */
final class PipeScanner {
    private static final Pattern VARIABLE = Pattern.compile("\\$[A-Za-z_]\\w*");

    final SourcedText source;
    int at;

    PipeScanner(SourcedText source) {
        this.source = source;
    }

    /** The current char, or 0 at the end of the text. */
    char peek() {
        return source.charAt(at);
    }

    boolean atEnd() {
        return at >= source.length();
    }

    boolean sees(String text) {
        return source.value().startsWith(text, at);
    }

    boolean take(String text) {
        boolean found = sees(text);
        at += found ? text.length() : 0;
        return found;
    }

    Optional<SourcedText> take(Pattern pattern) {
        Matcher found = pattern.matcher(source.value()).region(at, source.length());
        return found.lookingAt() ? Optional.of(takeTo(found.end())) : Optional.empty();
    }

    SourcedText takeTo(int end) {
        SourcedText taken = source.slice(at, end);
        at = end;
        return taken;
    }

    SourcedText here() {
        return source.slice(at, at);
    }

    /** What stands here, for a message. */
    String found() {
        return atEnd()
                ? "the end"
                : Span.quote(Character.toString(source.value().codePointAt(at)));
    }

    /** Passes spaces and comments and, if it {@code crossesLines}, line breaks. A backslash hides one. */
    void skip(boolean crossesLines) {
        while (!atEnd()) {
            if (peek() == '#' && !sees("#{$")) {
                int end = source.value().indexOf('\n', at);
                at = end < 0 ? source.length() : end;
            } else if (isSpace(peek()) && (crossesLines || peek() != '\n')) {
                at++;
            } else if (!take("\\\n") && !take("\\\r\n")) {
                return;
            }
        }
    }

    static boolean isSpace(char c) {
        return Character.isWhitespace(c) || Character.isSpaceChar(c);
    }

    /** {@code $name} and any path after it, without the dollar. */
    Optional<PipeSyntax.Piece> variable() {
        int start = at;
        return take(VARIABLE).map(name -> {
            at = FieldNames.endOfPath(source.value(), at);
            return new PipeSyntax.Piece(source.slice(start + 1, at), true);
        });
    }

    /** Single quotes hold their text as it is. Double quotes know variables and a few escapes, and keep any other backslash. */
    List<PipeSyntax.Piece> quoted() {
        SourcedText opening = here();
        char quote = source.charAt(at++);
        List<PipeSyntax.Piece> pieces = new ArrayList<>();
        int start = at;
        while (peek() != quote) {
            int end = at;
            int escape = peek() == '\\' ? "\"\\#nt".indexOf(source.charAt(at + 1)) : -1;
            if (atEnd()) {
                throw new ValidationException(opening, "this text has no closing " + quote);
            } else if (quote == '"' && (escape >= 0 || sees("#{$"))) {
                pieces.add(new PipeSyntax.Piece(source.slice(start, end), false));
                pieces.add(
                        escape >= 0
                                ? new PipeSyntax.Piece(
                                        takeTo(at + 2).with("\"\\#\n\t".substring(escape, escape + 1)), false)
                                : interpolated());
                start = at;
            } else {
                at++;
            }
        }
        pieces.add(new PipeSyntax.Piece(source.slice(start, at++), false));
        return pieces;
    }

    PipeSyntax.Piece interpolated() {
        SourcedText opening = takeTo(at + 2);
        return variable()
                .filter(unused -> take("}"))
                .orElseThrow(() -> new ValidationException(
                        opening, "write a variable in text as #{$name}, or a row's field as #{$r.field}"));
    }
}
