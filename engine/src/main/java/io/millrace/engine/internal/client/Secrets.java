package io.millrace.engine.internal.client;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Takes the secrets of some settings out of text. Immutable. */
public final class Secrets {
    /** A value in a JAAS line. */
    static final Pattern QUOTED = Pattern.compile("\"(?:[^\"\\\\]|\\\\.)*+\"|'(?:[^'\\\\]|\\\\.)*+'");

    private static final String HIDDEN = "[hidden]";
    private static final int MAX_CAUSES = 16;

    private static final Pattern SECRET_NAME = Pattern.compile(
            "password|passwd|pwd|secret|token$|api[._-]?key$|keystore\\.key$|private\\.?key$|user\\.info$|jaas\\.config$",
            Pattern.CASE_INSENSITIVE);

    private static final Pattern JAAS_OPTION = Pattern.compile("([\\w.]+)\\s*=\\s*(" + QUOTED + "|[^\\s;]+)");

    /** In an address: a user with a password before the host, and a parameter with a secret's name. */
    private static final Pattern IN_ADDRESS = Pattern.compile(
            "(?<=://)[^\\s/@:]{0,256}+:[^\\s]{0,256}(?=@)|(?<=[?&;]\\w{0,16}(?:password|pwd|secret|token|api_?key)=)[^\\s&;]+",
            Pattern.CASE_INSENSITIVE);

    /** Longest first, so that none is left in part. */
    private final List<String> secrets;

    public Secrets(Map<String, String> settings) {
        List<String> found = new ArrayList<>();
        settings.forEach((name, value) -> {
            if (SECRET_NAME.matcher(name).find()) {
                found.add(value);
                if (name.endsWith("user.info")) {
                    found.add(value.substring(value.indexOf(':') + 1));
                } else if (name.endsWith("jaas.config")) {
                    addJaasSecrets(value, found);
                }
            }
        });
        secrets = found.stream()
                .filter(secret -> !secret.isBlank())
                .sorted(Comparator.comparingInt(String::length).reversed())
                .toList();
    }

    public static boolean isSecret(String settingName) {
        return SECRET_NAME.matcher(settingName).find();
    }

    /** The text without the secrets that any addresses in it hold. */
    public static String hideInAddresses(String text) {
        return IN_ADDRESS.matcher(text).replaceAll(HIDDEN);
    }

    public String hideIn(String text) {
        String hidden = text;
        for (String secret : secrets) {
            hidden = hidden.replace(secret, HIDDEN);
        }
        return hideInAddresses(hidden);
    }

    public Exception hideIn(Throwable failure) {
        return hideIn(failure, MAX_CAUSES);
    }

    private Exception hideIn(Throwable failure, int depth) {
        Throwable cause = failure.getCause();
        Exception copy =
                new Hidden(hideIn(failure.toString()), cause == null || depth == 0 ? null : hideIn(cause, depth - 1));
        copy.setStackTrace(failure.getStackTrace());
        return copy;
    }

    private static void addJaasSecrets(String line, List<String> found) {
        for (Matcher option = JAAS_OPTION.matcher(line); option.find(); ) {
            String value = option.group(2);
            if (SECRET_NAME.matcher(option.group(1)).find()) {
                String bare = QUOTED.matcher(value).matches() ? value.substring(1, value.length() - 1) : value;
                found.add(bare);
                found.add(bare.replaceAll("\\\\(.)", "$1"));
            }
        }
    }

    private static final class Hidden extends Exception {
        Hidden(String text, @Nullable Throwable cause) {
            super(text, cause);
        }

        @Override
        @SuppressWarnings("OverrideThrowableToString") // The message starts with the class that it stands for.
        public String toString() {
            return String.valueOf(getMessage());
        }
    }
}
