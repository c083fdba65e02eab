package io.millrace.cli.internal.terminal;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The command's standard streams, whether a person is at them, and its environment variables. */
public record Terminal(
        InputStream in,
        OutputStream out,
        PrintStream err,
        boolean inIsTerminal,
        boolean outIsTerminal,
        boolean errIsTerminal,
        Map<String, String> environment) {
    /** A terminal that has no environment variables. */
    public Terminal(
            InputStream in,
            OutputStream out,
            PrintStream err,
            boolean inIsTerminal,
            boolean outIsTerminal,
            boolean errIsTerminal) {
        this(in, out, err, inIsTerminal, outIsTerminal, errIsTerminal, Map.of());
    }

    /** Not System.out, which would hide a full disk or a closed pipe. */
    public static Terminal ofProcess() {
        return new Terminal(
                new FileInputStream(FileDescriptor.in),
                new FileOutputStream(FileDescriptor.out),
                new PrintStream(new FileOutputStream(FileDescriptor.err), true, StandardCharsets.UTF_8),
                isTerminal(0),
                isTerminal(1),
                isTerminal(2),
                System.getenv());
    }

    /** It has no input, and drops what is written to it. */
    public static Terminal silent() {
        return new Terminal(
                InputStream.nullInputStream(),
                OutputStream.nullOutputStream(),
                new PrintStream(OutputStream.nullOutputStream(), true, StandardCharsets.UTF_8),
                false,
                false,
                false);
    }

    /** The same, through streams that stand in for its own. */
    public Terminal writingTo(OutputStream otherOut, PrintStream otherErr) {
        return new Terminal(in, otherOut, otherErr, inIsTerminal, outIsTerminal, errIsTerminal, environment);
    }

    /** A variable that is blank counts as not set. */
    public Optional<String> variable(String name) {
        return Optional.ofNullable(environment.get(name)).map(String::strip).filter(value -> !value.isEmpty());
    }

    /** Writes lines to standard error. They may quote a file's text, so control characters are escaped. */
    public void say(String message) {
        err.println(message.lines().map(Terminal::printable).collect(Collectors.joining("\n")));
    }

    /** Writes lines to standard output, with control characters escaped. */
    public void print(String text) throws IOException {
        out.write(text.lines()
                .map(line -> printable(line) + "\n")
                .collect(Collectors.joining())
                .getBytes(StandardCharsets.UTF_8));
    }

    public void warn(String message) {
        say("millrace: warning: " + message);
    }

    /** Text that can't move the cursor, change colours or reorder a line. */
    public static String printable(String text) {
        StringBuilder safe = new StringBuilder(text.length());
        text.codePoints().forEach(c -> {
            boolean reorders = (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
            if (Character.isISOControl(c) || reorders) {
                safe.append(
                        c == '\n'
                                ? "\\n"
                                : c == '\t' ? "\\t" : "\\u" + HexFormat.of().toHexDigits((char) c));
            } else {
                safe.appendCodePoint(c);
            }
        });
        return safe.toString();
    }

    /** Java has a console only when both streams are terminals. Linux can tell of each. */
    @SuppressWarnings("SystemConsoleNull")
    private static boolean isTerminal(int descriptor) {
        try {
            String device = Files.readSymbolicLink(Path.of("/proc/self/fd/" + descriptor))
                    .toString();
            return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
        } catch (IOException notLinux) {
            return System.console() != null;
        }
    }
}
