package io.millrace.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClientSettingsTest {
    @TempDir
    Path folder;

    @Test
    void aFileSavedOnWindowsIsReadWithItsVariables() throws IOException {
        assertThat(read("\uFEFFuser = zoë \r\n\r\n# note\r\npassword=${PW}\r\nkey: ${file:/k:v}\r\n", "a$1\\${PW}")
                        .values())
                .isEqualTo(Map.of("user", "zoë", "password", "a$1\\${PW}", "key", "${file:/k:v}"));
    }

    @Test
    void aPasswordCannotEndTheQuotesOfAJaasLine() throws IOException {
        ClientSettings settings =
                read("sasl.jaas.config=Plain required username=\"o'u\" password=\"${PW}\";", "a\"b\\c");
        assertThat(settings.values().get("sasl.jaas.config"))
                .isEqualTo("Plain required username=\"o'u\" password=\"a\\\"b\\\\c\";");
        assertThat(settings.hideIn("o'u sent a\"b\\c")).isEqualTo("o'u sent [hidden]");
        assertThat(read("sasl.jaas.config=${PW}", "Plain required password=\"x\";")
                        .values())
                .containsValue("Plain required password=\"x\";");
    }

    @Test
    void quotesAroundAValueAreRefusedUnlessAVariableBringsThem() throws IOException {
        assertThatThrownBy(() -> read("password=\"hunter2\"", ""))
                .hasMessageContaining("the value of password is in quotes")
                .hasMessageNotContaining("hunter2");
        assertThat(read("password=${PW}", "'x'").values()).containsValue("'x'");
    }

    @Test
    void anUnsetVariableIsNamed() {
        assertThatThrownBy(() -> read("password=hunter2${OTHER}", ""))
                .hasMessageEndingWith(
                        "uses ${OTHER} in password, and that variable is not set: set it in the environment")
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void secretsAreHiddenInTextAddressesAndCauses() {
        ClientSettings settings = ClientSettings.none()
                .with("ssl.key.password", "hunter2")
                .with("basic.auth.user.info", "ann:swordfish")
                .with("user", "ann");
        assertThat(settings).hasToString("[basic.auth.user.info, ssl.key.password, user]");
        assertThat(settings.hideIn("ann swordfish db://bob:p@ss@h:1/d?user=bob&sslpassword=abc&x=1 db://h:1/d"))
                .isEqualTo("ann [hidden] db://[hidden]@h:1/d?user=bob&sslpassword=[hidden]&x=1 db://h:1/d");
        StringWriter trace = new StringWriter();
        settings.hideIn(new IOException("outer", new IllegalStateException("no hunter2")))
                .printStackTrace(new PrintWriter(trace));
        assertThat(trace.toString())
                .contains("java.io.IOException: outer", "Caused by: java.lang.IllegalStateException: no [hidden]")
                .doesNotContain("hunter2");
    }

    private ClientSettings read(String text, String password) throws IOException {
        return ClientSettings.read(
                Files.writeString(folder.resolve("client.properties"), text), Map.of("PW", password)::get);
    }
}
