package io.millrace.query.internal.runtime;

import io.millrace.row.internal.Column;
import io.millrace.row.internal.RowBytes;
import io.millrace.row.internal.Text;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The base of every generated class: its data and its scratch space. One thread owns it. */
public abstract class Evaluator {
    protected final ExactMath exact;
    protected final TextValues scalars;
    protected final Text[] texts;
    protected final long[] numbers;
    protected final Column[] outputs;
    protected final CallSite[] sites;

    /** The second of two rows, during a call that has one. */
    protected @Nullable RowBytes other;

    // A generated method leaves its value in these.
    protected boolean resultIsNull;
    protected boolean resultTaken;
    protected boolean resultBoolean;
    protected long resultLong;
    protected long resultHigh;
    protected double resultDouble;
    protected Text resultText = Text.of("");

    /**
     * All that a generated class knows of the user's text. Its code refers to these by index.
     *
     * @param sites the SQL of each expression that can fail, for error messages
     */
    public record Data(
            List<String> sites,
            List<Supplier<Text>> texts,
            List<Long> numbers,
            List<Column> outputs,
            List<Placed> makers,
            ZoneId zone) {}

    /** A site to make, and the index of its SQL. */
    public record Placed(CallSite.Maker maker, int site) {}

    protected Evaluator(Data data) {
        exact = new ExactMath(data.sites());
        scalars = new TextValues(data.sites(), exact, data.zone());
        sites = new CallSite[data.makers().size()];
        for (int i = 0; i < sites.length; i++) {
            Placed placed = data.makers().get(i);
            sites[i] = placed.maker().maker().apply(new CallSite.Context(placed.site(), exact, scalars, data.zone()));
        }
        texts = new Text[data.texts().size()];
        for (int i = 0; i < texts.length; i++) {
            texts[i] = data.texts().get(i).get();
        }
        numbers = new long[data.numbers().size()];
        for (int i = 0; i < numbers.length; i++) {
            numbers[i] = data.numbers().get(i);
        }
        outputs = data.outputs().toArray(new Column[0]);
    }

    /** Orders DOUBLEs as keys and {@code max} do: NaN equals itself and is the greatest; 0.0 equals -0.0. */
    public static int compareDoubles(double a, double b) {
        return a > b ? 1 : a < b ? -1 : a == b ? 0 : Double.compare(a, b);
    }
}
