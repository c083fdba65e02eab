package io.millrace.cli.internal.remote;

import io.millrace.cli.internal.terminal.Terminal;

/** Makes the verbs of this package, so that the command loads none of them for another verb. */
public final class RemoteVerbs {
    private RemoteVerbs() {}

    public static Object named(String name, Terminal terminal) {
        return switch (name) {
            case "validate" -> new ValidateCommand(terminal);
            case "plan" -> new ChangeCommand.Plan(terminal);
            case "apply" -> new ChangeCommand.Apply(terminal);
            case "jobs" -> new JobsCommand(terminal);
            case "stop" -> new LifecycleCommand.Stop(terminal);
            case "start" -> new LifecycleCommand.Start(terminal);
            case "delete" -> new LifecycleCommand.Delete(terminal);
            case "tail" -> new TailCommand(terminal);
            case "get" -> new GetCommand(terminal);
            case "connections" -> new ConnectionsCommand(terminal);
            default -> throw new IllegalArgumentException("no verb is named " + name);
        };
    }
}
