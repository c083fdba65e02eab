package io.millrace.operators.internal.codegen;

import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** A hidden class under construction, with the objects that its code uses as constants. One thread owns it. */
final class ClassFile {
    final String name;
    final ClassWriter writer;
    final List<Constant> constants = new ArrayList<>();

    /** A static final field. */
    record Constant(Object value, Class<?> type) {}

    /** The class shares {@code host}'s package, and names it as its source file. */
    ClassFile(Class<?> host, Class<?> parent, Class<?>... interfaces) {
        this.name = Type.getInternalName(host) + "$Compiled";
        this.writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES) {
            @Override
            protected ClassLoader getClassLoader() {
                return host.getClassLoader();
            }
        };
        String[] names = new String[interfaces.length];
        for (int i = 0; i < names.length; i++) {
            names[i] = Type.getInternalName(interfaces[i]);
        }
        writer.visit(
                Opcodes.V17, Opcodes.ACC_FINAL | Opcodes.ACC_SUPER, name, null, Type.getInternalName(parent), names);
        writer.visitSource(host.getSimpleName() + ".java", null);
    }

    /** Returns the new constant's index. */
    int add(Constant constant) {
        int index = constants.size();
        writer.visitField(
                Opcodes.ACC_STATIC | Opcodes.ACC_FINAL, field(index), Type.getDescriptor(constant.type), null, null);
        constants.add(constant);
        return index;
    }

    void push(MethodVisitor out, int constant) {
        out.visitFieldInsn(Opcodes.GETSTATIC, name, field(constant), Type.getDescriptor(constants.get(constant).type));
    }

    /** Finishes the class with a static initializer that loads its constants. */
    byte[] toBytes() {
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
            Class<?> type = constants.get(index).type;
            out.visitInsn(Opcodes.DUP);
            out.visitLdcInsn(index);
            out.visitInsn(Opcodes.AALOAD);
            out.visitTypeInsn(Opcodes.CHECKCAST, Type.getInternalName(type));
            out.visitFieldInsn(Opcodes.PUTSTATIC, name, field(index), Type.getDescriptor(type));
        }
        out.visitInsn(Opcodes.RETURN);
        end(out);
        return writer.toByteArray();
    }

    /**
     * Loads the bytes from {@link #toBytes}. The lookup must be the host's, whose private members the class may then
     * use.
     */
    Class<?> define(MethodHandles.Lookup lookup, byte[] bytes) throws IllegalAccessException {
        Object[] values = new Object[constants.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = constants.get(i).value;
        }
        return lookup.defineHiddenClassWithClassData(bytes, values, true, MethodHandles.Lookup.ClassOption.NESTMATE)
                .lookupClass();
    }

    static void end(MethodVisitor out) {
        out.visitMaxs(0, 0);
        out.visitEnd();
    }

    private static String field(int index) {
        return "constant" + index;
    }
}
