package io.millrace.cli.internal.run;

import io.millrace.cli.internal.terminal.ExitCodes;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.engine.JobOptions;
import io.millrace.pipelines.internal.flow.CompiledFlow;
import java.io.IOException;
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
        JobOptions options = jobOptions();
        RunScript script = script(options, true);
        for (Optional<CompiledFlow> next = script.next(); next.isPresent(); next = script.next()) {
            CompiledFlow compiled = next.get();
            compiled.sources().close();
            // With only schemas, it shows the plan of a run that reads one source.
            terminal.print(
                    compiled.pipeline().explain(compiled.opened().isEmpty() ? options.singleProducer() : options));
        }
        return ExitCodes.SUCCESS;
    }
}
