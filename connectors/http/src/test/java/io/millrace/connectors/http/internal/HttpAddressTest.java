package io.millrace.connectors.http.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.ClientSettings;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HttpAddressTest {
    private static final ServerKind KIND =
            new ServerKind("find", "Finder", "index", 9200, key -> "Key " + key, List.of());

    @ParameterizedTest
    @CsvSource({
        "find://Host/i, http://host:9200",
        "FIND://host:1/i/, http://host:1",
        "find://host:443/i, https://host:443",
        "find://host/i?tls=true, https://host:443",
        "find://host:443/i?tls=FALSE, http://host:443",
        "https://host:9243/i, https://host:9243",
        "http://host/i, http://host:80",
        "find://a:b@c@[::1]:5/i, http://[::1]:5"
    })
    void anAddressGivesItsServer(String text, String url) {
        HttpAddress address = HttpAddress.ofItem(KIND, text);

        assertThat(List.of(address.url(), address.item())).containsExactly(url, "i");
    }

    @ParameterizedTest
    @CsvSource({
        "find://host:9200, names no index",
        "find://host:99999/i, is no address",
        "find://ann:hunter2/x@host/i, is no address",
        "find://ann:hunter2%@host/i, %25",
        "find://my_host/i, is no address",
        "find://host/i/_doc, is no address",
        "other://host/i, is no address",
        "find://host/i?apiKey=hunter2, belongs in the client's settings",
        "find://host/i?tls=yes, give one of"
    })
    void aBadAddressIsRefusedWithNoSecret(String text, String reason) {
        assertThatThrownBy(() -> HttpAddress.ofItem(KIND, text))
                .hasMessageContaining(reason)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void anItemsNameChangesNeitherTheHostNorTls() {
        assertThat(HttpAddress.ofItem(KIND, "find://host:1/x@other").url()).isEqualTo("http://host:1");
        assertThatThrownBy(() -> HttpAddress.ofItem(KIND, "find://host:1/x?@other/i"))
                .hasMessageContaining("parameter");
        assertThatThrownBy(() ->
                        HttpAddress.ofItem(KIND, "find://host:1/i?tls=false").with(settings("caFile", "ca.pem")))
                .hasMessageContaining("disagree on TLS");
    }

    @Test
    void aLoginMayComeFromTheAddressAndTheSettings() {
        assertThat(HttpAddress.ofItem(KIND, "find://Aladdin@host/i")
                        .with(settings("password", "open sesame"))
                        .settings()
                        .headers())
                .containsEntry("Authorization", "Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ==");
        assertThat(HttpAddress.ofItem(KIND, "find://a:b+%2F@host/i").given().values())
                .containsEntry("password", "b+/");
        assertThat(HttpAddress.ofItem(KIND, "find://a:b@host/i").identity()).isEqualTo("find://host:9200/i");
    }

    @ParameterizedTest
    @CsvSource({
        "username, ann, no setting 'username'",
        "user, ann, needs both",
        "apiKey, ApiKey hunter2, the key alone",
        "timeoutSeconds, 0, from 1"
    })
    void aBadSettingIsRefused(String name, String value, String reason) {
        assertThatThrownBy(() ->
                        new JsonClient(HttpAddress.ofItem(KIND, "find://host/i").with(settings(name, value))))
                .hasMessageContaining(reason)
                .hasMessageNotContaining("hunter2");
    }

    private static ClientSettings settings(String name, String value) {
        return ClientSettings.of(Map.of(name, value));
    }
}
