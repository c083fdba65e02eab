package io.millrace.engine.internal.durable.match;

import io.millrace.engine.internal.durable.format.Lineage.Commit;
import io.millrace.engine.internal.durable.format.PipelineVersion;
import io.millrace.engine.internal.durable.format.StepIdentity;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.Transactions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the old commit steps whose decisions each new one has to obey. It goes by what they guard, since their conditions may be edited. */
final class CommitMatch {
    private final StateMatch match;
    private final Map<String, String> origins;
    private final Map<String, Commit> before;
    private final Map<String, List<String>> guarded = new LinkedHashMap<>();
    private final Map<String, Commit> found = new HashMap<>();
    private final List<String> olds;
    private final List<String> news;
    private int nextNumber;

    private CommitMatch(StateMatch match, VersionHistory history, List<Node> nodes) {
        List<PipelineVersion> versions = history.versions();
        this.match = match;
        this.origins = match.origins();
        this.before = versions.isEmpty()
                ? Map.of()
                : history.version(versions.size()).lineage().commits();
        for (Node node : nodes) {
            if (node instanceof OperatorNode step && Transactions.isCommit(step)) {
                guarded.put(
                        step.name(),
                        step.guarded().stream().map(link -> link.step().name()).toList());
            }
        }
        this.olds = new ArrayList<>(new TreeSet<>(before.keySet()));
        this.news = new ArrayList<>(guarded.keySet());
        this.nextNumber = versions.stream()
                .flatMap(version -> version.lineage().commits().values().stream())
                .mapToInt(commit -> commit.number() + 1)
                .max()
                .orElse(0);
    }

    /** By the new pipeline's names. */
    static Map<String, Commit> of(StateMatch match, VersionHistory history, List<Node> nodes) {
        return new CommitMatch(match, history, nodes).pair();
    }

    private Map<String, Commit> pair() {
        BiPredicate<String, String> isUnchanged =
                (from, to) -> originsOf(to).equals(Set.copyOf(oldOf(from).guarded()))
                        && identityOf(match.old, from)
                                .meaning()
                                .equals(identityOf(match.now, to).meaning());
        BiConsumer<String, String> goOn = (from, to) -> add(to, oldOf(from).numbers());
        Pairing.ofFirst(olds, news, isUnchanged.and(String::equals), goOn);
        Pairing.ofFirst(olds, news, isUnchanged, goOn);
        inherit((from, to) -> !Collections.disjoint(originsOf(to), oldOf(from).guarded()));
        inherit((from, to) -> identityOf(match.old, from)
                .scope()
                .equals(identityOf(match.now, to).scope()));
        Pairing.ofSole(olds, news, (from, to) -> true, goOn);
        news.forEach(to -> add(to, List.of(nextNumber++)));
        return Map.copyOf(found);
    }

    /** Steps that are merged or split get new numbers, so that no two write under one. */
    private void inherit(BiPredicate<String, String> isKin) {
        Pairing.ofSole(olds, news, isKin, (from, to) -> add(to, oldOf(from).numbers()));
        Set<String> bequeathed = new HashSet<>();
        for (String to : List.copyOf(news)) {
            List<String> kin =
                    olds.stream().filter(from -> isKin.test(from, to)).toList();
            if (!kin.isEmpty()) {
                add(
                        to,
                        Stream.concat(
                                        Stream.of(nextNumber++),
                                        kin.stream().flatMap(from -> oldOf(from).numbers().stream()))
                                .distinct()
                                .toList());
                bequeathed.addAll(kin);
                news.remove(to);
            }
        }
        olds.removeAll(bequeathed);
    }

    private void add(String step, List<Integer> numbers) {
        found.put(step, new Commit(numbers, guarded.getOrDefault(step, List.of())));
    }

    private Commit oldOf(String step) {
        return Objects.requireNonNull(before.get(step));
    }

    /** The old names of what a new step guards. */
    private Set<String> originsOf(String step) {
        return guarded.getOrDefault(step, List.of()).stream()
                .filter(origins::containsKey)
                .map(origins::get)
                .collect(Collectors.toSet());
    }

    private static StepIdentity identityOf(DescribedPipeline pipeline, String step) {
        return Objects.requireNonNull(pipeline.identities().get(step));
    }
}
