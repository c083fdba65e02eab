package io.millrace.query.internal.pipe;

import io.millrace.query.internal.flow.Text;
import java.util.List;

/** Pipes as they were written. */
public final class Syntax {
    private Syntax() {}

    /**
     * One statement.
     *
     * @param text all of it
     * @param inBackground whether it ends in {@code &}
     */
    public record Pipe(Text text, List<Stage> stages, List<Redirect> redirects, boolean inBackground) {}

    /** A command and its arguments. */
    public record Stage(Text command, List<Argument> arguments) {}

    /** {@code > target}, or {@code >> target}. */
    public record Redirect(Word target, boolean appends) {}

    /** What follows a command. */
    public sealed interface Argument {
        /** As it was written. */
        Text text();
    }

    /** Bare or quoted text, or several of those with no space between. */
    public record Word(Text text, List<Piece> pieces, boolean isQuoted) implements Argument {}

    /** Text, or a variable's name with any path after it. */
    public record Piece(Text text, boolean isVariable) {}

    /** {@code [ ... ]}, without the brackets. */
    public record Bracket(Text text) implements Argument {}

    /** <code>{ row -> pipe }</code>. */
    public record Block(Text text, String row, Pipe body) implements Argument {}
}
