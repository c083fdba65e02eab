package io.millrace.cli.internal.options;

import io.millrace.connectors.api.ConnectorFactory;
import io.millrace.connectors.api.ConnectorOption;
import io.millrace.connectors.files.FileFormat;
import io.millrace.pipelines.internal.Connectors;
import io.millrace.pipelines.internal.OptionValues;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.flow.NodeSettings;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options that say how a query's files are read. */
public final class ReadFlags {
    private final Map<String, ConnectorFlag> ofFiles = new HashMap<>();

    @Option(names = "--follow", description = "Go on reading the input files as they grow, until Ctrl-C.")
    private boolean follows;

    @Option(names = "--max-row-size", paramLabel = "SIZE", description = "The largest row. Default: 1m.")
    private String maxRowSize = "1m";

    @Spec
    void declare(CommandSpec command) {
        for (ConnectorOption<?> option : Connectors.FILES.sourceOptions()) {
            ofFiles.put(
                    option.name(), ConnectorFlag.single(command, option.flag().orElseThrow()));
        }
    }

    public boolean follows() {
        return follows;
    }

    public int maxRowBytes() {
        return (int) Math.min(OptionValues.bytes("--max-row-size", maxRowSize), Integer.MAX_VALUE);
    }

    private NodeSettings settings() {
        NodeSettings settings = NodeSettings.NONE.withFlag("follow", follows);
        for (Map.Entry<String, ConnectorFlag> flag : ofFiles.entrySet()) {
            settings = settings.withAll(flag.getKey(), flag.getValue().values());
        }
        return settings;
    }

    /** A source's settings over these. Among several inputs, {@code --format} is for the files whose extension names none. */
    public NodeSettings addTo(NodeSettings source, boolean alone) {
        NodeSettings common = settings();
        String path = source.value("path").orElse("-");
        if (alone
                && source.hasMessages()
                && common.value("format")
                        .filter(name -> !name.matches("(?i)jsonl?"))
                        .isPresent()) {
            ConnectorFactory connector = source.connector();
            List<String> formats = connector.sourceOptions().stream()
                    .filter(option -> option.name().equals("format"))
                    .flatMap(option -> option.choices().stream())
                    .toList();
            throw new UsageException("--format is for files: end the " + connector.noun() + "'s address in ?format="
                    + Connectors.either(formats, " or "));
        }
        boolean takesFormat = !Connectors.isServer(path)
                && (alone || FileFormat.of(Path.of(path)).isEmpty());
        NodeSettings taken = takesFormat ? common : common.with("format", List.of());
        Connectors.FILES.sourceOptions().forEach(option -> ConnectorFlag.check(option, taken.strings(option.name())));
        return source.over(taken);
    }
}
