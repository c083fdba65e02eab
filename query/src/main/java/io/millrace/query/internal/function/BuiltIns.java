package io.millrace.query.internal.function;

import io.millrace.query.internal.bind.Definition;
import io.millrace.query.internal.bind.Functions;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** The registry of every built-in function. */
public final class BuiltIns {
    public static final Functions FUNCTIONS = new Functions(Stream.of(GroupFunctions.all(), ScalarFunctions.all())
            .flatMap(List::stream)
            .sorted(Comparator.comparing(Definition::group))
            .toList());

    private BuiltIns() {}
}
