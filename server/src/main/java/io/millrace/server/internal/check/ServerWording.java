package io.millrace.server.internal.check;

import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.file.PipelineFileWording;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.Setting;
import io.millrace.row.diagnostic.Wording;
import java.util.Locale;
import java.util.Optional;

/** Names settings as a server's users know them. What only a program's own start can set, they lack. */
public final class ServerWording {
    public static final Wording INSTANCE = new PipelineFileWording(ServerWording::outsideTheFile);

    private ServerWording() {}

    /** Without its place, and without secrets. */
    public static String summary(Diagnostic diagnostic) {
        return UsageException.withoutSecrets(diagnostic.summary(INSTANCE));
    }

    private static Optional<String> outsideTheFile(Setting setting, String value) {
        String words = setting.name().replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT);
        return switch (setting.scope()) {
            case START ->
                Optional.of("--" + words + (value.isEmpty() ? "" : " " + value) + " (in the console, \"Skip rows\")");
            case CONNECTION -> Optional.of("the connection's settings");
            default -> Optional.empty();
        };
    }
}
