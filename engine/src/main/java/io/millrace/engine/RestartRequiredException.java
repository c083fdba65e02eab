package io.millrace.engine;

import io.millrace.row.diagnostic.Diagnosed;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.Remedy;
import java.util.List;

/**
 * Says that a change can't be made {@linkplain Job#update while the job runs}. The old version runs on, and the new pipeline is unused: close
 * the job, and start that pipeline on its journal.
 */
public final class RestartRequiredException extends RuntimeException implements Diagnosed {
    private final transient List<String> obstacles;

    /** Takes each thing that stands in the way. */
    public RestartRequiredException(List<String> obstacles) {
        super(diagnosticOf(obstacles).toString());
        this.obstacles = List.copyOf(obstacles);
    }

    /** Each thing that stands in the way, fit to show to a user. */
    public List<String> obstacles() {
        return obstacles;
    }

    @Override
    public Diagnostic diagnostic() {
        return diagnosticOf(obstacles);
    }

    private static Diagnostic diagnosticOf(List<String> obstacles) {
        return Diagnostic.of(
                Diagnostic.Code.INVALID,
                "this change can't be made while the job runs, since " + String.join("; and ", obstacles),
                Remedy.of("stop the job, and start the new pipeline on its journal"));
    }
}
