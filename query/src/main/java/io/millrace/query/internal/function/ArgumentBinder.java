package io.millrace.query.internal.function;

import io.millrace.query.internal.bind.FunctionCall;
import io.millrace.query.internal.runtime.CallSite;
import io.millrace.query.internal.runtime.scalar.ArgumentParser;
import io.millrace.query.internal.runtime.scalar.BadArgumentException;
import io.millrace.query.internal.syntax.ValidationException;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes call sites with an argument such as a pattern or a unit. A literal is parsed at once, and any other value for
 * each row.
 */
record ArgumentBinder<T, S extends CallSite>(
        Class<S> type, BiFunction<CallSite.Context, ArgumentParser<T>, S> constructor, Function<String, T> reader) {

    /** The site for the argument at this index. It refuses a literal that can't be parsed. */
    CallSite.Maker at(FunctionCall call, int index) {
        return call.value(index).constant() instanceof String text
                ? maker(List.of(text), checked(call, index, () -> reader.apply(text)))
                : maker(List.of(), null);
    }

    /** The site for a value that the function itself supplies. */
    CallSite.Maker of(String text) {
        return maker(List.of(text), reader.apply(text));
    }

    /** Turns an {@link BadArgumentException} into a refusal at an argument. */
    static <V> V checked(FunctionCall call, int index, Supplier<V> check) {
        try {
            return check.get();
        } catch (BadArgumentException invalid) {
            throw invalid(call, index, invalid.wanted());
        }
    }

    static ValidationException invalid(FunctionCall call, int index, String wanted) {
        return call.refusal(
                index,
                "needs " + wanted + ", but got " + call.operand(index).span().brief() + ": change it");
    }

    private CallSite.Maker maker(List<String> identity, @Nullable T literal) {
        ArgumentParser<T> parser = new ArgumentParser<>(reader, literal);
        return new CallSite.Maker(type, identity, context -> constructor.apply(context, parser));
    }
}
