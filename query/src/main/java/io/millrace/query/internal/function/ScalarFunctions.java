package io.millrace.query.internal.function;

import io.millrace.query.internal.bind.FunctionDefinition;
import io.millrace.query.internal.function.address.AddressFunctions;
import java.util.List;
import java.util.stream.Stream;

/** The functions of one row. */
final class ScalarFunctions {
    private ScalarFunctions() {}

    static List<FunctionDefinition> all() {
        return Stream.of(
                        MathFunctions.all(),
                        TextFunctions.all(),
                        PatternFunctions.all(),
                        AddressFunctions.all(),
                        ConversionFunctions.all(),
                        TimeFunctions.all(),
                        ConditionalFunctions.all(),
                        JsonFunctions.all(),
                        ArrayFunctions.all())
                .flatMap(List::stream)
                .toList();
    }
}
