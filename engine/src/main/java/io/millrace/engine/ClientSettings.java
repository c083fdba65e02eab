package io.millrace.engine;

import io.millrace.engine.internal.client.Secrets;
import io.millrace.engine.internal.client.SettingsFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The settings that a connector passes to its server's client, and the means to keep their secrets out of messages. Immutable. */
public final class ClientSettings {
    private final Map<String, String> values;
    private final Secrets secrets;

    private ClientSettings(Map<String, String> values) {
        this.values = Map.copyOf(values);
        this.secrets = new Secrets(this.values);
    }

    /** No settings. */
    public static ClientSettings none() {
        return of(Map.of());
    }

    /** These settings, as they are. */
    public static ClientSettings of(Map<String, String> values) {
        return new ClientSettings(values);
    }

    /**
     * Reads a properties file in UTF-8. In a value, {@code ${NAME}} stands for that environment variable.
     *
     * @throws IOException if it can't be read, or a variable is not set; the message is fit to show to a user
     */
    public static ClientSettings read(Path file) throws IOException {
        return read(file, System::getenv);
    }

    /** The same, with variables from elsewhere, such as a vault. The function gives null for one that is not set. */
    public static ClientSettings read(Path file, Function<String, @Nullable String> variables) throws IOException {
        return new ClientSettings(SettingsFile.read(file, variables));
    }

    /** Whether a setting of this name holds a secret, as {@link #hideIn(String)} judges it. */
    public static boolean isSecret(String settingName) {
        return Secrets.isSecret(settingName);
    }

    /** The text without the passwords and secret parameters of any addresses in it. */
    public static String hideInAddresses(String text) {
        return Secrets.hideInAddresses(text);
    }

    /** These settings and one more, which replaces any of its name. */
    public ClientSettings with(String name, String value) {
        Map<String, String> more = new HashMap<>(values);
        more.put(name, value);
        return new ClientSettings(more);
    }

    /** Every setting, secrets too. */
    public Map<String, String> values() {
        return values;
    }

    /** The text with each secret replaced. A setting holds one if its name speaks of a password, a secret, a token, an API key, a private key or JAAS. */
    public String hideIn(String text) {
        return secrets.hideIn(text);
    }

    /** A stand-in for a client's failure and its causes, with their stacks and without the secrets, to give as a cause. */
    public Exception hideIn(Throwable failure) {
        return secrets.hideIn(failure);
    }

    /** Lists the settings' names and no values, which may be secret. */
    @Override
    public String toString() {
        return new TreeSet<>(values.keySet()).toString();
    }
}
