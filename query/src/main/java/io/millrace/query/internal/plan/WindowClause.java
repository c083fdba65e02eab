package io.millrace.query.internal.plan;

import io.millrace.operators.Window;
import io.millrace.operators.Windows;
import io.millrace.query.internal.bind.Functions;
import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.Refusal;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.Word;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * GROUP BY, taken apart into its window and its keys.
 *
 * @param span the window's
 */
record WindowClause(Window window, Span span, List<Expr> keys) {
    /** There is at least one entry. */
    static WindowClause of(List<Expr> groupBy) {
        List<Expr> keys = new ArrayList<>();
        Expr.Call window = null;
        for (Expr entry : groupBy) {
            if (!(entry instanceof Expr.Call call && Functions.isWindow(call))) {
                keys.add(entry);
            } else if (window == null) {
                window = call;
            } else {
                throw new Refusal(call.span(), "the query has two windows: keep one");
            }
        }
        if (window == null) {
            throw Refusal.unsupported(
                    groupBy.get(0).span(), "GROUP BY with no window", "add one, such as TumblingWindow('1m')");
        }
        return new WindowClause(window(window), window.span(), List.copyOf(keys));
    }

    private static Window window(Expr.Call call) {
        if (!call.name().lowerCase().equals("tumblingwindow")) {
            throw Refusal.unsupported(call.span(), call.name().text(), "use TumblingWindow");
        }
        List<Expr> arguments = call.arguments();
        if (arguments.size() > 1) {
            throw Refusal.unsupported(
                    arguments.get(1).span(), "a window's offset", "give TumblingWindow its size alone");
        }
        if (arguments.isEmpty() || !(arguments.get(0) instanceof Expr.Literal literal)) {
            throw new Refusal(
                    arguments.isEmpty() ? call.span() : arguments.get(0).span(),
                    "TumblingWindow needs its size as a literal: write TumblingWindow('1m')");
        }
        Duration size = DurationText.parse(new Word(literal.text(), literal.span()), "the window's size");
        if (size.isZero()) {
            throw new Refusal(literal.span(), "the window's size is 0: give more than that, such as '1m'");
        }
        return Windows.tumbling(size);
    }
}
