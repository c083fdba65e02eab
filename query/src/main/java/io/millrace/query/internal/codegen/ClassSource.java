package io.millrace.query.internal.codegen;

import io.millrace.query.internal.runtime.CallSite;
import io.millrace.query.internal.runtime.Evaluator;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.RowBytes;
import io.millrace.row.internal.Text;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The methods of one generated class, and the data that they refer to. The user's text goes only into the data. */
final class ClassSource {
    static final String CLASS_NAME = "CompiledSql";

    /**
     * Code longer than this moves to a method of its own. A method then holds little more than two such parts, and source
     * is longer than its bytecode, so all stay below the 8,000 bytes past which HotSpot only interprets.
     */
    static final int MAX_PART_CHARS = 3500;

    /** Further numbers come from an array, since a class's constant pool is limited. */
    private static final int MAX_INLINE_NUMBERS = 2000;

    private final StringBuilder methods = new StringBuilder();
    private final List<String> sites = new ArrayList<>();
    private final Map<String, Integer> siteIndexes = new HashMap<>();
    private final List<Supplier<Text>> texts = new ArrayList<>();
    private final Map<Object, Integer> textIndexes = new HashMap<>();
    private final List<Long> numbers = new ArrayList<>();
    private final List<Column> outputs = new ArrayList<>();
    private final List<Evaluator.Placed> makers = new ArrayList<>();
    private int inlineNumbers;
    private int names;

    /** The rows that a generated method takes. */
    enum Rows {
        IN("(RowBytes in)", "(in);\n"),
        IN_AND_OUT("(RowBytes in, RowBytes out)", "(in, out);\n");

        private final String parameters;
        private final String call;

        Rows(String parameters, String call) {
            this.parameters = parameters;
            this.call = call;
        }
    }

    /** A number for a unique variable or method name. */
    int nextId() {
        return names++;
    }

    void addMethod(String signature, String body) {
        methods.append(signature).append(" {\n").append(body).append("}\n");
    }

    /** Makes a method of statements, and gives the statement that calls it. */
    String outline(String body, Rows rows) {
        String method = "part" + nextId();
        addMethod("final void " + method + rows.parameters, body);
        return method + rows.call;
    }

    /** Statements that run the blocks in order, through as many levels of methods as their length needs. */
    String sequence(List<String> blocks, Rows rows) {
        List<String> calls = new ArrayList<>();
        StringBuilder body = new StringBuilder();
        for (String block : blocks) {
            if (body.length() > MAX_PART_CHARS) {
                calls.add(outline(body.toString(), rows));
                body.setLength(0);
            }
            body.append(block);
        }
        if (calls.isEmpty()) {
            return body.toString();
        }
        calls.add(outline(body.toString(), rows));
        return sequence(calls, rows);
    }

    String site(String sql) {
        if (siteIndexes.putIfAbsent(sql, sites.size()) == null) {
            sites.add(sql);
        }
        return String.valueOf(siteIndexes.get(sql));
    }

    /** Adds a call site, which no other place in the code shares, and returns the expression for it. */
    String newSite(CallSite.Maker maker, String sql) {
        makers.add(new Evaluator.Placed(maker, Integer.parseInt(site(sql))));
        return "((" + maker.type().getCanonicalName() + ") sites[" + (makers.size() - 1) + "])";
    }

    /** The expression for a column's or a constant's {@link Text}, of which each has one. */
    String text(Object owner, Supplier<Text> text) {
        if (textIndexes.putIfAbsent(owner, texts.size()) == null) {
            texts.add(text);
        }
        return "texts[" + textIndexes.get(owner) + "]";
    }

    String number(long bits) {
        if (inlineNumbers++ < MAX_INLINE_NUMBERS) {
            return hex(bits);
        }
        numbers.add(bits);
        return "numbers[" + (numbers.size() - 1) + "]";
    }

    String output(Column column) {
        outputs.add(column);
        return "outputs[" + (outputs.size() - 1) + "]";
    }

    static String hex(long bits) {
        return "0x" + Long.toHexString(bits) + "L";
    }

    String java(Class<?> implemented) {
        return "import " + RowBytes.class.getName() + ";\nimport " + Text.class.getName() + ";\n"
                + "public final class " + CLASS_NAME + " extends " + Evaluator.class.getName()
                + " implements " + implemented.getName() + " {\n"
                + "public " + CLASS_NAME + "(" + Evaluator.Data.class.getCanonicalName() + " data) { super(data); }\n"
                + methods + "}\n";
    }

    Evaluator.Data data(ZoneId zone) {
        return new Evaluator.Data(
                List.copyOf(sites),
                List.copyOf(texts),
                List.copyOf(numbers),
                List.copyOf(outputs),
                List.copyOf(makers),
                zone);
    }
}
