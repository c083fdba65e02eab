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
    /** A list and not a map, since the first hash of each record class adds milliseconds to a command's start. */
    private final List<Variant> variants = new ArrayList<>();

    private boolean isWarm;

    /**
     * Everything that a generated class depends on. It must be a record, since the JIT treats a constant record's
     * fields as constants.
     */
    public interface Shape {
        /** Implements the base's abstract methods, except {@code shape()}, which is generated to return this shape. */
        default void writeMethods(Subclass subclass) {}
    }

    private record Variant(Class<?> base, @Nullable Shape shape, StepClass made) {}

    /** Records that a warm-up runs this step's classes. */
    public synchronized void noteWarmUp() {
        isWarm = true;
    }

    public synchronized boolean isWarm() {
        return isWarm;
    }

    /**
     * Creates an instance of the class for this shape. The lookup must be the base's, so that the copied methods may
     * use its members.
     */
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
