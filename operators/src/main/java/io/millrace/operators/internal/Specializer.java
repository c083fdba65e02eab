package io.millrace.operators.internal;

import java.io.IOException;
import java.io.InputStream;
import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.util.Objects;

/**
 * Makes private copies of a template class, each with its own constants in a static final field. The JIT compiles a copy as if its
 * offsets and callees had been written by hand, which it can't do for fields of an ordinary object.
 *
 * <p>A template is a top-level class with no lambdas and a constructor of no arguments. Only its copies are ever initialised.
 */
public final class Specializer {
    private Specializer() {}

    /** An instance of a new copy. The lookup is from the template's package, and the constants are a record, whose fields the JIT trusts. */
    public static <T> T copyOf(
            MethodHandles.Lookup lookup, Class<? extends T> template, Class<T> type, Record constants) {
        try (InputStream bytecode =
                Objects.requireNonNull(template.getResourceAsStream(template.getSimpleName() + ".class"))) {
            MethodHandles.Lookup copy = lookup.defineHiddenClassWithClassData(bytecode.readAllBytes(), constants, true);
            Constructor<?> constructor = copy.lookupClass().getDeclaredConstructor();
            constructor.setAccessible(true);
            return type.cast(constructor.newInstance());
        } catch (IOException | ReflectiveOperationException e) {
            throw new IllegalStateException("can't copy " + template.getName(), e);
        }
    }

    /** The constants of the copy whose lookup this is. */
    public static <C extends Record> C constants(MethodHandles.Lookup copy, Class<C> type) {
        try {
            return MethodHandles.classData(copy, ConstantDescs.DEFAULT_NAME, type);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("can't read the constants of " + copy, e);
        }
    }
}
