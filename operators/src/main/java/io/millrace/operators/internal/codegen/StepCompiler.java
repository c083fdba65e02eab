package io.millrace.operators.internal.codegen;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Generates the classes of one step. Each extends an abstract class with one constructor, and has its own copy of that one's {@link
 * PerStep} methods, and the methods that its {@link Shape} writes. All jobs and partitions of the step share them, so that one job
 * warms them up for the next. Any thread may use it.
 */
public final class StepCompiler {
    /** A list, since the first hash of each record class costs a command's start some milliseconds. */
    private final List<Variant> variants = new ArrayList<>();

    private boolean isWarm;

    /** All that a generated class depends on. It is a record, since the JIT takes the fields of a constant record for constants. */
    public interface Shape {
        /** Implements the base's abstract methods, but for {@code shape()}, which returns this. */
        default void writeMethods(Subclass subclass) {}
    }

    private record Variant(Class<?> base, @Nullable Shape shape, StepClass made) {}

    /** Notes that a warm-up runs its classes. */
    public synchronized void noteWarmUp() {
        isWarm = true;
    }

    public synchronized boolean isWarm() {
        return isWarm;
    }

    /** An instance of the class for this shape. The lookup is the base's own, whose private members the copied methods may use. */
    public synchronized <T> T newInstance(
            MethodHandles.Lookup lookup, Class<T> base, @Nullable Shape shape, @Nullable Object... arguments) {
        try {
            return base.cast(classOf(lookup, base, shape).constructor().newInstance(arguments));
        } catch (ReflectiveOperationException e) {
            if (e instanceof InvocationTargetException && e.getCause() instanceof RuntimeException refusal) {
                throw refusal;
            }
            throw new IllegalStateException(
                    "the code for " + base.getSimpleName() + " did not compile, which is a fault in Millrace", e);
        }
    }

    private StepClass classOf(MethodHandles.Lookup lookup, Class<?> base, @Nullable Shape shape)
            throws IllegalAccessException {
        for (Variant variant : variants) {
            if (variant.base == base && Objects.equals(variant.shape, shape)) {
                return variant.made;
            }
        }
        StepClass made = generate(lookup, base, shape);
        variants.add(new Variant(base, shape, made));
        return made;
    }

    private static StepClass generate(MethodHandles.Lookup lookup, Class<?> base, @Nullable Shape shape)
            throws IllegalAccessException {
        Subclass subclass = new Subclass(base);
        if (shape != null) {
            if (subclass.lacks("shape")) {
                subclass.implement("shape", code -> code.result(code.constant(shape, shape.getClass())));
            }
            shape.writeMethods(subclass);
        }
        return subclass.define(lookup);
    }
}
