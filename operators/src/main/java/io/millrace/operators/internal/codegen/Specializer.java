package io.millrace.operators.internal.codegen;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Copies the code of generated steps for one job, with each of a step's final fields as a constant. The JIT then needs no load, null
 * test or type test to get from one step to the next, which takes a third off a cheap step's time. The copy has no state of its own: it
 * works on the step's, so a caller may turn from one to the other at any row. One thread at a time uses it.
 */
public final class Specializer {
    private final IdentityHashMap<Object, Object> copies = new IdentityHashMap<>();

    /**
     * Returns a specialized copy of a generated step, and of the steps that it calls. Any other object is returned as
     * it is.
     */
    public <T> T specialize(T step, Class<T> type) {
        return type.cast(copyOf(step, type));
    }

    private Object copyOf(Object step, Class<?> type) {
        if (!type.isInterface() || !(step instanceof StepClass.Instance instance)) {
            return step;
        }
        Object copy = copies.get(step);
        if (!type.isInstance(copy)) {
            try {
                copy = new Copy(step, instance.stepClass(), type).define();
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException(
                        "the code for " + step + " did not compile, which is a fault in Millrace", e);
            }
            copies.put(step, copy);
        }
        return copy;
    }

    /**
     * Copies each method of the step's class as a static method whose first argument is the step. An interface method
     * is copied a second time, since delegating to the static one would use up a level of the JIT's inlining depth.
     */
    private final class Copy extends ClassVisitor {
        private final Object step;
        private final StepClass source;
        private final Class<?> type;
        private final Class<?> base;
        private final ClassFile file;
        private final Map<String, Integer> constantByField = new HashMap<>();
        private final Set<String> entries = new HashSet<>();
        private final int self;
        private boolean writesEntries;

        Copy(Object step, StepClass source, Class<?> type) {
            super(Opcodes.ASM9);
            this.step = step;
            this.source = source;
            this.type = type;
            this.base = source.lookup().lookupClass();
            this.file = new ClassFile(base, Object.class, type);
            source.constants().forEach(file::add);
            this.self = file.add(new ClassFile.Constant(step, base));
        }

        Object define() throws ReflectiveOperationException {
            source.file().accept(this, ClassReader.SKIP_FRAMES);
            for (Method method : type.getMethods()) {
                String signature = method.getName() + Type.getMethodDescriptor(method);
                if (source.methods().contains(signature)) {
                    entries.add(signature);
                } else if (!Modifier.isStatic(method.getModifiers())) {
                    writeDelegate(method);
                }
            }
            writesEntries = true;
            source.file().accept(this, ClassReader.SKIP_FRAMES);
            MethodVisitor out = file.writer.visitMethod(0, "<init>", "()V", null, null);
            new MethodCode(file, out, new Class<?>[0])
                    .forward(Opcodes.INVOKESPECIAL, Type.getInternalName(Object.class), "<init>", "()V");
            out.visitInsn(Opcodes.RETURN);
            ClassFile.end(out);
            Constructor<?> constructor =
                    file.define(source.lookup(), file.toBytes()).getDeclaredConstructor();
            constructor.setAccessible(true);
            return constructor.newInstance();
        }

        @Override
        public @Nullable MethodVisitor visitMethod(
                int access, String method, String descriptor, @Nullable String generic, String @Nullable [] thrown) {
            if (!(writesEntries ? entries : source.methods()).contains(method + descriptor)) {
                return null;
            }
            MethodVisitor out = writesEntries
                    ? file.writer.visitMethod(Opcodes.ACC_PUBLIC, method, descriptor, null, null)
                    : file.writer.visitMethod(Opcodes.ACC_STATIC, method, withStep(descriptor), null, null);
            return new MethodVisitor(Opcodes.ASM9, out) {
                @Override
                public void visitCode() {
                    super.visitCode();
                    file.push(out, self);
                    out.visitVarInsn(Opcodes.ASTORE, 0);
                }

                @Override
                public void visitFieldInsn(int opcode, String owner, String name, String fieldType) {
                    Field field = opcode == Opcodes.GETFIELD && isOwn(owner) ? field(name) : null;
                    if (field == null || !Modifier.isFinal(field.getModifiers())) {
                        super.visitFieldInsn(opcode, owner, name, fieldType);
                    } else {
                        out.visitInsn(Opcodes.POP);
                        pushValue(out, field);
                    }
                }

                @Override
                public void visitMethodInsn(int opcode, String owner, String name, String called, boolean isInterface) {
                    if (opcode == Opcodes.INVOKEVIRTUAL
                            && isOwn(owner)
                            && source.methods().contains(name + called)) {
                        super.visitMethodInsn(Opcodes.INVOKESTATIC, file.name, name, withStep(called), false);
                    } else {
                        super.visitMethodInsn(opcode, owner, name, called, isInterface);
                    }
                }
            };
        }

        private void writeDelegate(Method method) {
            String descriptor = Type.getMethodDescriptor(method);
            MethodVisitor out = file.writer.visitMethod(Opcodes.ACC_PUBLIC, method.getName(), descriptor, null, null);
            MethodCode code = new MethodCode(file, out, method.getParameterTypes());
            file.push(out, self);
            code.pushArguments();
            out.visitMethodInsn(
                    Opcodes.INVOKEINTERFACE, Type.getInternalName(type), method.getName(), descriptor, true);
            out.visitInsn(Type.getReturnType(method).getOpcode(Opcodes.IRETURN));
            ClassFile.end(out);
        }

        private void pushValue(MethodVisitor out, Field field) {
            Object value;
            try {
                field.setAccessible(true);
                value = field.get(step);
            } catch (IllegalAccessException e) {
                throw new IllegalStateException("can't read " + field, e);
            }
            if (value == null) {
                out.visitInsn(Opcodes.ACONST_NULL);
                out.visitTypeInsn(Opcodes.CHECKCAST, Type.getInternalName(field.getType()));
            } else if (field.getType().isPrimitive()) {
                out.visitLdcInsn(value);
            } else {
                Integer constant = constantByField.get(field.getName());
                if (constant == null) {
                    constant = file.add(new ClassFile.Constant(copyOf(value, field.getType()), field.getType()));
                    constantByField.put(field.getName(), constant);
                }
                file.push(out, constant);
            }
        }

        /** Whether this is the step's class or a superclass. A step's code uses their members only on {@code this}. */
        private boolean isOwn(String owner) {
            for (Class<?> each = base; each != Object.class; each = each.getSuperclass()) {
                if (owner.equals(Type.getInternalName(each))) {
                    return true;
                }
            }
            return owner.equals(file.name);
        }

        private @Nullable Field field(String name) {
            for (Class<?> each = base; each != Object.class; each = each.getSuperclass()) {
                for (Field field : each.getDeclaredFields()) {
                    if (field.getName().equals(name)) {
                        return field;
                    }
                }
            }
            return null;
        }

        private String withStep(String descriptor) {
            return "(" + Type.getDescriptor(base) + descriptor.substring(1);
        }
    }
}
