package io.millrace.operators.internal.automaton;

import io.millrace.row.diagnostic.Diagnosed;
import io.millrace.row.diagnostic.Diagnostic;

/** Says that a pattern's conditions read more than each partial match can carry. That may show only as the job starts, before any row. */
public final class OversizedConditionException extends IllegalArgumentException implements Diagnosed {
    private final transient Diagnostic diagnostic;

    public OversizedConditionException(String message) {
        super(message);
        this.diagnostic = Diagnostic.of(Diagnostic.Code.INVALID, message);
    }

    @Override
    public Diagnostic diagnostic() {
        return diagnostic;
    }
}
