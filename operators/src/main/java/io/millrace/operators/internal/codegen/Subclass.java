package io.millrace.operators.internal.codegen;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.AnnotationVisitor;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** A generated class while it is written. Users' text reaches it only inside constants, which are objects. One thread owns it. */
public final class Subclass {
    /** The JIT inlines a method of so many statements, and never leaves one to the interpreter for its size. */
    private static final int STATEMENTS_PER_METHOD = 8;

    private static final ClassValue<Base> BASES = new ClassValue<>() {
        @Override
        protected Base computeValue(Class<?> base) {
            return Base.of(base);
        }
    };

    final String name;

    private final Class<?> base;
    private final ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES) {
        @Override
        protected ClassLoader getClassLoader() {
            return base.getClassLoader();
        }
    };
    private final List<Object> constants = new ArrayList<>();
    private final List<Class<?>> constantTypes = new ArrayList<>();
    private int helpers;

    /** A base's class file, and the name and descriptor of each of its {@link PerStep} methods. */
    private record Base(ClassReader file, Set<String> copied) {
        static Base of(Class<?> base) {
            String fileName = "/" + Type.getInternalName(base) + ".class";
            try (InputStream bytes = Objects.requireNonNull(base.getResourceAsStream(fileName), fileName)) {
                Base found = new Base(new ClassReader(bytes), new HashSet<>());
                found.file.accept(found.finder(), ClassReader.SKIP_CODE);
                return found;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        /** Reflection would make a proxy class for the annotation, which costs a start more than all of this does. */
        private ClassVisitor finder() {
            return new ClassVisitor(Opcodes.ASM9) {
                @Override
                public MethodVisitor visitMethod(
                        int access,
                        String method,
                        String descriptor,
                        @Nullable String generic,
                        String @Nullable [] thrown) {
                    return new MethodVisitor(Opcodes.ASM9) {
                        @Override
                        public @Nullable AnnotationVisitor visitAnnotation(String annotation, boolean visible) {
                            // A public class has a bridge, with the same annotations, to each public method of a hidden
                            // one.
                            if (annotation.equals(Type.getDescriptor(PerStep.class))
                                    && (access & Opcodes.ACC_BRIDGE) == 0) {
                                copied.add(method + descriptor);
                            }
                            return null;
                        }
                    };
                }
            };
        }
    }

    Subclass(Class<?> base) {
        this.base = base;
        this.name = Type.getInternalName(base) + "$Compiled";
        writer.visit(Opcodes.V17, Opcodes.ACC_FINAL | Opcodes.ACC_SUPER, name, null, Type.getInternalName(base), null);
        writer.visitSource(base.getSimpleName() + ".java", null);
    }

    /** Writes the body of the base's abstract method of this name. It ends with a result, unless the method has none. */
    public void implement(String method, Consumer<MethodCode> body) {
        write(method, abstractMethod(method).orElseThrow(), body);
    }

    /** The same for a method with no result, whose statements use nothing but its arguments. There may be thousands. */
    public void implement(String method, List<Consumer<MethodCode>> statements) {
        Method signature = abstractMethod(method).orElseThrow();
        write(method, signature, inFewStatements(signature, statements));
    }

    /** Whether the base leaves a method of this name to be implemented. */
    public boolean lacks(String method) {
        return abstractMethod(method).isPresent();
    }

    /** The name of a new static final field. */
    String constant(Object value, Class<?> type) {
        String field = "constant" + constants.size();
        writer.visitField(Opcodes.ACC_STATIC | Opcodes.ACC_FINAL, field, Type.getDescriptor(type), null, null);
        constants.add(value);
        constantTypes.add(type);
        return field;
    }

    Class<?> define(MethodHandles.Lookup lookup) throws IllegalAccessException {
        copyMethods();
        writeConstructor();
        writeInitializer();
        return lookup.defineHiddenClassWithClassData(
                        writer.toByteArray(), constants.toArray(), true, MethodHandles.Lookup.ClassOption.NESTMATE)
                .lookupClass();
    }

    private Consumer<MethodCode> inFewStatements(Method signature, List<Consumer<MethodCode>> statements) {
        if (statements.size() <= STATEMENTS_PER_METHOD) {
            return code -> statements.forEach(statement -> statement.accept(code));
        }
        List<Consumer<MethodCode>> calls = new ArrayList<>();
        for (int from = 0; from < statements.size(); from += STATEMENTS_PER_METHOD) {
            String helper = signature.getName() + "Part" + helpers++;
            int to = Math.min(statements.size(), from + STATEMENTS_PER_METHOD);
            write(helper, signature, inFewStatements(signature, statements.subList(from, to)));
            calls.add(code -> code.forward(Opcodes.INVOKEVIRTUAL, name, helper, Type.getMethodDescriptor(signature)));
        }
        return inFewStatements(signature, calls);
    }

    private void write(String method, Method signature, Consumer<MethodCode> body) {
        MethodVisitor out =
                writer.visitMethod(Opcodes.ACC_PUBLIC, method, Type.getMethodDescriptor(signature), null, null);
        body.accept(new MethodCode(this, out, signature.getParameterTypes()));
        end(out, signature.getReturnType() == void.class);
    }

    private Optional<Method> abstractMethod(String method) {
        return Stream.concat(Arrays.stream(base.getDeclaredMethods()), Arrays.stream(base.getMethods()))
                .filter(each -> each.getName().equals(method) && Modifier.isAbstract(each.getModifiers()))
                .findFirst();
    }

    /** Those of the base's ancestors use none of their private members. */
    private void copyMethods() {
        for (Class<?> owner = base; owner != Object.class; owner = owner.getSuperclass()) {
            copyMethods(BASES.get(owner));
        }
    }

    private void copyMethods(Base source) {
        ClassVisitor copier = new ClassVisitor(Opcodes.ASM9) {
            @Override
            public @Nullable MethodVisitor visitMethod(
                    int access,
                    String method,
                    String descriptor,
                    @Nullable String generic,
                    String @Nullable [] thrown) {
                return source.copied.contains(method + descriptor)
                        ? writer.visitMethod(access, method, descriptor, generic, thrown)
                        : null;
            }
        };
        source.file.accept(copier, ClassReader.SKIP_FRAMES);
    }

    private void writeConstructor() {
        Constructor<?> inherited = base.getDeclaredConstructors()[0];
        String descriptor = Type.getConstructorDescriptor(inherited);
        MethodVisitor out = writer.visitMethod(0, "<init>", descriptor, null, null);
        new MethodCode(this, out, inherited.getParameterTypes())
                .forward(Opcodes.INVOKESPECIAL, Type.getInternalName(base), "<init>", descriptor);
        end(out, true);
    }

    private void writeInitializer() {
        MethodVisitor out = writer.visitMethod(Opcodes.ACC_STATIC, "<clinit>", "()V", null, null);
        MethodCode code = new MethodCode(this, out, new Class<?>[0]);
        code.callStatic(
                        MethodHandles.class,
                        "classData",
                        code.callStatic(MethodHandles.class, "lookup"),
                        code.literal(ConstantDescs.DEFAULT_NAME, String.class),
                        code.literal(Type.getType(Object[].class), Class.class))
                .push();
        out.visitTypeInsn(Opcodes.CHECKCAST, Type.getInternalName(Object[].class));
        for (int index = 0; index < constants.size(); index++) {
            out.visitInsn(Opcodes.DUP);
            out.visitLdcInsn(index);
            out.visitInsn(Opcodes.AALOAD);
            out.visitTypeInsn(Opcodes.CHECKCAST, Type.getInternalName(constantTypes.get(index)));
            out.visitFieldInsn(
                    Opcodes.PUTSTATIC, name, "constant" + index, Type.getDescriptor(constantTypes.get(index)));
        }
        end(out, true);
    }

    private static void end(MethodVisitor out, boolean returns) {
        if (returns) {
            out.visitInsn(Opcodes.RETURN);
        }
        out.visitMaxs(0, 0);
        out.visitEnd();
    }
}
