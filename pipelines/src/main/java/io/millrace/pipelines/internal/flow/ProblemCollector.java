package io.millrace.pipelines.internal.flow;

import io.millrace.pipelines.internal.document.Problem;
import io.millrace.pipelines.internal.document.SourcedText;
import io.millrace.query.internal.redact.LiteralHider;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.diagnostic.Diagnostic;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers what is wrong with one flow. Its sources add warnings while they run, so any thread may use it. */
public final class ProblemCollector {
    private static final int MAX_LISTED = 200;

    private final Set<Problem> found = new LinkedHashSet<>();
    private int errors;
    private int unlisted;
    private boolean readsMasked;
    private @Nullable Consumer<Problem> listener;

    public synchronized void add(Problem problem) {
        errors += problem.isError() ? 1 : 0;
        if (listener != null) {
            listener.accept(shown(problem));
        } else if (found.size() < MAX_LISTED) {
            found.add(problem);
        } else {
            unlisted++;
        }
    }

    /** Says that the flow has masked fields, whose values its text may hold. */
    public synchronized void hideLiterals() {
        readsMasked = true;
    }

    /** Gives a listener the problems so far, and from now on each new one. */
    public synchronized void passTo(Consumer<Problem> newListener) {
        all().forEach(newListener);
        listener = newListener;
    }

    public void add(String node, String setting, ValidationException fault) {
        if (fault.readsMasked()) {
            hideLiterals();
        }
        add(Problem.of(node, setting, fault));
    }

    public void add(ValidationException fault) {
        add("", "", fault);
    }

    public void add(FlowNode node, ValidationException fault) {
        add(node.name(), node.settings().nameAt(Problem.of("", "", fault).offset()), fault);
    }

    /** About a node's setting or, if it lacks that, the node. */
    public void add(Problem.Level level, FlowNode node, String setting, String message) {
        add(level, node, setting, level.diagnostic(message));
    }

    public void add(Problem.Level level, FlowNode node, String setting, Diagnostic diagnostic) {
        SourcedText where = node.settings().text(setting).orElse(node.id());
        add(new Problem(level, node.name(), setting, diagnostic.withPlace(where.position())));
    }

    /** Another with the problems so far. */
    public synchronized ProblemCollector copy() {
        ProblemCollector copy = new ProblemCollector();
        copy.found.addAll(found);
        copy.errors = errors;
        copy.unlisted = unlisted;
        copy.readsMasked = readsMasked;
        return copy;
    }

    public synchronized int errors() {
        return errors;
    }

    /** In the order of the document. */
    public synchronized List<Problem> all() {
        return Stream.concat(
                        found.stream()
                                .sorted(Comparator.comparingInt(Problem::offset))
                                .map(this::shown),
                        Stream.of(Problem.of(
                                        errors > 0 ? Problem.Level.ERROR : Problem.Level.WARNING,
                                        "",
                                        "there are " + unlisted + " more problems"))
                                .filter(more -> unlisted > 0))
                .toList();
    }

    private Problem shown(Problem problem) {
        return new Problem(
                problem.level(),
                problem.node(),
                problem.setting(),
                LiteralHider.hide(problem.diagnostic(), readsMasked));
    }
}
