package io.millrace.cli.internal.run;

import io.millrace.cli.internal.options.NamedInput;
import io.millrace.cli.internal.options.SqlQuery;
import io.millrace.cli.internal.terminal.ExitCodes;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Source;
import io.millrace.pipelines.internal.flow.CompiledFlow;
import io.millrace.query.Inputs;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;

/** {@code millrace explain}. */
@Command(
        name = "explain",
        description = "Show the stages, threads and schemas that 'run' would use. It needs an input or a --schema.")
public final class ExplainCommand extends QueryCommand {
    public ExplainCommand(Terminal terminal) {
        super(terminal);
    }

    @Override
    public Integer call() throws IOException {
        if (input.isFlow()) {
            FlowScript script = flows(false, Optional.empty());
            for (Optional<CompiledFlow> next = script.next(); next.isPresent(); next = script.next()) {
                next.get().sources().close();
                terminal.print(next.get().pipeline().explain(jobOptions()));
            }
            return ExitCodes.SUCCESS;
        }
        SqlQuery query = input.sql();
        JobOptions options = jobOptions();
        List<NamedInput> named = input.inputs(query, true);
        output.checkServers(servers, named);
        List<Source> sources = new ArrayList<>();
        try {
            Inputs inputs = Inputs.none();
            for (NamedInput each : named) {
                if (each.file().isEmpty()
                        && each.address().isEmpty()
                        && each.declared().isPresent()) {
                    inputs = each.addTo(inputs, each.declared().get());
                } else {
                    sources.add(open(each, named.size() == 1, Optional.empty()));
                    inputs = each.addTo(inputs, sources.get(sources.size() - 1));
                }
            }
            terminal.print(pipeline(query, inputs).explain(sources.isEmpty() ? options.singleProducer() : options));
        } finally {
            for (Source source : sources) {
                source.close();
            }
        }
        return ExitCodes.SUCCESS;
    }
}
