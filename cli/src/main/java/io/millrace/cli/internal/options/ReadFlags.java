package io.millrace.cli.internal.options;

import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.connectors.files.FileFormat;
import io.millrace.engine.Source;
import io.millrace.pipelines.internal.Addresses;
import io.millrace.pipelines.internal.OptionValues;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.endpoint.SourceFactory;
import io.millrace.pipelines.internal.flow.FlowEndpoints;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.row.Schema;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say how a query's files are read. */
public final class ReadFlags {
    @Option(
            names = "--format",
            paramLabel = "csv|jsonl",
            description = "The input's format, if its extension doesn't say.")
    private @Nullable String format;

    @Option(names = "--follow", description = "Go on reading the input files as they grow, until Ctrl-C.")
    private boolean follows;

    @Option(names = "--delimiter", paramLabel = "CHAR", description = "The CSV separator, or 'tab'.")
    private @Nullable String delimiter;

    @Option(names = "--decimal", paramLabel = ".|,", description = "The decimal mark in CSV numbers.")
    private @Nullable String decimalMark;

    @Option(names = "--date-order", paramLabel = "dmy|mdy", description = "How to read a date such as 03/04/2024.")
    private @Nullable String dateOrder;

    @Option(names = "--encoding", paramLabel = "NAME", description = "The input's encoding. Default: UTF-8.")
    private @Nullable String encoding;

    @Option(names = "--max-row-size", paramLabel = "SIZE", description = "The largest row. Default: 1m.")
    private String maxRowSize = "1m";

    public boolean follows() {
        return follows;
    }

    public int maxRowBytes() {
        return (int) Math.min(OptionValues.bytes("--max-row-size", maxRowSize), Integer.MAX_VALUE);
    }

    /** As the settings of a source. */
    public NodeSettings settings() {
        return NodeSettings.NONE
                .with("format", format)
                .with("delimiter", delimiter)
                .with("decimal", decimalMark)
                .with("dateOrder", dateOrder)
                .with("encoding", encoding)
                .withFlag("follow", follows);
    }

    /** Among several inputs, {@code --format} is for the files whose extension names none. A topic's address has its own. */
    public static NodeSettings forSource(NodeSettings common, NodeSettings source, boolean alone) {
        String path = source.value("path").orElse("-");
        if (alone
                && Addresses.isKafka(path)
                && common.value("format")
                        .filter(name -> !name.matches("(?i)jsonl?"))
                        .isPresent()) {
            throw new UsageException("--format is for files: end the topic's address in ?format=json, avro or raw");
        }
        boolean takesFormat = !Addresses.isServer(path)
                && (alone || FileFormat.of(Path.of(path)).isEmpty());
        return takesFormat ? common : common.with("format", List.of());
    }

    /** A dash is standard input. */
    public static Source open(
            SourceFactory opener, FlowEndpoints.Opening opening, Terminal terminal, Optional<Schema> recorded)
            throws IOException {
        if (!opening.settings().is("path", "-")) {
            return opener.open(opening, recorded);
        }
        if (terminal.inIsTerminal()) {
            terminal.say("millrace: reading rows from the keyboard; Ctrl-D ends them");
        }
        return opener.open(opening, recorded, terminal.in(), "standard input");
    }
}
