package io.millrace.cli.internal.shell;

import io.millrace.cli.internal.terminal.Terminal;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jline.reader.LineReader;
import org.jline.reader.impl.history.DefaultHistory;
import org.jspecify.annotations.Nullable;

/**
 * A history that keeps a session out of its file once that declares a masked field. Any of its statements may hold a clear value, also an earlier
 * {@code let}, so those go too. The prompt's thread owns it.
 */
final class DiscreetHistory extends DefaultHistory {
    private static final Pattern MASKED = Pattern.compile("(?i)\\bmasked\\b");

    private final Terminal terminal;

    /** The file's lines of this session begin so. */
    private final Set<String> stamps = new HashSet<>();

    private @Nullable LineReader reader;

    DiscreetHistory(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public void attach(LineReader owner) {
        reader = owner;
        super.attach(owner);
    }

    @Override
    public void add(Instant time, String line) {
        if (reader != null
                && reader.getVariable(LineReader.HISTORY_FILE) instanceof Path file
                && MASKED.matcher(line).find()) {
            reader.getVariables().remove(LineReader.HISTORY_FILE);
            takeBack(file);
        }
        stamps.add(time.toEpochMilli() + ":");
        super.add(time, line);
    }

    private void takeBack(Path file) {
        try {
            List<String> lines = Files.readAllLines(file, StandardCharsets.ISO_8859_1);
            lines.removeIf(line -> stamps.contains(line.substring(0, line.indexOf(':') + 1)));
            Files.write(file, lines, StandardCharsets.ISO_8859_1);
        } catch (IOException e) {
            terminal.warn("this session's earlier statements stay in " + file + " (" + e + ")");
        }
    }
}
