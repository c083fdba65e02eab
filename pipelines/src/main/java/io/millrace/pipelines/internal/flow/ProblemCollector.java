package io.millrace.pipelines.internal.flow;

import io.millrace.pipelines.internal.document.Fault;
import io.millrace.pipelines.internal.document.Problem;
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
    private @Nullable Consumer<Problem> listener;

    public synchronized void add(Problem problem) {
        errors += problem.isError() ? 1 : 0;
        if (listener != null) {
            listener.accept(problem);
        } else if (found.size() < MAX_LISTED) {
            found.add(problem);
        } else {
            unlisted++;
        }
    }

    /** Gives a listener the problems so far, and from now on each new one. */
    public synchronized void passTo(Consumer<Problem> newListener) {
        all().forEach(newListener);
        listener = newListener;
    }

    public void add(String node, String setting, Fault fault) {
        add(Problem.of(node, setting, fault));
    }

    public void add(Fault fault) {
        add("", "", fault);
    }

    public void add(FlowNode node, Fault fault) {
        add(node.name(), node.settings().nameAt(fault.offset()), fault);
    }

    /** About a node's setting or, if it lacks that, the node. */
    public void add(Problem.Level level, FlowNode node, String setting, String message) {
        add(new Problem(
                level,
                node.name(),
                setting,
                message,
                node.settings().text(setting).orElse(node.id()).offsetAt(0)));
    }

    /** Another with the problems so far. */
    public synchronized ProblemCollector copy() {
        ProblemCollector copy = new ProblemCollector();
        copy.found.addAll(found);
        copy.errors = errors;
        copy.unlisted = unlisted;
        return copy;
    }

    public synchronized int errors() {
        return errors;
    }

    /** In the order of the document. */
    public synchronized List<Problem> all() {
        return Stream.concat(
                        found.stream().sorted(Comparator.comparingInt(Problem::offset)),
                        Stream.of(new Problem(
                                        errors > 0 ? Problem.Level.ERROR : Problem.Level.WARNING,
                                        "",
                                        "",
                                        "there are " + unlisted + " more problems",
                                        Problem.NOWHERE))
                                .filter(more -> unlisted > 0))
                .toList();
    }
}
