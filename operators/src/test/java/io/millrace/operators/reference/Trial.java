package io.millrace.operators.reference;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.operators.internal.codegen.StepCompiler;
import io.millrace.operators.internal.spec.KeyedSpec;
import io.millrace.operators.reference.Input.Event;
import io.millrace.operators.reference.Input.Mark;
import io.millrace.operators.reference.Input.Side;
import io.millrace.operators.reference.Rig.Code;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.PagePool;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * Holds one operator to its {@link Reference}, input by input: the results with their order, times and revisions, the watermarks, the
 * late and the bad rows, and the keys that it keeps. It leaves out idle streams, clock timers and a full store.
 */
record Trial(String name, KeyedSpec spec, Supplier<Reference> references, Feed feed) {
    private static final long POOL_BYTES = 1L << 30;
    private static final int MAX_ROUNDS = 16;

    /** What is done to an operator between two inputs. */
    private enum Break {
        NONE,
        /** A fresh operator gets its raw pages. */
        RESTORE,
        /** As RESTORE, but the old operator first takes inputs with the snapshot open, which the fresh one repeats. */
        RESTORE_AFTER_WRITES,
        /** A fresh operator gets its state in the logical form. */
        RELOAD,
        /** As RELOAD, into up to three partitions. */
        REPARTITION
    }

    /** An input, what it has to give, and the keys that are left after it if they are to be checked. */
    private record Turn(Input input, List<Output> outputs, Optional<Set<List<Object>>> keys) {}

    private record Script(List<Turn> turns, List<FlatRow> rows) {}

    /** Runs it undisturbed, then once with each kind of break, and then with all kinds in turn. Two of the runs have specialized code. */
    void runEveryWay() throws IOException {
        Script script = script();
        // Jobs after a warm-up share their classes, and a first job has its own.
        run(script, new StepCompiler(), Code.SPECIALIZED, List.of(Break.NONE), 0);
        StepCompiler shared = new StepCompiler();
        for (Break kind : List.of(Break.RESTORE, Break.RESTORE_AFTER_WRITES, Break.RELOAD)) {
            run(script, shared, kind == Break.RESTORE_AFTER_WRITES ? Code.IN_TURNS : Code.SHARED, List.of(kind), 4);
        }
        run(script, shared, Code.SHARED, List.of(Break.REPARTITION, Break.RESTORE_AFTER_WRITES, Break.REPARTITION), 6);
    }

    /** A single run with a few breaks, for a large feed. */
    void runOnce() throws IOException {
        run(
                script(),
                new StepCompiler(),
                Code.IN_TURNS,
                List.of(Break.RESTORE_AFTER_WRITES, Break.RELOAD, Break.RESTORE, Break.REPARTITION),
                4);
    }

    /**
     * Feeds the same rows again and again, each time followed by a long pause. No key may outlast a pause. A structure may keep spare
     * room, but the store has to come back to a size that it had before, which one that leaks never does.
     */
    void checkThatStateIsFreed(UnaryOperator<List<Input>> withRemovals) {
        List<Input> round = ended(withRemovals.apply(feed.inputs(sides())), Feed.AFTER_ALL_NS);
        List<Long> sizes = new ArrayList<>();
        try (PagePool pool = new PagePool(POOL_BYTES);
                Rig rig = new Rig(setup(rowsOf(round), new StepCompiler(), Code.SHARED, pool), 1)) {
            for (int i = 0; i < MAX_ROUNDS && Set.copyOf(sizes).size() == sizes.size(); i++) {
                for (Input input : round) {
                    rig.take(input.later(2 * i * Feed.AFTER_ALL_NS));
                }
                assertThat(rig.keys()).as("the keys after round %d", i).isEmpty();
                sizes.add(rig.liveBytes());
            }
        }
        assertThat(Set.copyOf(sizes))
                .as("the bytes after each round, %s, repeat", sizes)
                .hasSizeLessThan(sizes.size());
    }

    void checkThatStateIsFreed() {
        checkThatStateIsFreed(UnaryOperator.identity());
    }

    private Script script() {
        Reference reference = references.get();
        List<Input> inputs = ended(feed.inputs(sides()), Long.MAX_VALUE);
        List<Turn> turns = new ArrayList<>();
        int lastChecked = 0;
        for (Input input : inputs) {
            long beforeNs = reference.reachedNs;
            List<Output> outputs = reference.take(input);
            // At the end of time a step may leave its keys to go with the store.
            boolean checks = reference.reachedNs > beforeNs
                    && reference.reachedNs < Long.MAX_VALUE
                    && turns.size() - lastChecked > inputs.size() / (feed.rows() > 1000 ? 4 : 12);
            lastChecked = checks ? turns.size() : lastChecked;
            turns.add(new Turn(input, outputs, checks ? reference.keys() : Optional.empty()));
        }
        assertThat(turns.stream().flatMap(turn -> turn.outputs.stream()))
                .as("what the reference gives")
                .anyMatch(Output.Result.class::isInstance);
        return new Script(turns, rowsOf(inputs));
    }

    private void run(Script script, StepCompiler compiler, Code code, List<Break> kinds, int breaks)
            throws IOException {
        List<Turn> turns = script.turns;
        try (PagePool pool = new PagePool(POOL_BYTES)) {
            Rig.Setup setup = setup(script.rows, compiler, code, pool);
            Random random = new Random(feed.seed() * 31 + kinds.toString().hashCode());
            int stretch = turns.size() / (breaks + 1);
            List<String> history = new ArrayList<>();
            Rig rig = new Rig(setup, 1);
            try {
                int at = 0;
                for (int i = 0; i < breaks; i++) {
                    int stop = (i + 1) * stretch - stretch / 2 + random.nextInt(stretch);
                    play(rig, turns, at, stop, history);
                    at = stop;
                    Break kind = kinds.get(i % kinds.size());
                    history.add(kind + " before input " + at);
                    try (Rig old = rig) {
                        rig = switch (kind) {
                            case RELOAD -> old.reload(1);
                            case REPARTITION -> old.reload(1 + (i + random.nextInt(2) + 1) % 3);
                            default -> {
                                Rig.Frozen frozen = old.freeze();
                                play(old, turns, at, kind == Break.RESTORE ? at : at + stretch / 2, history);
                                yield Rig.restore(setup, frozen);
                            }
                        };
                    }
                }
                play(rig, turns, at, turns.size(), history);
            } finally {
                rig.close();
            }
            assertThat(pool.usedBytes())
                    .as("the bytes that closed stores still hold")
                    .isZero();
        }
    }

    private static void play(Rig rig, List<Turn> turns, int from, int to, List<String> history) {
        for (int i = from; i < to; i++) {
            Turn turn = turns.get(i);
            List<Output> actual = rig.take(turn.input);
            for (int n = 0; n < Math.max(actual.size(), turn.outputs.size()); n++) {
                Output wanted = n < turn.outputs.size() ? turn.outputs.get(n) : null;
                Output given = n < actual.size() ? actual.get(n) : null;
                // The expected one decides, since it may hold a tolerance.
                if (!Objects.equals(wanted, given)) {
                    throw new AssertionError("output " + n + " of input " + i + ", " + turn.input + ", after " + history
                            + "\nexpected: " + wanted + "\n but was: " + given);
                }
            }
            if (turn.keys.isPresent()) {
                checkKeys(rig.keys(), turn.keys.get(), "after input " + i + ", " + turn.input + ", and " + history);
            }
        }
        rig.checkCounts();
    }

    private static void checkKeys(List<List<Object>> held, Set<List<Object>> wanted, String when) {
        Set<List<Object>> distinct = new HashSet<>(held);
        assertThat(held.stream().filter(key -> !wanted.contains(key)).limit(5))
                .as("keys kept too long %s", when)
                .isEmpty();
        assertThat(wanted.stream().filter(key -> !distinct.contains(key)).limit(5))
                .as("keys lost %s", when)
                .isEmpty();
        assertThat(held.size()).as("keys listed %s", when).isEqualTo(wanted.size());
    }

    private List<FlatRow> rowsOf(List<Input> inputs) {
        return Rig.rowsOf(Event.schema(feed.shape()), inputs);
    }

    private Rig.Setup setup(List<FlatRow> rows, StepCompiler compiler, Code code, PagePool pool) {
        return new Rig.Setup(spec, rows, compiler, code, pool, new Random(feed.seed()));
    }

    private List<Side> sides() {
        return List.of(Side.values()).subList(0, spec.keyings().size());
    }

    private List<Input> ended(List<Input> inputs, long watermarkNs) {
        return Reference.concat(
                inputs,
                sides().stream().<Input>map(side -> new Mark(side, watermarkNs)).toList());
    }

    @Override
    public String toString() {
        return name + " by " + feed.shape() + ", " + feed.keys() + " keys, seed " + feed.seed();
    }
}
