package io.millrace.query.internal.codegen;

import io.millrace.query.internal.runtime.Evaluator;
import java.lang.reflect.Constructor;
import java.time.ZoneId;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.codehaus.commons.compiler.CompileException;
import org.codehaus.janino.SimpleCompiler;
import org.jspecify.annotations.Nullable;

/**
 * A class that is written and compiled when its first instance is wanted, so that checking or explaining a query never
 * loads the compiler. Any thread may ask; each instance then belongs to one thread.
 */
public final class Program<T> implements Supplier<T> {
    private final Class<T> type;
    private final ZoneId zone;
    private final Consumer<ClassSource> writer;
    private @Nullable Compiled compiled;

    private record Compiled(Constructor<?> constructor, Evaluator.Data data) {}

    Program(Class<T> type, ZoneId zone, Consumer<ClassSource> writer) {
        this.zone = zone;
        this.type = type;
        this.writer = writer;
    }

    @Override
    public synchronized T get() {
        try {
            if (compiled == null) {
                ClassSource source = write();
                Class<?> loaded = compile(source).getClassLoader().loadClass(ClassSource.CLASS_NAME);
                compiled = new Compiled(loaded.getConstructor(Evaluator.Data.class), source.data(zone));
            }
            return type.cast(compiled.constructor.newInstance(compiled.data));
        } catch (CompileException | ReflectiveOperationException e) {
            throw new IllegalStateException("the code for a query did not compile, which is a fault in Millrace", e);
        }
    }

    ClassSource write() {
        ClassSource source = new ClassSource();
        writer.accept(source);
        return source;
    }

    SimpleCompiler compile(ClassSource source) throws CompileException {
        SimpleCompiler compiler = new SimpleCompiler();
        compiler.setParentClassLoader(Evaluator.class.getClassLoader());
        compiler.cook(source.java(type));
        return compiler;
    }
}
