package io.millrace.cli.internal.remote;

import io.millrace.cli.internal.Main;
import io.millrace.cli.internal.Terminal;
import io.millrace.server.internal.api.NodeRows;
import io.millrace.server.internal.api.ValidateRequest;
import io.millrace.server.internal.api.ValidateResponse;
import io.millrace.server.internal.api.Validation;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code millrace validate}. */
@Command(name = "validate", description = "Check pipeline files against their sources. It changes nothing.")
final class ValidateCommand extends RemoteCommand {
    @Mixin
    private final PipelinePaths paths = new PipelinePaths();

    @Option(names = "--schemas", description = "Show each node's columns.")
    private boolean schemas;

    ValidateCommand(Terminal terminal) {
        super(terminal);
    }

    @Override
    public Integer call() throws IOException {
        ValidateRequest request =
                ValidateRequest.newBuilder().addAllFiles(paths.read()).build();
        ValidateResponse answer = client().call(
                        "Validate", request, ValidateResponse.newBuilder(), ControlClient.WHENEVER)
                .build();
        if (json) {
            terminal.print(ScriptJson.of(answer));
        } else {
            for (Validation file : answer.getFilesList()) {
                show(file);
            }
        }
        return answer.getFilesList().stream().allMatch(Validation::getValid) ? Main.SUCCESS : Main.MISUSED;
    }

    private void show(Validation file) throws IOException {
        Problems.tell(terminal, file.getProblemsList());
        terminal.print(Terminal.printable(file.getFile() + ": "
                + (file.getValid()
                        ? "'" + file.getName() + "' is valid"
                        : Words.count(Problems.errorsIn(file.getProblemsList()), "error"))));
        if (schemas) {
            for (NodeRows node : file.getNodesList()) {
                terminal.print(Terminal.printable("  " + node.getId() + ": " + Words.columns(node.getColumnsList())));
            }
        }
    }
}
