package io.millrace.cli.internal.remote;

import io.millrace.cli.internal.terminal.ExitCodes;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.server.internal.api.ViewRequest;
import io.millrace.server.internal.api.ViewResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code millrace get}. */
@Command(name = "get", description = "Print the rows of a materialized view, or one key's.")
final class GetCommand extends RemoteCommand {
    private static final int MAX_ROWS = 10_000;

    @Parameters(index = "0", paramLabel = "VIEW", description = "The view's id, or PIPELINE/ID.")
    private String view = "";

    @Parameters(index = "1", paramLabel = "KEY", arity = "0..1", description = "Default: all keys.")
    private @Nullable String key;

    @Option(names = "--limit", paramLabel = "N", description = "The most rows, up to 10000. Default: 100.")
    private int limit = 100;

    GetCommand(Terminal terminal) {
        super(terminal);
    }

    @Override
    public Integer call() throws IOException {
        checkRange("--limit", limit, 1, MAX_ROWS);
        ViewRequest.Builder request = ViewRequest.newBuilder().setView(view).setLimit(limit);
        if (key != null) {
            request.setKey(key);
        }
        ViewResponse answer = client().call("GetView", request.build(), ViewResponse.newBuilder(), ControlClient.SOON)
                .build();
        if (key != null && answer.getRowsCount() == 0) {
            terminal.say(
                    "millrace: the view '" + view + "' has no such key: leave the key out to see those that it has");
            return ExitCodes.FAILED;
        }
        new RowPrinter(terminal, json).print(answer.getColumnsList(), answer.getRowsList());
        if (answer.getMore()) {
            terminal.warn("the view has more than these " + ApiText.count(answer.getRowsCount(), "row") + ": give a key"
                    + (limit < MAX_ROWS ? ", or raise --limit" : ""));
        }
        return ExitCodes.SUCCESS;
    }
}
