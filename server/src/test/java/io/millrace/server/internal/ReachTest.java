package io.millrace.server.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.server.internal.api.Connection;
import io.millrace.server.internal.api.ListConnectionsRequest;
import io.millrace.server.internal.api.ListPathsRequest;
import io.millrace.server.internal.api.PreviewRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReachTest extends ServerTest {
    private static final String SECRET = "hunter2";

    @TempDir
    Path outside;

    /** An at sign stands for a folder that is not allowed. */
    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '¬', textBlock = """
            'query':'cat @/x.csv'                                   => outside the folders
            'query':'cat ../../../../../../..@/x.csv'               => outside the folders
            'query':'cat link.csv'                                  => outside the folders
            'query':'cat payments.csv > linked/y.csv'               => outside the folders
            'query':'cat payments.csv > linked/../y.csv'            => outside the folders
            'query':'cat payments.csv > dangling.csv'               => a link to nothing
            'query':'cat payments.csv','deadLetter':'@/y.csv'       => outside the folders
            'query':'cat payments.csv','late':'@/y.csv'             => outside the folders
            'query':'cat payments.csv | enrich { r -> cat @/x.csv }' => outside the folders
            'query':'cat data/millrace-server'                      => the server's own files
            'query':'cat payments.csv > data/y.csv'                 => the server's own files
            'query':'wc'                                            => no standard input
            'query':'cat payments.csv >> y.csv'                     => write > for >>
            'query':'cat payments.csv','output':{'path':'jdbc:postgresql://127.0.0.1:1/db','table':'t'} => a named connection
            """)
    void aPipelineReachesOnlyTheAllowedFolders(String settings, String message) throws IOException {
        Files.createSymbolicLink(
                served.folder.resolve("link.csv"), Files.writeString(outside.resolve("x.csv"), "a\n1\n"));
        Files.createSymbolicLink(served.folder.resolve("linked"), outside);
        Files.createSymbolicLink(served.folder.resolve("dangling.csv"), outside.resolve("y.csv"));
        String json = "{'name':'p'," + settings.replace("@", outside.toString()) + "}";
        assertThat(served.api.apply(Served.request(json).build()).getProblemsList())
                .singleElement()
                .satisfies(problem -> assertThat(problem.getMessage()).contains(message));
        assertThat(outside.resolve("y.csv")).doesNotExist();
        assertThat(served.api
                        .preview(PreviewRequest.newBuilder()
                                .setFile(Served.file(json))
                                .build())
                        .toString())
                .doesNotContain("\\\"a\\\":1");
    }

    @Test
    void pathsAreListedOnlyWhereTheyAreAllowed() throws IOException {
        Files.writeString(outside.resolve("x.csv"), "");
        assertThat(paths("")).containsExactly("payments.csv");
        assertThat(paths(outside + "/")).isEmpty();
        assertThat(paths("data/")).isEmpty();
    }

    @Test
    void aConnectionsSecretsAreStoredAndNeverGivenBack() throws IOException {
        Connection saved =
                served.api.saveConnection(database("jdbc:postgresql://127.0.0.1:1/db?user=ann&password=" + SECRET)
                        .build());
        assertThat(saved)
                .isEqualTo(database("jdbc:postgresql://127.0.0.1:1/db")
                        .putSettings("user", "ann")
                        .addSecrets("password")
                        .build());
        served.api.saveConnection(saved.toBuilder().putSettings("user", "bob").build());
        served.restart();
        assertThat(served.api
                        .listConnections(ListConnectionsRequest.getDefaultInstance())
                        .toString())
                .contains("bob", "password")
                .doesNotContain(SECRET);
        assertThat(served.read("data/connections")).contains(SECRET);
        assertThat(Files.getPosixFilePermissions(served.folder.resolve("data/connections")))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
        assertThatThrownBy(() -> served.api.saveConnection(saved.toBuilder()
                        .setAddress("jdbc:postgresql://127.0.0.1:2/db")
                        .build()))
                .hasMessageContaining("enter 'password' again");
    }

    @Test
    void aRegistrysOAuthSecretGoesOnlyToTheIssuerThatItWasGivenFor() {
        String issuer = "bearer.auth.issuer.endpoint.url";
        Connection saved = served.api.saveConnection(Connection.newBuilder()
                .setName("k")
                .setKind(Connection.Kind.KAFKA)
                .setAddress("127.0.0.1:1")
                .putAllSettings(Map.of(
                        issuer,
                        "http://127.0.0.1:1/token",
                        "bearer.auth.client.id",
                        "ann",
                        "bearer.auth.client.secret",
                        SECRET))
                .build());

        assertThat(saved.getSecretsList()).containsExactly("bearer.auth.client.secret");
        served.api.saveConnection(
                saved.toBuilder().putSettings("bearer.auth.scope", "registry").build());
        assertThatThrownBy(() -> served.api.saveConnection(saved.toBuilder()
                        .putSettings(issuer, "http://127.0.0.1:2/token")
                        .build()))
                .hasMessageContaining("enter 'bearer.auth.client.secret' again");
    }

    @Test
    void aConnectionHasNoSettingThatLoadsCodeOrReachesOtherFiles() {
        Connection.Builder kafka = Connection.newBuilder()
                .setName("k")
                .setKind(Connection.Kind.KAFKA)
                .setAddress("127.0.0.1:1");
        Map.of(
                        database("jdbc:postgresql://127.0.0.1:1/db?socketFactory=x.Y")
                                        .build(),
                                "can't have the setting 'socketFactory'",
                        database("jdbc:postgresql://127.0.0.1:1/db")
                                        .putSettings("sslkey", outside + "/key")
                                        .build(),
                                "outside the folders",
                        database("jdbc:h2:mem:x").build(), "jdbc:postgresql://",
                        kafka.clone().putSettings("config.providers", "file").build(), "can't have the setting",
                        kafka.clone()
                                        .putSettings("sasl.jaas.config", "com.example.OtherLoginModule required;")
                                        .build(),
                                "PLAIN or SCRAM")
                .forEach((connection, message) -> assertThatThrownBy(() -> served.api.saveConnection(connection))
                        .hasMessageContaining(message));
        String login = "org.apache.kafka.common.security.scram.ScramLoginModule required username=\"ann\" password=\""
                + SECRET + "\";";
        assertThat(served.api
                        .saveConnection(
                                kafka.putSettings("sasl.jaas.config", login).build())
                        .getSecretsList())
                .containsExactly("sasl.jaas.config");
    }

    private static Connection.Builder database(String address) {
        return Connection.newBuilder()
                .setName("db")
                .setKind(Connection.Kind.DATABASE)
                .setAddress(address);
    }

    private List<String> paths(String prefix) {
        return served.api
                .listPaths(ListPathsRequest.newBuilder().setPrefix(prefix).build())
                .getPathsList();
    }
}
