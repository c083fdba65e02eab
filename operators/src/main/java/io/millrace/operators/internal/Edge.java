package io.millrace.operators.internal;

import java.lang.invoke.MethodHandles;

/**
 * The way from a step to its readers, which counts the rows. A short step does the two things itself, since the JIT inlines only fifteen
 * calls deep.
 */
public interface Edge extends Operator {
    Counter rows();

    Operator readers();

    static Edge of(Specializer specializer, Counter rows, Operator readers) {
        return specializer.newInstance(MethodHandles.lookup(), EdgeTemplate.class, Edge.class, null, rows, readers);
    }
}
