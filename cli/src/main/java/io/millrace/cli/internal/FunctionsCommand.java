package io.millrace.cli.internal;

import io.millrace.cli.internal.terminal.ExitCodes;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.query.internal.bind.FunctionDefinition;
import io.millrace.query.internal.function.BuiltIns;
import io.millrace.row.internal.Suggestions;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code millrace functions}. */
@Command(name = "functions", description = "List the functions of SQL.")
final class FunctionsCommand implements Callable<Integer> {
    private final Terminal terminal;

    @Parameters(paramLabel = "TEXT", arity = "0..1", description = "List only those whose names or group hold this.")
    private String wanted = "";

    @Option(names = "--markdown", description = "Write tables, as the manual has them.")
    private boolean markdown;

    FunctionsCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws IOException {
        List<FunctionDefinition> all = BuiltIns.FUNCTIONS.definitions();
        Map<FunctionDefinition.Group, List<FunctionDefinition>> groups = all.stream()
                .filter(this::matches)
                .collect(Collectors.groupingBy(FunctionDefinition::group, TreeMap::new, Collectors.toList()));
        if (groups.isEmpty()) {
            throw new UsageException("no function's name holds '" + wanted + "'. "
                    + Suggestions.hint(
                            wanted, all.stream().map(FunctionDefinition::name).toList(), "functions"));
        }
        terminal.print(groups.entrySet().stream()
                .map(group -> heading(group.getKey())
                        + group.getValue().stream().map(this::entry).collect(Collectors.joining()))
                .collect(Collectors.joining("\n")));
        return ExitCodes.SUCCESS;
    }

    private boolean matches(FunctionDefinition function) {
        return Stream.concat(Stream.of(function.name(), function.group().title()), function.aliases().stream())
                .anyMatch(name -> name.toLowerCase(Locale.ROOT).contains(wanted.toLowerCase(Locale.ROOT)));
    }

    private String heading(FunctionDefinition.Group group) {
        return markdown ? "## " + group.title() + "\n\n| Function | Result |\n|---|---|\n" : group.title() + "\n";
    }

    private String entry(FunctionDefinition function) {
        String also = function.aliases().isEmpty() ? "" : " Also " + String.join(", ", function.aliases()) + ".";
        return markdown
                ? "| `" + function.usage() + "` | "
                        + (function.description() + also).replaceAll("[\\\\*|<$`]", "\\\\$0") + " |\n"
                : "  " + function.usage() + "\n      " + function.description() + also + "\n";
    }
}
