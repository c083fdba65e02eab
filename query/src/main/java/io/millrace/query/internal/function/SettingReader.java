package io.millrace.query.internal.function;

import io.millrace.query.internal.bind.Call;
import io.millrace.query.internal.runtime.Site;
import io.millrace.query.internal.runtime.scalar.Setting;
import io.millrace.query.internal.runtime.scalar.Unfit;
import io.millrace.query.internal.syntax.Refusal;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes sites whose pattern, unit or the like is read now if it is a literal, and else as rows bring it. */
record SettingReader<T, S extends Site>(
        Class<S> type, BiFunction<Site.Context, Setting<T>, S> constructor, Function<String, T> reader) {

    /** It refuses a literal that can't be read. */
    Site.Maker at(Call call, int index) {
        return call.value(index).constant() instanceof String text
                ? maker(List.of(text), checked(call, index, () -> reader.apply(text)))
                : maker(List.of(), null);
    }

    /** For a setting that the function itself supplies. */
    Site.Maker of(String text) {
        return maker(List.of(text), reader.apply(text));
    }

    /** Turns an {@link Unfit} into a refusal at an argument. */
    static <V> V checked(Call call, int index, Supplier<V> check) {
        try {
            return check.get();
        } catch (Unfit unfit) {
            throw unfit(call, index, unfit.wanted());
        }
    }

    static Refusal unfit(Call call, int index, String wanted) {
        return call.refusal(
                index,
                "needs " + wanted + ", but got " + call.operand(index).span().brief() + ": change it");
    }

    private Site.Maker maker(List<String> identity, @Nullable T literal) {
        Setting<T> setting = new Setting<>(reader, literal);
        return new Site.Maker(type, identity, context -> constructor.apply(context, setting));
    }
}
