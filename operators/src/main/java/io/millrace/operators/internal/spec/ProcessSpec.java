package io.millrace.operators.internal.spec;

import io.millrace.operators.KeyedFunction;
import io.millrace.operators.internal.descriptor.StateDescriptor;
import io.millrace.operators.internal.descriptor.StateLayout;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.row.Schema;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link KeyedFunction}.
 *
 * @param text a compiled function as its front end writes it; null for a user's
 * @param holds all that a compiled function's state depends on, beside its keys and its states
 */
public record ProcessSpec(
        KeySelector keying,
        Schema output,
        Supplier<KeyedFunction> functions,
        List<StateDescriptor<?>> states,
        long ttlNs,
        boolean usesClock,
        @Nullable String text,
        String holds)
        implements KeyedSpec {
    @Override
    public boolean isCompiled() {
        return true;
    }

    @Override
    public StateLayout layout() {
        return new StateLayout("process", 2);
    }

    @Override
    public String definition() {
        String keys = Signatures.keys(keying.keys(), ttlNs);
        if (text != null) {
            return text + keys;
        }
        return "keyed function" + keys
                + (states.isEmpty()
                        ? ""
                        : states.stream()
                                .map(StateDescriptor::name)
                                .collect(Collectors.joining(", ", ", keeping ", "")));
    }

    @Override
    public String signature() {
        return definition() + " of " + keying.columns() + Signatures.states(states) + holds;
    }

    @Override
    public List<KeySelector> keyings() {
        return List.of(keying);
    }
}
