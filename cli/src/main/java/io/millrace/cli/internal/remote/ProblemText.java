package io.millrace.cli.internal.remote;

import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.server.internal.api.Problem;
import java.util.List;

/** Words the problems of pipeline files as compilers do, so that editors and CI can jump to them. */
final class ProblemText {
    private ProblemText() {}

    static void tell(Terminal terminal, List<Problem> problems) {
        for (Problem problem : problems) {
            String place = problem.getFile().isEmpty() ? "millrace" : problem.getFile();
            terminal.say(Terminal.printable(place)
                    + (problem.getLine() == 0 ? "" : ":" + problem.getLine() + ":" + problem.getColumn())
                    + (problem.getWarning() ? ": warning: " : ": error: ")
                    + (problem.getNode().isEmpty() ? "" : "node '" + Terminal.printable(problem.getNode()) + "': ")
                    + problem.getMessage()
                    // A tab would be written with two characters, and the caret would miss.
                    + (problem.getExcerpt().isEmpty()
                            ? ""
                            : "\n" + problem.getExcerpt().replace('\t', ' ')));
        }
    }

    static long errorsIn(List<Problem> problems) {
        return problems.stream().filter(problem -> !problem.getWarning()).count();
    }
}
