package io.millrace.cli.internal;

import io.millrace.engine.JobOptions;
import io.millrace.engine.Source;
import io.millrace.query.Query;
import io.millrace.row.Schema;
import java.io.IOException;
import java.util.Optional;
import picocli.CommandLine.Command;

/** {@code millrace explain}. */
@Command(
        name = "explain",
        description = "Show the stages, threads and schemas that 'run' would use. It needs an input or a --schema.")
final class ExplainCommand extends QueryCommand {
    ExplainCommand(Terminal terminal) {
        super(terminal);
    }

    @Override
    public Integer call() throws IOException {
        Query query = input.query();
        JobOptions options = jobOptions();
        Optional<Schema> schema = input.schema(query);
        if (input.file(query).isEmpty() && schema.isPresent()) {
            terminal.print(pipeline(query, (sql, pipeline) -> sql.addTo(pipeline, schema.get()))
                    .explain(options.singleProducer()));
        } else {
            try (Source source = input.open(query, terminal, Optional.empty())) {
                terminal.print(pipeline(query, (sql, pipeline) -> sql.addTo(pipeline, source))
                        .explain(options));
            }
        }
        return Main.SUCCESS;
    }
}
