package io.millrace.cli.internal.remote;

import com.google.protobuf.Message;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.pipelines.internal.UsageException;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** What the verbs that call a server share. */
abstract class RemoteCommand implements Callable<Integer> {
    final Terminal terminal;

    @Mixin
    final ControlFlags server = new ControlFlags();

    @Option(names = "--json", scope = ScopeType.INHERIT, description = "Print JSON, for scripts.")
    boolean json;

    RemoteCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    final ControlClient client() {
        return server.client(terminal);
    }

    /** Prints the answer as JSON, or else the text that is made for a person. */
    final void print(Message answer, Supplier<String> text) throws IOException {
        terminal.print(json ? ScriptJson.of(answer) : text.get());
    }

    static void checkRange(String option, long value, long least, long most) {
        if (value < least || value > most) {
            throw new UsageException(option + " can't be " + value + ": give " + least
                    + (most == Long.MAX_VALUE ? " or more" : " to " + most));
        }
    }
}
