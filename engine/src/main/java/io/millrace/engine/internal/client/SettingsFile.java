package io.millrace.engine.internal.client;

import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a properties file, and puts its variables in. No message quotes a value. */
public final class SettingsFile {
    private static final int MAX_BYTES = 1 << 20;

    /** Kafka's own {@code ${provider:path:key}} is not one. */
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{([A-Za-z_]\\w*)}");

    private SettingsFile() {}

    public static Map<String, String> read(Path file, Function<String, @Nullable String> variables) throws IOException {
        Properties written = new Properties();
        try {
            written.load(new StringReader(text(file)));
        } catch (IllegalArgumentException e) {
            throw new IOException("can't read the settings " + file
                    + ": a backslash and a u are not followed by four hex digits; write each backslash twice");
        }
        Map<String, String> values = new HashMap<>();
        for (String name : written.stringPropertyNames()) {
            String value = written.getProperty(name).strip();
            if (Secrets.QUOTED.matcher(value).matches()) {
                throw new IOException(
                        "in " + file + ", the value of " + name
                                + " is in quotes, which a properties file would take for part of it: remove them or, if they belong to it, give the value as ${VAR}");
            }
            values.put(name, expand(file, name, value, variables));
        }
        return values;
    }

    private static String text(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length <= MAX_BYTES) {
                return StandardCharsets.UTF_8
                        .newDecoder()
                        .decode(ByteBuffer.wrap(bytes))
                        .toString()
                        .replaceFirst("^\uFEFF", "");
            }
        } catch (IOException e) {
            throw new IOException(
                    "can't read the settings " + file
                            + (e instanceof NoSuchFileException
                                    ? ": there is no such file"
                                    : " as UTF-8 text (" + e + ")"),
                    e);
        }
        throw new IOException(
                "the settings " + file + " are over " + MAX_BYTES + " bytes: name a file of name=value lines");
    }

    private static String expand(Path file, String name, String value, Function<String, @Nullable String> variables)
            throws IOException {
        StringBuilder expanded = new StringBuilder();
        Matcher variable = VARIABLE.matcher(value);
        while (variable.find()) {
            String content = variables.apply(variable.group(1));
            if (content == null) {
                throw new IOException(file + " uses ${" + variable.group(1) + "} in " + name
                        + ", and that variable is not set: set it in the environment");
            }
            variable.appendReplacement(expanded, "");
            // A JAAS line quotes its values, and a password must not end the quotes.
            expanded.append(name.endsWith("jaas.config") && isInQuotes(expanded) ? escape(content) : content);
        }
        return variable.appendTail(expanded).toString();
    }

    private static boolean isInQuotes(CharSequence jaas) {
        return Secrets.QUOTED.matcher(jaas).replaceAll("").matches("(?s).*[\"'].*");
    }

    private static String escape(String content) {
        return content.replaceAll("[\\\\\"']", "\\\\$0").replace("\n", "\\n").replace("\r", "\\r");
    }
}
