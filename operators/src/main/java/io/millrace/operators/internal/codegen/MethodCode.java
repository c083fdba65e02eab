package io.millrace.operators.internal.codegen;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * The body of a generated method. A method here that returns a {@link Value} only describes an expression, which is computed wherever
 * it is used; the others write a statement. One thread owns it.
 */
public final class MethodCode {
    private static final ClassValue<Map<String, Method>> METHODS = new ClassValue<>() {
        @Override
        protected Map<String, Method> computeValue(Class<?> owner) {
            return new ConcurrentHashMap<>();
        }
    };

    private final ClassFile file;
    private final MethodVisitor out;
    private final List<Value> arguments = new ArrayList<>();
    private int nextLocal = 1;

    /** An expression, or a variable. */
    public static final class Value {
        private static final int NO_LOCAL = -1;

        private final Class<?> type;
        private final Runnable code;
        private final int local;

        private Value(Class<?> type, Runnable code, int local) {
            this.type = type;
            this.code = code;
            this.local = local;
        }

        void push() {
            code.run();
        }
    }

    MethodCode(ClassFile file, MethodVisitor out, Class<?>[] parameters) {
        this.file = file;
        this.out = out;
        for (Class<?> parameter : parameters) {
            arguments.add(newVariable(parameter));
        }
        out.visitCode();
    }

    public Value argument(int index) {
        return arguments.get(index);
    }

    public Value number(int value) {
        return literal(value, int.class);
    }

    public Value number(long value) {
        return literal(value, long.class);
    }

    /** An object that the JIT treats as a constant. Its type must be accessible to the generated class. */
    public Value constant(Object value, Class<?> type) {
        int constant = file.add(new ClassFile.Constant(value, type));
        return expression(type, () -> file.push(out, constant));
    }

    /** A call of the public method with this name and number of parameters. */
    public Value call(Value receiver, String method, Value... parameters) {
        Method target = find(receiver.type, method, parameters);
        return expression(target.getReturnType(), () -> {
            receiver.push();
            invoke(receiver.type, target, parameters);
        });
    }

    public Value callStatic(Class<?> owner, String method, Value... parameters) {
        Method target = find(owner, method, parameters);
        return expression(target.getReturnType(), () -> invoke(owner, target, parameters));
    }

    public Value plus(Value pointer, long bytes) {
        return binary(Opcodes.IADD, pointer, number(bytes));
    }

    public Value or(Value left, Value right) {
        return binary(Opcodes.IOR, left, right);
    }

    public Value xor(Value left, Value right) {
        return binary(Opcodes.IXOR, left, right);
    }

    /** Computes a value now, into a new variable. */
    public Value variable(Value value) {
        Value variable = newVariable(value.type);
        assign(variable, value);
        return variable;
    }

    public void assign(Value variable, Value value) {
        value.push();
        out.visitVarInsn(Type.getType(variable.type).getOpcode(Opcodes.ISTORE), variable.local);
    }

    /** Makes a call that has no result. */
    public void run(Value call) {
        call.push();
    }

    /** Runs the statements if a boolean is true, or a number is not 0. */
    public void when(Value condition, Runnable statements) {
        branch(condition, Opcodes.IFEQ, statements);
    }

    public void unless(Value condition, Runnable statements) {
        branch(condition, Opcodes.IFNE, statements);
    }

    /** Runs the statements if two numbers of one type are equal. */
    public void whenEqual(Value left, Value right, Runnable statements) {
        Label after = new Label();
        left.push();
        right.push();
        if (left.type == long.class) {
            out.visitInsn(Opcodes.LCMP);
        }
        out.visitJumpInsn(left.type == long.class ? Opcodes.IFNE : Opcodes.IF_ICMPNE, after);
        statements.run();
        out.visitLabel(after);
    }

    /** Repeats the statements until one of them returns. */
    public void loop(Runnable statements) {
        Label start = new Label();
        out.visitLabel(start);
        statements.run();
        out.visitJumpInsn(Opcodes.GOTO, start);
    }

    public void result(Value value) {
        value.push();
        out.visitInsn(Type.getType(value.type).getOpcode(Opcodes.IRETURN));
    }

    public void fail(Value exception) {
        exception.push();
        out.visitInsn(Opcodes.ATHROW);
    }

    Value literal(Object value, Class<?> type) {
        return expression(type, () -> out.visitLdcInsn(value));
    }

    /** Calls a method of this object with this method's own arguments. */
    void forward(int opcode, String owner, String method, String descriptor) {
        out.visitVarInsn(Opcodes.ALOAD, 0);
        pushArguments();
        out.visitMethodInsn(opcode, owner, method, descriptor, false);
    }

    void pushArguments() {
        arguments.forEach(Value::push);
    }

    private void branch(Value condition, int skips, Runnable statements) {
        Label after = new Label();
        condition.push();
        if (condition.type == long.class) {
            out.visitInsn(Opcodes.LCONST_0);
            out.visitInsn(Opcodes.LCMP);
        }
        out.visitJumpInsn(skips, after);
        statements.run();
        out.visitLabel(after);
    }

    private Value binary(int intOpcode, Value left, Value right) {
        return expression(left.type, () -> {
            left.push();
            right.push();
            out.visitInsn(Type.getType(left.type).getOpcode(intOpcode));
        });
    }

    private void invoke(Class<?> owner, Method target, Value[] parameters) {
        for (Value parameter : parameters) {
            parameter.push();
        }
        int opcode = Modifier.isStatic(target.getModifiers())
                ? Opcodes.INVOKESTATIC
                : owner.isInterface() ? Opcodes.INVOKEINTERFACE : Opcodes.INVOKEVIRTUAL;
        out.visitMethodInsn(
                opcode,
                Type.getInternalName(owner),
                target.getName(),
                Type.getMethodDescriptor(target),
                owner.isInterface());
    }

    private Value newVariable(Class<?> type) {
        int local = nextLocal;
        nextLocal += Type.getType(type).getSize();
        return new Value(type, () -> out.visitVarInsn(Type.getType(type).getOpcode(Opcodes.ILOAD), local), local);
    }

    private static Value expression(Class<?> type, Runnable code) {
        return new Value(type, code, Value.NO_LOCAL);
    }

    private static Method find(Class<?> owner, String name, Value[] parameters) {
        return METHODS.get(owner).computeIfAbsent(name + parameters.length, unused -> {
            for (Method method : owner.getMethods()) {
                if (method.getName().equals(name) && method.getParameterCount() == parameters.length) {
                    return method;
                }
            }
            throw new IllegalStateException(owner + " has no " + name + " of " + parameters.length + " parameters");
        });
    }
}
