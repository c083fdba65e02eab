package io.millrace.cli.internal.options;

import io.millrace.connectors.api.CommandFlag;
import io.millrace.connectors.api.ConnectorOption;
import io.millrace.pipelines.internal.UsageException;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** An option of the command that a connector declares, and what it was given. */
final class ConnectorFlag {
    private final OptionSpec spec;

    private ConnectorFlag(CommandSpec command, CommandFlag flag, OptionSpec.Builder builder) {
        // picocli would take both for placeholders.
        String help = flag.help().replace("%", "%%").replace("${", "$${");
        spec = builder.paramLabel(flag.label()).description(help).build();
        command.addOption(spec);
    }

    /** Adds a flag that may be given once. */
    static ConnectorFlag single(CommandSpec command, CommandFlag flag) {
        return new ConnectorFlag(command, flag, OptionSpec.builder(flag.name()).type(String.class));
    }

    /** Adds a flag that may be repeated. */
    static ConnectorFlag repeated(CommandSpec command, CommandFlag flag, boolean splitsAtCommas) {
        return new ConnectorFlag(
                command,
                flag,
                OptionSpec.builder(flag.name())
                        .type(List.class)
                        .auxiliaryTypes(String.class)
                        .splitRegex(splitsAtCommas ? "\\s*,\\s*" : "")
                        .splitRegexSynopsisLabel(splitsAtCommas ? "," : ""));
    }

    /** Refuses a bad value by its flag. Further on, it can't be told from a pipeline file's setting. */
    static void check(ConnectorOption<?> option, List<String> values) {
        if (!values.isEmpty()) {
            UsageException.wording(() -> option.parseFlag(values));
        }
    }

    String name() {
        return spec.longestName();
    }

    String label() {
        return spec.paramLabel();
    }

    List<String> values() {
        Object value = spec.getValue();
        return value instanceof List<?> all
                ? all.stream().map(String::valueOf).toList()
                : Stream.ofNullable(value).map(String::valueOf).toList();
    }
}
