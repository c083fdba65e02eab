package io.millrace.engine.internal.stage;

import io.millrace.row.Row;
import io.millrace.row.internal.FlatRow;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** In a test job, lends a user's function copies of its rows, which expire when the call returns. */
record RowLoans(Object function) implements InvocationHandler {
    static <T> T around(Class<T> type, T function) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, new RowLoans(function)));
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, @Nullable Object @Nullable [] arguments)
            throws Throwable {
        IdentityHashMap<FlatRow, Row> originals = new IdentityHashMap<>();
        for (int i = 0; arguments != null && i < arguments.length; i++) {
            // A writer is a row too, and the caller reads what was written to it.
            if (method.getParameterTypes()[i] == Row.class && arguments[i] instanceof Row row) {
                arguments[i] = lend(row, originals);
            } else if (arguments[i] instanceof List<?> rows) {
                arguments[i] =
                        rows.stream().map(row -> lend((Row) row, originals)).toList();
            }
        }
        try {
            Object result = method.invoke(function, arguments);
            return result instanceof FlatRow row ? originals.getOrDefault(row, row) : result;
        } catch (InvocationTargetException e) {
            throw Objects.requireNonNull(e.getCause());
        } finally {
            originals.keySet().forEach(FlatRow::expire);
        }
    }

    private static Row lend(Row row, IdentityHashMap<FlatRow, Row> originals) {
        FlatRow copy = FlatRow.of(row).copy();
        originals.put(copy, row);
        return copy;
    }
}
