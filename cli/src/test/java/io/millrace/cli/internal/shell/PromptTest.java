package io.millrace.cli.internal.shell;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.cli.internal.remote.ControlFlags;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.pipelines.internal.endpoint.NamedServers;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jline.terminal.Size;
import org.jline.terminal.impl.ExternalTerminal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PromptTest {
    private static final String CTRL_C = "\u0003";
    private static final String CTRL_D = "\u0004";
    private static final String CTRL_P = "\u0010";

    /** JLine turns bracketed paste on once it is ready for a line. */
    private static final String READY = "\u001b[?2004h";

    private final PipedOutputStream keys = new PipedOutputStream();
    private final Screen screen = new Screen();

    private static final class Screen extends ByteArrayOutputStream {
        private int seen;

        @Override
        public synchronized void write(int b) {
            super.write(b);
            notifyAll();
        }

        @Override
        public synchronized void write(byte[] bytes, int offset, int length) {
            super.write(bytes, offset, length);
            notifyAll();
        }

        synchronized void await(String text) throws InterruptedException {
            long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
            while (!toString(StandardCharsets.UTF_8).substring(seen).contains(text) && System.nanoTime() < deadline) {
                wait(1000);
            }
            assertThat(toString(StandardCharsets.UTF_8).substring(seen)).contains(text);
            seen = toString(StandardCharsets.UTF_8).indexOf(text, seen) + text.length();
        }
    }

    private void type(String text, String... awaited) throws IOException, InterruptedException {
        keys.write(text.getBytes(StandardCharsets.UTF_8));
        keys.flush();
        for (String each : awaited) {
            screen.await(each);
        }
    }

    @Test
    void completesContinuesInterruptsAndRemembers(@TempDir Path home) throws Exception {
        Files.writeString(home.resolve("trades.csv"), "symbol,price\nIBM,181.5\nKO,62.25\n");
        Terminal streams = new Terminal(
                InputStream.nullInputStream(),
                screen,
                new PrintStream(screen),
                true,
                true,
                true,
                Map.of("HOME", home.toString()));
        try (ExternalTerminal device =
                new ExternalTerminal("test", "xterm", new PipedInputStream(keys), screen, StandardCharsets.UTF_8)) {
            device.setSize(Size.of(200, 50));
            Prompt prompt = new Prompt(
                    device, streams, new Shell.Options(NamedServers.NONE, List.of(), new ControlFlags(), false));
            CompletableFuture<Void> ran = CompletableFuture.runAsync(prompt::run, work -> new Thread(work).start());
            type("", READY);
            type("cd " + home + "\r", READY);
            type("cat tr\t|\rgrep [.sy\t!= \"IBM\"] | cut .pri\t\r", "62.25", "2 rows in, 1 out", READY);
            type("never run", "never run");
            type(CTRL_C, READY);
            type("cat trades.csv --follow; echo dropped$x\r", "181.5");
            type(CTRL_C, "2 rows in, 2 out", READY);
            type(CTRL_P + CTRL_P + "\r", "2 rows in, 1 out", READY);
            type("history\r", "    3  cat trades.csv --follow", READY);
            type(CTRL_D);
            ran.get(30, TimeUnit.SECONDS);
            assertThat(prompt.shell().exitCode()).isZero();
        }
        Path history = home.resolve(".millrace_history");
        assertThat(Files.readString(history)).contains("cut .price").doesNotContain("never run");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(history)))
                .isEqualTo("rw-------");
    }

    @Test
    void aSessionThatMasksAFieldLeavesNoHistory(@TempDir Path home) throws Exception {
        Path cards = Files.writeString(home.resolve("cards.csv"), "card,n\n4111110000001234,7\n5500000000005678,8\n");
        Path history = Files.writeString(home.resolve(".millrace_history"), "1:pwd\n");
        Terminal streams = new Terminal(
                InputStream.nullInputStream(),
                screen,
                new PrintStream(screen),
                true,
                true,
                true,
                Map.of("HOME", home.toString()));
        try (ExternalTerminal device =
                new ExternalTerminal("test", "xterm", new PipedInputStream(keys), screen, StandardCharsets.UTF_8)) {
            device.setSize(Size.of(200, 50));
            Prompt prompt = new Prompt(
                    device, streams, new Shell.Options(NamedServers.NONE, List.of(), new ControlFlags(), false));
            CompletableFuture<Void> ran = CompletableFuture.runAsync(prompt::run, work -> new Thread(work).start());
            type("", READY);
            type("let c = \"4111110000001234\"\r", READY);
            type("cat " + cards + " --schema 'card STRING MASKED' | grep [.card == $c]\r", "2 rows in, 1 out", READY);
            type("let d = 5500000000005678\r", READY);
            type(CTRL_D);
            ran.get(30, TimeUnit.SECONDS);
        }
        assertThat(history).hasContent("1:pwd\n");
    }
}
