package io.millrace.operators.internal;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Makes one step's own copies of template classes. The JIT compiles a copy as if it had been written for that step: what it has in static
 * final fields is constant, and each of its calls has met only that step's callees. Any thread may use it.
 *
 * <p>At first each instance gets a copy to itself, in which the job's own objects can be constants too. After {@link #share}, all jobs
 * use the same copies, so that one job warms them up for the next. Those cost a few more loads for each row.
 *
 * <p>A template is a top-level class with one constructor, and with no lambdas or nested classes. Only its copies are ever initialised.
 */
public final class Specializer {
    private static final ClassValue<byte[]> BYTECODE = new ClassValue<>() {
        @Override
        protected byte[] computeValue(Class<?> template) {
            try (InputStream file =
                    Objects.requireNonNull(template.getResourceAsStream(template.getSimpleName() + ".class"))) {
                return file.readAllBytes();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    };

    private final Map<Data, Constructor<?>> copies = new HashMap<>();

    private boolean shares;

    private record Data(
            Class<?> template,
            @Nullable Record shape,
            @Nullable Object fixed) {}

    public synchronized void share() {
        shares = true;
    }

    /**
     * An instance of a copy.
     *
     * @param lookup from the template's package
     * @param shape what is the same in every job, as a record since the JIT trusts their fields
     */
    public synchronized <T> T newInstance(
            MethodHandles.Lookup lookup,
            Class<? extends T> template,
            Class<T> type,
            @Nullable Record shape,
            @Nullable Object... arguments) {
        Data data = new Data(template, shape, shares || arguments.length == 0 ? null : arguments[0]);
        try {
            Constructor<?> constructor = shares ? copies.get(data) : null;
            if (constructor == null) {
                constructor = lookup.defineHiddenClassWithClassData(BYTECODE.get(template), data, true)
                        .lookupClass()
                        .getDeclaredConstructors()[0];
                constructor.setAccessible(true);
            }
            if (shares) {
                copies.put(data, constructor);
            }
            return type.cast(constructor.newInstance(arguments));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("can't copy " + template.getName(), e);
        }
    }

    /** The shape of the copy whose lookup this is. */
    public static <S extends Record> S shape(MethodHandles.Lookup copy, Class<S> type) {
        return type.cast(Objects.requireNonNull(dataOf(copy).shape));
    }

    /** The first argument of the copy's only instance; null if the copy is shared. */
    public static <L extends Record> @Nullable L fixed(MethodHandles.Lookup copy, Class<L> type) {
        return type.cast(dataOf(copy).fixed);
    }

    private static Data dataOf(MethodHandles.Lookup copy) {
        try {
            return MethodHandles.classData(copy, ConstantDescs.DEFAULT_NAME, Data.class);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("can't read the data of " + copy, e);
        }
    }
}
