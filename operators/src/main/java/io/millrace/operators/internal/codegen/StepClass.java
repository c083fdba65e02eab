package io.millrace.operators.internal.codegen;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.ClassReader;

/**
 * A class that a {@link StepCompiler} has generated, with all that a {@link Specializer} needs to copy it. Immutable.
 *
 * @param methods the name and descriptor of each of its methods, except its constructor
 */
public record StepClass(
        MethodHandles.Lookup lookup,
        Constructor<?> constructor,
        ClassReader file,
        List<ClassFile.Constant> constants,
        Set<String> methods) {
    /** Every generated class implements this. */
    public interface Instance {
        StepClass stepClass();
    }
}
