package io.millrace.cli.internal;

import io.millrace.cli.internal.terminal.Terminal;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** What came of running the command in this JVM. */
record Ran(int exit, String out, String err) {
    static Ran command(Object... args) {
        return withInput("", args);
    }

    static Ran withInput(String input, Object... args) {
        return on(false, input, args);
    }

    static Ran on(boolean terminal, String input, Object... args) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        int exit = Main.run(
                new Terminal(
                        new ByteArrayInputStream(input.getBytes(StandardCharsets.UTF_8)),
                        out,
                        new PrintStream(err, true, StandardCharsets.UTF_8),
                        false,
                        terminal,
                        terminal),
                Arrays.stream(args).map(String::valueOf).toArray(String[]::new));
        return new Ran(exit, out.toString(StandardCharsets.UTF_8), err.toString(StandardCharsets.UTF_8));
    }
}
