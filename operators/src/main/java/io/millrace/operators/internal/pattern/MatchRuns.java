package io.millrace.operators.internal.pattern;

import io.millrace.operators.internal.automaton.MatchRules;
import io.millrace.operators.internal.automaton.PatternDefinition;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.Blobs;
import java.nio.ByteBuffer;

/**
 * One key's runs, each of which has the partial matches of all its {@link Starts}. A row moves them on in a list on the heap, and the key has
 * that only after {@link #save}. The step's thread owns it.
 *
 * <pre>
 * run   | root | the earliest row that joined it | how many partial matches | those |
 * </pre>
 */
final class MatchRuns {
    static final int ROOT = 0;
    static final int EARLIEST = 1;
    static final int COUNT = 2;
    static final int PARTIAL_MATCHES = 3;

    /** Up to this many words of runs lie in the key's block, after their count. More lie in a blob. */
    private static final int IN_BLOCK_WORDS = 12;

    static final int IN_BLOCK_BYTES = (1 + IN_BLOCK_WORDS) * Long.BYTES;

    /** For each run that the last row finished, its earliest row and its root. */
    final WordList finished = new WordList();

    /** Whether the last row completed a match in a run that goes on, and so may find a better one. */
    boolean hasOpenMatch;

    /** Whether it completed any. */
    boolean hasMatch;

    private final StateStore store;
    private final KeptRows rows;
    private final Starts starts;
    private final MatchStepper stepper;
    private final boolean matchesEmpty;
    private final boolean skipsPastLastRow;
    private final WordList before = new WordList();
    private final WordList after = new WordList();
    private final SeenRanges seen = new SeenRanges();
    private int partialMatches;

    MatchRuns(StateStore store, PatternDefinition pattern, KeptRows rows, Starts starts, MatchStepper stepper) {
        this.store = store;
        this.rows = rows;
        this.starts = starts;
        this.stepper = stepper;
        this.matchesEmpty = pattern.automaton().matchesEmpty();
        this.skipsPastLastRow = pattern.rules().skip() == MatchRules.Skip.PAST_LAST_ROW;
    }

    /** Whether a match can begin at a row that is not kept yet. */
    boolean canBeginAt(FlatRow row, long timeNs) {
        after.size = 0;
        return matchesEmpty
                || stepper.firstStep(after, row, rows.next, timeNs) > 0
                || stepper.completed != MatchStepper.NO_MATCH;
    }

    /** Gives the key's last row to every run, and to a new search. */
    void advance(FlatRow row, long timeNs) {
        long index = rows.next - 1;
        WordList runs = read();
        after.size = 0;
        finished.size = 0;
        seen.clear();
        partialMatches = 0;
        hasOpenMatch = false;
        hasMatch = false;

        for (int at = 0; at < runs.size; at += sizeOf(runs.words, at)) {
            long[] words = runs.words;
            long root = words[at + ROOT];
            if (root < rows.front) {
                continue;
            }
            int start = begin(root, words[at + EARLIEST]);
            int count = stepper.step(words, at + PARTIAL_MATCHES, (int) words[at + COUNT], after, row, index, timeNs);
            if (stepper.completed != MatchStepper.NO_MATCH && skipsPastLastRow && root == rootOf(rows.front)) {
                // The first search will have a match with this row, so every other will be skipped.
                keepOnly(start);
                end(0, count);
                return;
            }
            end(start, count);
        }
        if (matchesEmpty) {
            starts.noteMatch(index, index);
            rows.lastEnd = rows.next;
        }
        int start = begin(index, index);
        end(start, stepper.firstStep(after, row, index, timeNs));
    }

    /** Stores what {@link #advance} gave. */
    void save() {
        write(after.words, rows.hasUndecided() ? after.size : 0);
    }

    /** The key's stored runs, valid until the next call. Those whose root is before the front are over. */
    WordList read() {
        int count = (int) Memory.getLong(rows.blockPointer + KeptRows.RUN_WORDS);
        before.size = 0;
        before.reserve(count);
        long pointer = count <= IN_BLOCK_WORDS
                ? inBlock()
                : store.readPointer(Blobs.address(store, rows.block + KeptRows.RUNS), count * Long.BYTES);
        long[] words = before.words;
        for (int i = 0; i < count; i++) {
            words[i] = Memory.getLong(pointer + (long) i * Long.BYTES);
        }
        return before;
    }

    int sizeOf(long[] words, int run) {
        return PARTIAL_MATCHES + (int) words[run + COUNT] * stepper.width;
    }

    /** The runs in the logical form. They hold no address. */
    byte[] bytes() {
        WordList runs = read();
        ByteBuffer bytes = ByteBuffer.allocate(runs.size * Long.BYTES);
        bytes.asLongBuffer().put(runs.words, 0, runs.size);
        return bytes.array();
    }

    void load(byte[] bytes) {
        long[] words = new long[bytes.length / Long.BYTES];
        ByteBuffer.wrap(bytes).asLongBuffer().get(words);
        write(words, words.length);
    }

    private void write(long[] words, int count) {
        long pointer = inBlock();
        if (count > IN_BLOCK_WORDS) {
            int bytes = count * Long.BYTES;
            pointer = store.writePointer(Blobs.resize(store, rows.block + KeptRows.RUNS, bytes), bytes);
        } else if (Memory.getLong(rows.blockPointer + KeptRows.RUN_WORDS) > IN_BLOCK_WORDS) {
            Blobs.clear(store, rows.block + KeptRows.RUNS);
        }
        Memory.putLong(rows.blockPointer + KeptRows.RUN_WORDS, count);
        for (int i = 0; i < count; i++) {
            Memory.putLong(pointer + (long) i * Long.BYTES, words[i]);
        }
    }

    private long inBlock() {
        return rows.blockPointer + KeptRows.RUN_WORDS + Long.BYTES;
    }

    private long rootOf(long start) {
        starts.resolve(start);
        return starts.root;
    }

    private int begin(long root, long earliest) {
        int start = after.reserve(PARTIAL_MATCHES);
        after.words[start + ROOT] = root;
        after.words[start + EARLIEST] = earliest;
        return start;
    }

    private void keepOnly(int run) {
        System.arraycopy(after.words, run, after.words, 0, after.size - run);
        after.size -= run;
        seen.clear();
        partialMatches = 0;
    }

    /** Notes what the step did to the run that is last in the list, and joins it to an equal one. */
    private void end(int run, int count) {
        long[] words = after.words;
        long root = words[run + ROOT];
        words[run + COUNT] = count;
        if (stepper.completed != MatchStepper.NO_MATCH) {
            starts.noteMatch(root, rows.next);
            rows.lastEnd = rows.next;
            hasMatch = true;
            hasOpenMatch |= count > 0;
        }
        if (count == 0) {
            starts.finish(root);
            finished.add(words[run + EARLIEST], root);
            after.size = run;
            return;
        }
        int equal = seen.findOrAdd(words, run + COUNT, after.size - run - COUNT);
        if (equal != SeenRanges.NEW) {
            int other = equal - COUNT;
            starts.join(Math.min(root, words[other + ROOT]), Math.max(root, words[other + ROOT]));
            words[other + ROOT] = Math.max(root, words[other + ROOT]);
            words[other + EARLIEST] = Math.min(words[run + EARLIEST], words[other + EARLIEST]);
            after.size = run;
            return;
        }
        partialMatches += count;
        if (partialMatches > MatchStepper.MAX_PARTIAL_MATCHES) {
            throw MatchStepper.tooMany();
        }
    }
}
