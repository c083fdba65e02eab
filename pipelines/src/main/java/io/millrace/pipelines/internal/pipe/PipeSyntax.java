package io.millrace.pipelines.internal.pipe;

import io.millrace.pipelines.internal.document.SourcedText;
import java.util.List;

/** Pipes as they were written. */
public final class PipeSyntax {
    private PipeSyntax() {}

    /**
     * One statement.
     *
     * @param text all of it
     * @param inBackground whether it ends in {@code &}
     */
    public record Pipe(SourcedText text, List<Stage> stages, List<Redirect> redirects, boolean inBackground) {}

    /** A command and its arguments. */
    public record Stage(SourcedText command, List<Argument> arguments) {}

    /** {@code > target}, or {@code >> target}. */
    public record Redirect(Word target, boolean appends) {}

    /** What follows a command. */
    public sealed interface Argument {
        /** The argument's text, as the user wrote it. */
        SourcedText text();
    }

    /** Bare or quoted text, or several of those with no space between. */
    public record Word(SourcedText text, List<Piece> pieces, boolean isQuoted) implements Argument {}

    /** Text, or a variable's name with any path after it. */
    public record Piece(SourcedText text, boolean isVariable) {}

    /** {@code [ ... ]}, without the brackets. */
    public record Bracket(SourcedText text) implements Argument {}

    /** <code>{ row -> pipe }</code>. */
    public record Block(SourcedText text, String row, Pipe body) implements Argument {}
}
