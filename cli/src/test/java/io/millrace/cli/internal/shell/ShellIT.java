package io.millrace.cli.internal.shell;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The jar, with its script in a real pipe. */
class ShellIT {
    @Test
    void aSignalStopsTheJobsCleanlyAndEndsTheScript(@TempDir Path folder) throws Exception {
        Files.writeString(folder.resolve("in.csv"), "a\n1\n2\n");
        Process shell = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-jar",
                        System.getProperty("millrace.jar"),
                        "shell")
                .directory(folder.toFile())
                .start();
        try {
            try (OutputStream script = shell.getOutputStream()) {
                script.write("cat in.csv --follow > out.csv &\ncat out.csv --follow\necho never"
                        .getBytes(StandardCharsets.UTF_8));
            }
            assertThat(shell.inputReader().readLine()).isEqualTo("{\"a\":1}");
            assertThat(shell.inputReader().readLine()).isEqualTo("{\"a\":2}");
            // Process.destroy would close the streams too.
            shell.toHandle().destroy();
            assertThat(shell.inputReader().lines()).isEmpty();
            assertThat(shell.errorReader().lines()).contains("[1] stopped: 2 rows in, 2 out, 0 late, 0 bad");
            assertThat(shell.waitFor()).isEqualTo(143);
            assertThat(folder.resolve("out.csv")).hasContent("a\n1\n2\n");
        } finally {
            shell.destroyForcibly();
        }
    }
}
