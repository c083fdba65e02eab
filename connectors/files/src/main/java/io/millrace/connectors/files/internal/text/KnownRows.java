package io.millrace.connectors.files.internal.text;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The first and last lines of a file that has been read, which tell a rewrite of it from the next file of a rotation. One thread owns it.
 *
 * <p>A line that was repeated in the old file may come again in any other. So it compares runs of lines, long enough not to recur by chance.
 */
public final class KnownRows {
    /** A new file may share a line with so few by chance. */
    private static final int FEW_LINES = 16;

    private static final int FEWEST_RUNS = 3;
    private static final int LONGEST_RUN_LINES = 32;
    private static final int JUDGED_CHARS = 1 << 14;
    private static final int SLACK_BYTES = 1 << 16;

    private final Set<String> head;
    private final List<String> opening;
    private final List<String> ending;
    private final long lengthBytes;
    private final int runLines;
    private final Set<List<String>> runs;
    private final StringBuilder next = new StringBuilder();
    private boolean wasSearched;
    private boolean isSettled;

    /**
     * Takes what is known of the old file.
     *
     * @param head its bytes before the first row, which any file may have again
     */
    public KnownRows(byte[] head, byte[] first, byte[] last, long lengthBytes) {
        this.head = Set.copyOf(textOf(head).lines().toList());
        String end = textOf(last);
        this.opening = rowsOf(textOf(first));
        this.ending = rowsOf(lengthBytes > last.length ? end.substring(end.indexOf('\n') + 1) : end);
        this.lengthBytes = lengthBytes;
        int unique = IntStream.rangeClosed(1, LONGEST_RUN_LINES / 2)
                .filter(lines -> areDistinct(runsOf(opening, lines)) && areDistinct(runsOf(ending, lines)))
                .findFirst()
                .orElse(0);
        this.runLines = unique == 1 ? 1 : 2 * unique;
        this.isSettled = unique == 0 || opening.isEmpty();
        this.runs = new HashSet<>(runsOf(opening, runLines));
        runs.addAll(runsOf(ending, runLines));
    }

    /** Takes the next file's bytes as they are read, and says whether it has turned out to hold the old one's rows. */
    public boolean areRepeatedBy(Path file, byte[] bytes, int offset, int count) throws IOException {
        if (isSettled) {
            return false;
        }
        List<String> rows = rowsOf(next.append(new String(bytes, offset, count, StandardCharsets.ISO_8859_1))
                .toString());
        List<List<String>> begun =
                runsOf(rows, runLines).stream().limit(FEW_LINES).toList();
        isSettled = begun.size() == FEW_LINES || next.length() > JUDGED_CHARS;
        if (begun.isEmpty()) {
            return false;
        }
        boolean searches = !wasSearched || isSettled;
        wasSearched = true;
        return beginsAtAnEnd(rows)
                || isMost(begun.stream().filter(runs::contains).count(), begun.size())
                || (searches && hasEnding(file));
    }

    /** As a new export begins with the first rows, and a trimmed file with the last. */
    private boolean beginsAtAnEnd(List<String> rows) {
        int least = Math.max(runLines, opening.size() > FEW_LINES ? 1 : 2);
        return (Math.min(rows.size(), opening.size()) >= least
                        && rows.subList(0, least).equals(opening.subList(0, least)))
                || IntStream.rangeClosed(least, Math.min(rows.size(), ending.size()))
                        .anyMatch(kept ->
                                rows.subList(0, kept).equals(ending.subList(ending.size() - kept, ending.size())));
    }

    /** Whether most of the last rows are in a file, no further in than an edit would move them. */
    private boolean hasEnding(Path file) throws IOException {
        Set<List<String>> missing = new HashSet<>(runsOf(ending, runLines));
        int count = missing.size();
        List<String> run = new ArrayList<>();
        try (BufferedReader lines = Files.newBufferedReader(file, StandardCharsets.ISO_8859_1)) {
            long leftBytes = 2 * lengthBytes + SLACK_BYTES;
            for (String line = lines.readLine(); line != null && leftBytes > 0; line = lines.readLine()) {
                leftBytes -= line.length() + 1;
                if (addRow(run, line) && run.size() > runLines) {
                    run.remove(0);
                }
                missing.remove(run);
            }
        } catch (NoSuchFileException movedOn) {
            return false;
        }
        return isMost(count - missing.size(), count);
    }

    /** The whole lines that hold values. */
    private List<String> rowsOf(String text) {
        List<String> rows = new ArrayList<>();
        text.substring(0, Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r')) + 1)
                .lines()
                .forEach(line -> addRow(rows, line));
        return rows;
    }

    /** Equal lines in a row, such as heartbeats, count as one. */
    private boolean addRow(List<String> rows, String line) {
        return !head.contains(line)
                && line.chars().anyMatch(Character::isLetterOrDigit)
                && (rows.isEmpty() || !rows.get(rows.size() - 1).equals(line))
                && rows.add(line);
    }

    private static List<List<String>> runsOf(List<String> rows, int lines) {
        return lines == 0
                ? Collections.emptyList()
                : IntStream.rangeClosed(lines, rows.size())
                        .mapToObj(end -> rows.subList(end - lines, end))
                        .toList();
    }

    private static boolean areDistinct(List<List<String>> runs) {
        return new HashSet<>(runs).size() == runs.size();
    }

    private static boolean isMost(long found, int count) {
        return found >= FEWEST_RUNS && 2 * found > count;
    }

    /** One character for each byte compares any encoding. */
    private static String textOf(byte[] bytes) {
        return new String(bytes, StandardCharsets.ISO_8859_1);
    }
}
