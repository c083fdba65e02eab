package io.millrace.cli.internal.shell;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where some tokens of a pipe leave off: in which command, after which others. It doesn't change once it is made. */
final class PipePosition {
    /** That of the stage at hand, or empty if its name is still to come. */
    String command = "";

    String previous = "";
    boolean inBracket;

    /** Where the pipe starts that holds the stage, which in a block is the block's own. */
    private int pipeStart;

    private int stageStart;
    private @Nullable Outer outer;

    private record Outer(int pipeStart, int stageStart, String command) {}

    PipePosition(int from, List<Token> tokens) {
        pipeStart = from;
        stageStart = from;
        tokens.forEach(this::pass);
    }

    boolean isFirst() {
        return outer == null && stageStart == pipeStart;
    }

    /** The stages before this one, if there are any. */
    List<String> pipe(String text) {
        return stagesOf(text, pipeStart, stageStart);
    }

    /** In a block, the stages that give it its row. */
    List<String> outerPipe(String text) {
        return outer == null ? List.of() : stagesOf(text, outer.pipeStart, outer.stageStart);
    }

    /** The stages before this one or else, since a first stage names its own source, a cat of each word that could be that. */
    List<String> fieldSources(String text) {
        if (stageStart > pipeStart && !previous.equals("--to")) {
            return pipe(text);
        }
        return Token.of(text, stageStart, false)
                .takeWhile(token -> !token.is("|", "}"))
                .skip(1)
                .filter(token -> token.text().matches("(?s)[\\p{L}\\p{N}_/~$\"'].*|\\.\\.?/.*"))
                .map(token -> "cat " + token.text())
                .toList();
    }

    private void pass(Token token) {
        if (token.is("[", "]")) {
            inBracket = token.is("[");
        } else if (token.is("{")) {
            outer = new Outer(pipeStart, stageStart, command);
            command = "";
        } else if (token.is("}") && outer != null) {
            pipeStart = outer.pipeStart;
            stageStart = outer.stageStart;
            command = outer.command;
            outer = null;
        } else if (token.is("|", "->") && !inBracket) {
            stageStart = token.end();
            pipeStart = token.is("->") ? stageStart : pipeStart;
            command = "";
        } else if (command.isEmpty()) {
            command = token.text();
        }
        previous = token.text();
    }

    private static List<String> stagesOf(String text, int from, int nextStage) {
        return nextStage > from ? List.of(text.substring(from, nextStage - "|".length())) : List.of();
    }
}
