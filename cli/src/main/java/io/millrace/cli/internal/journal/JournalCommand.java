package io.millrace.cli.internal.journal;

import io.millrace.cli.internal.terminal.Terminal;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** {@code millrace journal}, which only holds its verbs. */
@Command(name = "journal", description = "Look into a journal. It only reads, even while the job runs.")
public final class JournalCommand {
    private JournalCommand() {}

    public static CommandLine withVerbs(Terminal terminal) {
        return new CommandLine(new JournalCommand())
                .addSubcommand(new InfoCommand(terminal))
                .addSubcommand(new DumpCommand(terminal))
                .addSubcommand(new CheckCommand(terminal))
                .addSubcommand(new StateCommand(terminal))
                .addSubcommand(new WhyCommand(terminal));
    }
}
