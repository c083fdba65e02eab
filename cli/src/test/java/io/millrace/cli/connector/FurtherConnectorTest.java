package io.millrace.cli.connector;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.cli.internal.Main;
import io.millrace.connectors.api.ConnectorFactory;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Connectors are found once in a JVM, so each command here has its own, with {@link VaultConnector} on its class path. */
class FurtherConnectorTest {
    @TempDir
    Path folder;

    private record Result(int exit, String text) {}

    @BeforeEach
    void writeFiles() throws IOException {
        Path services = Files.createDirectories(folder.resolve("META-INF/services"));
        Files.writeString(services.resolve(ConnectorFactory.class.getName()), VaultConnector.class.getName());
        Files.writeString(folder.resolve("in.csv"), "n\ngold\n");
        Files.writeString(folder.resolve("p.millrace.json"), """
                {"name": "p", "query": "SELECT n FROM t", "inputs": {"t": {"path": "in.csv"}}, "output": {"connection": "safe"}}""");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "flag=--rate   | run    | the flag --rate, which is taken by the command",
                "flag=--rate   | --help | the flag --rate, which is taken by the command",
                "flag=--debug  | run    | the flag --debug, which is taken by the command",
                "flag=--kafka  | run    | the flag --kafka, which is taken by the connector io.millrace.connectors.kafka.",
                "option=time   | run    | the option 'time', which is taken by a built-in setting",
                "option=query  | run    | the option 'query', which is taken by the connector io.millrace.connectors.jdbc.",
                "scheme=kafka  | run    | the scheme 'kafka', which is taken by the connector io.millrace.connectors.kafka."
            })
    void aNameThatIsTakenIsRefusedWithItsConnector(String name, String verb, String reason) throws Exception {
        Result result = command(name, verb, "SELECT n FROM t", "in.csv");

        assertThat(result.text)
                .contains("millrace: the connector " + VaultConnector.class.getName() + " has " + reason)
                .doesNotContain("Exception");
        assertThat(result.exit).isEqualTo(2);
    }

    @Test
    void aConnectionBelongsToTheConnectorThatHasOneOfItsName() throws Exception {
        Result result = command("option=depth", "run", "p.millrace.json", "--vault", "safe=vault:main");

        assertThat(result.text).contains("vault:main got {n=gold}");
        assertThat(result.exit).isZero();
    }

    @Test
    void aConnectionOfNoConnectorOrOfTwoIsRefused() throws Exception {
        assertThat(command("option=depth", "run", "p.millrace.json").text)
                .contains(
                        "there is no database connection or vault 'safe'",
                        "--database safe=",
                        " or --vault safe=vault:NAME");
        assertThat(command(
                                "option=depth",
                                "run",
                                "p.millrace.json",
                                "--vault",
                                "safe=vault:main",
                                "--database",
                                "safe=jdbc:nodriver:d")
                        .text)
                .contains("'safe' names a database and a vault");
    }

    private Result command(String property, String... args) throws IOException, InterruptedException {
        List<String> line = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Dvault." + property,
                "-cp",
                System.getProperty("java.class.path") + File.pathSeparator + folder,
                Main.class.getName()));
        line.addAll(List.of(args));
        Process process = new ProcessBuilder(line)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String text = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        return new Result(process.waitFor(), text);
    }
}
