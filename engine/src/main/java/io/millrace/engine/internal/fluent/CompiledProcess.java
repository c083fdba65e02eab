package io.millrace.engine.internal.fluent;

import io.millrace.operators.KeyedFunction;
import io.millrace.operators.State;
import io.millrace.row.Schema;
import java.util.List;
import java.util.function.Supplier;

/**
 * A keyed function that a front end has compiled. It gives each row's results at once, unless it waits for its stream's firings.
 *
 * @param holds all that its state depends on, beside its keys and its states' schemas
 * @param functions gives each thread an instance of its own
 * @param counts whether a result that comes again would count twice
 */
public record CompiledProcess(
        String kind,
        String holds,
        Schema output,
        Supplier<KeyedFunction> functions,
        List<State<?>> states,
        boolean usesClock,
        boolean counts) {}
