package io.millrace.server.internal.advice;

import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.file.PipelineFileWording;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.Setting;
import io.millrace.row.diagnostic.Wording;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Names settings as a server's users know them. What only a program's own start can set, they lack. */
public final class ServerWording {
    public static final Wording INSTANCE = new PipelineFileWording(ServerWording::outsideTheFile);

    /** By a setting's name, where the console has it. */
    private static final Map<String, String> BUTTONS =
            Map.of("skip", "Skip rows", "skipOutput", "Skip rows", "allowLoss", "Start anyway");

    private ServerWording() {}

    /** Without its place, and without secrets. */
    public static String summary(Diagnostic diagnostic) {
        return UsageException.withoutSecrets(diagnostic.summary(INSTANCE));
    }

    private static Optional<String> outsideTheFile(Setting setting, String value) {
        String flag = "--" + setting.name().replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT)
                + (value.isEmpty() ? "" : " " + value);
        return switch (setting.scope()) {
            case START ->
                Optional.of(flag
                        + Optional.ofNullable(BUTTONS.get(setting.name()))
                                .map(button -> " (in the console, \"" + button + "\")")
                                .orElse(""));
            case CONNECTION -> Optional.of("the connection's settings");
            default -> Optional.of(flag).filter(unused -> setting.equals(ServerRemedies.ALLOW_DIR));
        };
    }
}
