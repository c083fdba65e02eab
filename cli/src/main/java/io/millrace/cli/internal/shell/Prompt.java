package io.millrace.cli.internal.shell;

import io.millrace.cli.internal.terminal.Terminal;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jline.reader.Candidate;
import org.jline.reader.EOFError;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.ParsedLine;
import org.jline.reader.Parser;
import org.jline.reader.UserInterruptException;
import org.jline.terminal.Terminal.Signal;
import org.jspecify.annotations.Nullable;

/** A shell for a person, with line editing, history and completion. One thread owns it. */
final class Prompt {
    private static final String HISTORY_FILE = ".millrace_history";

    private final LineReader reader;
    private final Terminal terminal;
    private final Shell shell;

    /** The thread that Ctrl-C interrupts, while it runs statements. */
    private @Nullable Thread busy;

    Prompt(org.jline.terminal.Terminal screen, Terminal streams, Shell.Options options) {
        reader = LineReaderBuilder.builder()
                .terminal(screen)
                .appName("millrace")
                .history(new DiscreetHistory(streams))
                .parser(Prompt::parse)
                .completer(this::complete)
                // Else a ! or a backslash would not reach the statement.
                .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                .option(LineReader.Option.CASE_INSENSITIVE, true)
                .option(LineReader.Option.AUTO_FRESH_LINE, true)
                .variable(LineReader.SECONDARY_PROMPT_PATTERN, "%P > ")
                .build();
        historyFile(streams).ifPresent(file -> reader.setVariable(LineReader.HISTORY_FILE, file));
        OutputStream above = new AbovePrompt();
        terminal = streams.writingTo(
                streams.outIsTerminal() ? new WholeLines(above) : streams.out(),
                streams.errIsTerminal()
                        ? new PrintStream(new WholeLines(above), true, StandardCharsets.UTF_8)
                        : streams.err());
        shell = new Shell(terminal, options, this::history);
        screen.handle(Signal.INT, signal -> interrupt());
    }

    Shell shell() {
        return shell;
    }

    /** Reads and runs statements until the user types exit or Ctrl-D. */
    void run() {
        terminal.say("Millrace takes pipes and SQL. Try help; Ctrl-D leaves.");
        while (!shell.isOver()) {
            try {
                run(reader.readLine(prompt()));
            } catch (UserInterruptException cleared) {
                Thread.interrupted();
            } catch (EndOfFileException e) {
                return;
            }
        }
    }

    private void run(String text) {
        setBusy(Thread.currentThread());
        try {
            shell.run(text);
        } catch (InterruptedException ctrlC) {
            // The statement has been stopped, and the rest of the line goes with it.
        } finally {
            setBusy(null);
            Thread.interrupted();
        }
    }

    private synchronized void setBusy(@Nullable Thread thread) {
        busy = thread;
    }

    private synchronized void interrupt() {
        if (busy != null) {
            // The terminal has echoed ^C.
            reader.getTerminal().writer().println();
            reader.getTerminal().flush();
            busy.interrupt();
        }
    }

    /** JLine reads a percent sign as a pattern's. */
    private String prompt() {
        Path folder = shell.session().places().folder().toAbsolutePath();
        return Terminal.printable(Objects.requireNonNullElse(folder.getFileName(), folder)
                                .toString())
                        .replace("%", "%%")
                + "> ";
    }

    private static ParsedLine parse(String line, int cursor, Parser.ParseContext context) {
        if (context == Parser.ParseContext.ACCEPT_LINE && Statements.isUnfinished(line)) {
            throw new EOFError(-1, -1, "the statement is unfinished");
        }
        return new CompletionPoint(line, Math.min(cursor, line.length()));
    }

    private void complete(LineReader unused, ParsedLine line, List<Candidate> candidates) {
        candidates.addAll(new Completions(shell.session()).at(new CompletionPoint(line.line(), line.cursor())));
    }

    private List<String> history() {
        List<String> lines = new ArrayList<>();
        reader.getHistory().forEach(entry -> lines.add(entry.line()));
        return lines;
    }

    /** Statements may hold secrets, so the file is for its owner alone. */
    private static Optional<Path> historyFile(Terminal terminal) {
        Path file = Path.of(terminal.variable("HOME").orElse(System.getProperty("user.home")), HISTORY_FILE);
        try {
            Set<PosixFilePermission> owner = PosixFilePermissions.fromString("rw-------");
            if (!Files.exists(file)) {
                Files.createFile(file, PosixFilePermissions.asFileAttribute(owner));
            } else if (Files.isRegularFile(file)) {
                Files.setPosixFilePermissions(file, owner);
            } else {
                // As with a link to /dev/null, which is how one turns a history off.
                return Optional.empty();
            }
            return Optional.of(file);
        } catch (IOException | UnsupportedOperationException e) {
            terminal.warn("the history ends with this shell, since " + file + " can't be kept for its owner alone (" + e
                    + ")");
            return Optional.empty();
        }
    }

    /** Takes whole lines, and keeps them from breaking into a line that is being typed. */
    private final class AbovePrompt extends OutputStream {
        @Override
        public void write(int b) {
            write(new byte[] {(byte) b}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            reader.printAbove(new String(bytes, offset, length, StandardCharsets.UTF_8));
        }
    }
}
