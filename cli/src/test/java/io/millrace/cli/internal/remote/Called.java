package io.millrace.cli.internal.remote;

import io.millrace.cli.internal.Main;
import io.millrace.cli.internal.terminal.Terminal;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;

/** What came of running the command in this JVM, with some environment variables. */
public record Called(int exit, String out, String err) {
    public static Called with(Map<String, String> environment, boolean onTerminal, String input, Object... args) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        int exit = Main.run(
                new Terminal(
                        new ByteArrayInputStream(input.getBytes(StandardCharsets.UTF_8)),
                        out,
                        new PrintStream(err, true, StandardCharsets.UTF_8),
                        false,
                        onTerminal,
                        onTerminal,
                        environment),
                Arrays.stream(args).map(String::valueOf).toArray(String[]::new));
        return new Called(exit, out.toString(StandardCharsets.UTF_8), err.toString(StandardCharsets.UTF_8));
    }
}
