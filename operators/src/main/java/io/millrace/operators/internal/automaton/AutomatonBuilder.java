package io.millrace.operators.internal.automaton;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.agrona.collections.IntArrayList;

/**
 * Writes a pattern out as a program of rows, splits and jumps, and then follows the splits and jumps ahead of time. What is left are the
 * positions that take a row, each with those that can come next.
 */
final class AutomatonBuilder {
    /** Bounds the work on parts that take no row, and the size of all lists of next positions together. */
    private static final int MAX_STEPS = 2_000_000;

    private static final int NOWHERE = -1;

    private final Map<String, Integer> variables = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final List<String> names = new ArrayList<>();
    private final List<Instruction> program = new ArrayList<>();
    private final IntArrayList variableAt = new IntArrayList();
    private final BitSet excluded = new BitSet();
    private int steps;

    /** It takes a row at a position, or else goes on to the preferred instruction and then to the other. */
    private record Instruction(int position, int preferred, int other) {}

    static Automaton build(PatternTree tree) {
        AutomatonBuilder builder = new AutomatonBuilder();
        builder.write(tree, false);
        if (builder.names.isEmpty()) {
            throw new IllegalArgumentException("the pattern has no variable: write it like A B+ C");
        }
        int[][] next = new int[builder.variableAt.size()][];
        for (int i = 0; i < builder.program.size(); i++) {
            int position = builder.program.get(i).position;
            if (position != NOWHERE) {
                next[position] = builder.positionsFrom(i + 1);
            }
        }
        return new Automaton(
                List.copyOf(builder.names),
                builder.variableAt.toIntArray(),
                builder.excluded,
                builder.positionsFrom(0),
                next);
    }

    private void write(PatternTree tree, boolean isExcluded) {
        countStep();
        if (tree instanceof PatternTree.Variable variable) {
            writeRow(variable.name(), isExcluded);
        } else if (tree instanceof PatternTree.InTurn all) {
            all.parts().forEach(part -> write(part, isExcluded));
        } else if (tree instanceof PatternTree.OneOf any) {
            writeOneOf(any.parts(), isExcluded);
        } else if (tree instanceof PatternTree.Permuted all) {
            List<PatternTree> orders = new ArrayList<>();
            addOrders(List.of(), all.parts(), orders);
            writeOneOf(orders, isExcluded);
        } else if (tree instanceof PatternTree.Excluded hidden) {
            write(hidden.part(), true);
        } else {
            writeRepeated((PatternTree.Repeated) tree, isExcluded);
        }
    }

    private void writeRow(String name, boolean isExcluded) {
        if (variableAt.size() == Automaton.MAX_POSITIONS) {
            throw Automaton.tooLarge();
        }
        if (variables.putIfAbsent(name, names.size()) == null) {
            names.add(name);
        }
        if (names.size() > Automaton.MAX_VARIABLES) {
            throw new IllegalArgumentException("the pattern has more than " + Automaton.MAX_VARIABLES
                    + " variables: let parts with one condition share a variable");
        }
        excluded.set(variableAt.size(), isExcluded);
        program.add(new Instruction(variableAt.size(), NOWHERE, NOWHERE));
        variableAt.add(Objects.requireNonNull(variables.get(name)));
    }

    private void writeOneOf(List<PatternTree> parts, boolean isExcluded) {
        List<Integer> jumps = new ArrayList<>();
        for (PatternTree part : parts.subList(0, parts.size() - 1)) {
            int split = reserve();
            write(part, isExcluded);
            jumps.add(reserve());
            setSplit(split, split + 1, true);
        }
        write(parts.get(parts.size() - 1), isExcluded);
        jumps.forEach(jump -> program.set(jump, new Instruction(NOWHERE, program.size(), NOWHERE)));
    }

    private void writeRepeated(PatternTree.Repeated repeated, boolean isExcluded) {
        boolean loops = repeated.most() == PatternTree.Repeated.UNBOUNDED;
        List<Integer> exits = new ArrayList<>();
        int start = 0;
        for (int copy = 0; copy < (loops ? Math.max(1, repeated.least()) : repeated.most()); copy++) {
            if (copy >= repeated.least()) {
                exits.add(reserve());
            }
            start = program.size();
            write(repeated.part(), isExcluded);
        }
        if (loops) {
            setSplit(reserve(), start, repeated.isGreedy());
        }
        exits.forEach(exit -> setSplit(exit, exit + 1, repeated.isGreedy()));
    }

    private static void addOrders(List<PatternTree> placed, List<PatternTree> left, List<PatternTree> orders) {
        if (left.size() > Automaton.MAX_PERMUTED) {
            throw new IllegalArgumentException("PERMUTE has " + left.size()
                    + " parts, whose orders are too many: give it at most " + Automaton.MAX_PERMUTED);
        }
        if (left.isEmpty()) {
            orders.add(new PatternTree.InTurn(placed));
        }
        for (int i = 0; i < left.size(); i++) {
            List<PatternTree> rest = new ArrayList<>(left);
            PatternTree next = rest.remove(i);
            addOrders(Stream.concat(placed.stream(), Stream.of(next)).toList(), rest, orders);
        }
    }

    private int reserve() {
        program.add(new Instruction(NOWHERE, NOWHERE, NOWHERE));
        return program.size() - 1;
    }

    /** Makes an instruction choose between another and the end of the program so far. */
    private void setSplit(int split, int target, boolean prefersTarget) {
        int end = program.size();
        program.set(split, new Instruction(NOWHERE, prefersTarget ? target : end, prefersTarget ? end : target));
    }

    /** Each instruction is followed once, which ends a loop that takes no row. Nothing is listed after a match, since that would never be chosen. */
    private int[] positionsFrom(int first) {
        IntArrayList found = new IntArrayList();
        Set<Integer> seen = new HashSet<>();
        Deque<Integer> waiting = new ArrayDeque<>(List.of(first));
        while (!waiting.isEmpty()) {
            countStep();
            int at = waiting.pop();
            if (at == program.size()) {
                found.addInt(Automaton.MATCH);
                break;
            }
            Instruction instruction = program.get(at);
            if (!seen.add(at)) {
                continue;
            }
            if (instruction.position != NOWHERE) {
                found.addInt(instruction.position);
            }
            IntStream.of(instruction.other, instruction.preferred)
                    .filter(target -> target != NOWHERE)
                    .forEach(waiting::push);
        }
        return found.toIntArray();
    }

    private void countStep() {
        if (++steps > MAX_STEPS) {
            throw new IllegalArgumentException(
                    "the pattern has too many optional parts in a row: repeat one part with a bound, as in A{0,100}");
        }
    }
}
