package io.millrace.cli.internal.remote;

import io.millrace.cli.internal.options.ClusterFlags;
import io.millrace.cli.internal.options.GeoIpFlags;
import io.millrace.cli.internal.terminal.ExitCodes;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.server.internal.OfflineValidator;
import io.millrace.server.internal.api.NodeRows;
import io.millrace.server.internal.api.ValidateRequest;
import io.millrace.server.internal.api.ValidateResponse;
import io.millrace.server.internal.api.Validation;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code millrace validate}. */
@Command(
        name = "validate",
        description = "Check pipeline files against their sources: on the server or, with none given, here.")
final class ValidateCommand extends RemoteCommand {
    @Mixin
    private final PipelinePaths paths = new PipelinePaths();

    @Option(names = "--schemas", description = "Show each node's columns.")
    private boolean schemas;

    @Mixin
    private final GeoIpFlags geoIp = new GeoIpFlags();

    @Mixin
    private final ClusterFlags clusters = new ClusterFlags();

    ValidateCommand(Terminal terminal) {
        super(terminal);
    }

    @Override
    public Integer call() throws IOException {
        ValidateRequest request =
                ValidateRequest.newBuilder().addAllFiles(paths.read()).build();
        ValidateResponse answer = server.isGiven(terminal) ? onServer(request) : here(request);
        if (json) {
            terminal.print(ScriptJson.of(answer));
        } else {
            for (Validation file : answer.getFilesList()) {
                show(file);
            }
        }
        return answer.getFilesList().stream().allMatch(Validation::getValid) ? ExitCodes.SUCCESS : ExitCodes.MISUSED;
    }

    private ValidateResponse onServer(ValidateRequest request) throws IOException {
        if (!clusters.servers().named().isEmpty()) {
            terminal.warn("the server checks with its own connections, and not with " + clusters.names()
                    + ": to check here, name no server and unset " + ControlFlags.TOKEN_VARIABLE);
        }
        return client().call("Validate", request, ValidateResponse.newBuilder(), ControlClient.WHENEVER)
                .build();
    }

    private ValidateResponse here(ValidateRequest request) {
        terminal.say(
                "millrace: no server or token is given, so the files are checked here, with paths from this folder");
        return OfflineValidator.validate(request, clusters.servers(), geoIp.paths());
    }

    private void show(Validation file) throws IOException {
        ProblemText.tell(terminal, file.getProblemsList());
        terminal.print(Terminal.printable(file.getFile() + ": "
                + (file.getValid()
                        ? "'" + file.getName() + "' is valid"
                        : ApiText.count(ProblemText.errorsIn(file.getProblemsList()), "error"))));
        if (schemas) {
            for (NodeRows node : file.getNodesList()) {
                terminal.print(Terminal.printable("  " + node.getId() + ": " + ApiText.columns(node.getColumnsList())));
            }
        }
    }
}
