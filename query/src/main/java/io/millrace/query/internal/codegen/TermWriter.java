package io.millrace.query.internal.codegen;

import io.millrace.query.internal.bind.Operation;
import io.millrace.query.internal.bind.Term;
import io.millrace.query.internal.codegen.ClassSource.Rows;
import io.millrace.query.internal.codegen.JavaCode.Holder;
import io.millrace.query.internal.runtime.CallSite;
import io.millrace.row.BadRowException;
import io.millrace.row.FieldType;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.Text;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes the Java that computes terms from a row called {@code in}. */
final class TermWriter {
    private final ClassSource source;
    private final TermLayout layout;

    TermWriter(ClassSource source, TermLayout layout) {
        this.source = source;
        this.layout = layout;
    }

    JavaCode write(Term root) {
        Deque<Term> above = new ArrayDeque<>();
        Term term = root;
        while (layout.find(term) == null && !term.arguments().isEmpty()) {
            above.push(term);
            term = term.arguments().get(0);
        }
        JavaCode code = leaf(term);
        // A long chain's parts are called in sequence, since nested calls would overflow the stack.
        List<String> parts = new ArrayList<>();
        for (Term parent : above) {
            List<JavaCode> arguments = new ArrayList<>(List.of(code));
            for (int i = 1; i < parent.arguments().size(); i++) {
                arguments.add(write(parent.arguments().get(i)));
            }
            code = apply(parent, arguments);
            if (code.statements().length() > ClassSource.MAX_PART_CHARS) {
                parts.add(source.outline(saved(code), Rows.IN));
                code = restored(code);
            }
        }
        if (parts.isEmpty()) {
            return code;
        }
        String calls = parts.size() == 1 ? parts.get(0) : source.outline(source.sequence(parts, Rows.IN), Rows.IN);
        return code.withStatements(calls + code.statements());
    }

    /** A block that writes a term to a column of a row called {@code out}, where that is NULL so far. */
    String store(Term term, Column target) {
        Column own = layout.find(term);
        Column column = own == null ? layout.findInOther(term) : own;
        // JSON is trimmed on its way, and may turn out to be NULL.
        if (column == null || !(column.is(FieldType.Kind.STRING) || column.is(FieldType.Kind.BYTES))) {
            return write(term).storedIn("out", target, source);
        }
        String row = own == null ? "other" : "in";
        return "if (" + row + ".longAt(" + column.offset() + ") != 0L) out.putBytes(" + source.output(target) + ", "
                + row + ", " + column.offset() + ");\n";
    }

    private JavaCode leaf(Term term) {
        Column column = layout.find(term);
        if (column != null) {
            return read("in", column);
        }
        column = layout.findInOther(term);
        if (column != null) {
            return read("other", column);
        }
        if (term.operation() instanceof Operation.Constant constant) {
            return constant(term.type(), constant.value());
        }
        return apply(term, List.of());
    }

    private JavaCode apply(Term term, List<JavaCode> arguments) {
        Operation operation = term.operation();
        if (operation instanceof Operation.Formula formula) {
            return formula(term, formula, arguments);
        }
        if (operation instanceof Operation.Logic logic) {
            return logic(logic.decisive(), arguments.get(0), arguments.get(1));
        }
        if (operation instanceof Operation.IsNull) {
            JavaCode tested = arguments.get(0);
            return declare(FieldType.BOOLEAN, tested.statements(), JavaCode.NEVER, tested.isNull(), "");
        }
        if (operation instanceof Operation.Choice choice) {
            return choice(choice, arguments.get(0), arguments.get(1));
        }
        if (operation instanceof Operation.UserFunction function) {
            return userCall(term, function, arguments);
        }
        throw new IllegalStateException(term.span().brief() + " is in no row at this step");
    }

    private JavaCode choice(Operation.Choice choice, JavaCode first, JavaCode second) {
        FieldType type = second.type();
        String taken = "t" + source.nextId();
        if (choice == Operation.Choice.WHEN) {
            JavaCode code = variables(type, first.statements() + "boolean " + taken + " = " + first.isTrue() + ";\n");
            return code.then("if (" + taken + ") {\n" + second.assignedTo(code) + "}\n")
                    .takenIf(taken);
        }
        boolean branches = choice == Operation.Choice.BRANCHES;
        JavaCode code = variables(type, "");
        return code.then(first.assignedTo(code)
                        + "boolean " + taken + " = "
                        + (choice == Operation.Choice.COALESCE ? "!" + code.isNull() : first.taken()) + ";\n"
                        + "if (!" + taken + ") {\n" + second.assignedTo(code)
                        + (branches ? taken + " = " + second.taken() + ";\n" : "") + "}\n")
                .takenIf(branches ? taken : "");
    }

    private JavaCode userCall(Term term, Operation.UserFunction function, List<JavaCode> arguments) {
        String site = source.newSite(function.site(), term.span().brief());
        Column[] columns = Column.allOf(function.arguments());
        List<String> blocks = new ArrayList<>(List.of(site + ".arguments().reset();\n"));
        for (int i = 0; i < columns.length; i++) {
            blocks.add(arguments.get(i).storedIn(site + ".arguments()", columns[i], source));
        }
        String row = "r" + source.nextId();
        JavaCode result = read(row, Column.allOf(function.result())[0]);
        return result.withStatements(source.sequence(blocks, Rows.IN) + "RowBytes " + row + " = " + site + ".call();\n"
                + result.statements());
    }

    /** Reads a column. The slot of a NULL is zero, so it is safe to read unchecked. */
    private JavaCode read(String row, Column column) {
        FieldType type = column.type();
        String slot = row + ".longAt(" + column.offset() + ")";
        boolean json = type.kind() == FieldType.Kind.JSON;
        String value = switch (Holder.of(type)) {
            case BOOLEAN -> slot + " != 0L";
            case LONG -> slot;
            case DOUBLE -> row + ".doubleAt(" + column.offset() + ")";
            case TEXT ->
                source.text(List.of(row, column), () -> Text.view(json)) + ".at(" + row + ", " + column.offset() + ")";
        };
        String absent = "((int) (" + row + ".longAt(" + column.presenceOffset() + ") >>> "
                + (column.index() & Integer.SIZE) + ") & " + (1 << column.index()) + ") == 0";
        JavaCode code = declare(type, "", absent, value, row + ".longAt(" + (column.offset() + Long.BYTES) + ")");
        return code.then(jsonNull(code));
    }

    /** JSON's own {@code null} is NULL. */
    private static String jsonNull(JavaCode code) {
        return code.type().kind() == FieldType.Kind.JSON
                ? code.isNull() + " |= " + code.value() + ".isJsonNull();\n"
                : "";
    }

    private JavaCode constant(FieldType type, @Nullable Object value) {
        if (value == null) {
            return declare(type, "", "true", Holder.of(type).placeholder, "0L");
        }
        if (value instanceof BigDecimal decimal) {
            BigInteger digits = decimal.unscaledValue();
            String high = JavaCode.isWide(type)
                    ? source.number(digits.shiftRight(Long.SIZE).longValue())
                    : "";
            return declare(type, "", JavaCode.NEVER, source.number(digits.longValue()), high);
        }
        String java;
        if (value instanceof String text) {
            java = source.text(text, () -> Text.of(text));
        } else if (value instanceof Double number) {
            java = "Double.longBitsToDouble(" + source.number(Double.doubleToRawLongBits(number)) + ")";
        } else if (value instanceof Long number) {
            java = source.number(number);
        } else {
            java = Boolean.toString((Boolean) value);
        }
        return declare(type, "", JavaCode.NEVER, java, "");
    }

    private JavaCode formula(Term term, Operation.Formula formula, List<JavaCode> arguments) {
        StringBuilder before = new StringBuilder();
        List<String> nullIf = new ArrayList<>();
        for (JavaCode argument : arguments) {
            before.append(argument.statements());
            if (!argument.isNull().equals(JavaCode.NEVER)) {
                nullIf.add(argument.isNull());
            }
        }
        CallSite.Maker maker = formula.site();
        String site = maker == null ? "" : source.newSite(maker, term.span().brief());
        if (!formula.nullIf().isEmpty()) {
            nullIf.add(fill(formula.nullIf(), term, arguments, site));
        }
        FieldType type = term.type();
        String value = fill(formula.java(), term, arguments, site);
        String high = fill(formula.high(), term, arguments, site);
        if (nullIf.isEmpty() && maker == null && !formula.forgiving()) {
            return declare(type, before.toString(), JavaCode.NEVER, value, high);
        }
        JavaCode code = declare(
                type,
                before.toString(),
                nullIf.isEmpty() ? "!true" : String.join(" || ", nullIf),
                Holder.of(type).placeholder,
                "0L");
        String work = code.value() + " = " + value + "; "
                + (JavaCode.isWide(type) ? code.high() + " = " + high + "; " : "")
                + (maker == null ? "" : code.isNull() + " = " + site + ".gaveNull(); ") + jsonNull(code);
        if (formula.forgiving()) {
            work = "try { " + work + "} catch (" + BadRowException.class.getName() + " mismatch) { " + code.isNull()
                    + " = true; } ";
        }
        return code.then("if (!" + code.isNull() + ") { " + work + "}\n");
    }

    private String fill(String template, Term term, List<JavaCode> arguments, String site) {
        StringBuilder java = new StringBuilder();
        int at = 0;
        while (at < template.length()) {
            char mark = template.charAt(at++);
            switch (mark) {
                case '@' -> java.append(source.site(term.span().brief()));
                case '~' -> java.append(site);
                case '$' ->
                    java.append(arguments.get(template.charAt(at++) - '0').value());
                case '#' ->
                    java.append(arguments.get(template.charAt(at++) - '0').asDecimal());
                case '?' ->
                    java.append(arguments.get(template.charAt(at++) - '0').isZero());
                default -> java.append(mark);
            }
        }
        return java.toString();
    }

    private JavaCode logic(boolean decisive, JavaCode first, JavaCode second) {
        String id = Integer.toString(source.nextId());
        String isNull = "n" + id;
        String value = "v" + id;
        String secondIsNull = "s" + id;
        String statements = first.statements()
                + "boolean " + isNull + " = " + first.isNull() + "; boolean " + value + " = " + first.value() + ";\n"
                + "if (" + isNull + " || " + (decisive ? "!" : "") + value + ") {\n"
                + second.statements()
                + "boolean " + secondIsNull + " = " + second.isNull() + ";\n"
                + "if (" + secondIsNull + ") " + isNull + " = true; else if (" + (decisive ? "" : "!") + second.value()
                + ") { " + isNull + " = false; " + value + " = " + decisive + "; }\n}\n";
        return new JavaCode(FieldType.BOOLEAN, statements, isNull, value, "", "");
    }

    /** The code, and then statements that save its value in the evaluator's fields for the next method. */
    private static String saved(JavaCode code) {
        return code.statements() + "resultIsNull = " + code.isNull() + "; " + Holder.of(code.type()).resultField + " = "
                + code.value() + (JavaCode.isWide(code.type()) ? "; resultHigh = " + code.high() : "")
                + (code.taken().isEmpty() ? "" : "; resultTaken = " + code.taken()) + ";\n";
    }

    private JavaCode restored(JavaCode saved) {
        JavaCode code = declare(saved.type(), "", "resultIsNull", Holder.of(saved.type()).resultField, "resultHigh");
        String taken = "t" + source.nextId();
        return saved.taken().isEmpty()
                ? code
                : code.then("boolean " + taken + " = resultTaken;\n").takenIf(taken);
    }

    /** New variables that hold NULL. */
    private JavaCode variables(FieldType type, String before) {
        return declare(type, before, "true", Holder.of(type).placeholder, "0L");
    }

    /** Puts the three parts of a value into new variables, in this order. */
    private JavaCode declare(FieldType type, String before, String isNull, String value, String high) {
        String id = Integer.toString(source.nextId());
        boolean nullable = !isNull.equals(JavaCode.NEVER);
        String statements = before
                + (nullable ? "boolean n" + id + " = " + isNull + "; " : "")
                + Holder.of(type).javaType + " v" + id + " = " + value + ";"
                + (JavaCode.isWide(type) ? " long h" + id + " = " + high + ";\n" : "\n");
        return new JavaCode(type, statements, nullable ? "n" + id : JavaCode.NEVER, "v" + id, "h" + id, "");
    }
}
