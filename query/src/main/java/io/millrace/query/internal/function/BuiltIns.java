package io.millrace.query.internal.function;

import io.millrace.query.internal.bind.FunctionDefinition;
import io.millrace.query.internal.bind.FunctionRegistry;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** The registry of every built-in function. */
public final class BuiltIns {
    public static final FunctionRegistry FUNCTIONS =
            new FunctionRegistry(Stream.of(GroupFunctions.all(), ScalarFunctions.all())
                    .flatMap(List::stream)
                    .sorted(Comparator.comparing(FunctionDefinition::group))
                    .toList());

    private BuiltIns() {}
}
