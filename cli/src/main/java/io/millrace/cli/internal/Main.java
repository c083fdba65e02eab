package io.millrace.cli.internal;

import io.millrace.cli.internal.bench.BenchCommand;
import io.millrace.cli.internal.journal.JournalCommand;
import io.millrace.cli.internal.journal.ReleaseCommand;
import io.millrace.cli.internal.journal.ReplayCommand;
import io.millrace.cli.internal.options.FlagClashes;
import io.millrace.cli.internal.remote.RemoteVerbs;
import io.millrace.cli.internal.run.ExplainCommand;
import io.millrace.cli.internal.run.RunCommand;
import io.millrace.cli.internal.shell.ShellCommand;
import io.millrace.cli.internal.terminal.ExitCodes;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.pipelines.internal.ConnectorClashes;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.query.internal.redact.LiteralHider;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.ServiceConfigurationError;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/** The entry point: it parses the arguments, runs a verb, and turns what comes of it into a message and an exit code. */
@Command(
        name = "millrace",
        description = "Streaming SQL and pipes over CSV, JSON Lines and Kafka, on event time.",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        versionProvider = Main.Version.class,
        sortOptions = false,
        abbreviateSynopsis = true,
        usageHelpWidth = 110)
public final class Main {

    private static final List<String> VERBS = List.of(
            "run",
            "shell",
            "explain",
            "bench",
            "functions",
            "replay",
            "journal",
            "release",
            "serve",
            "validate",
            "plan",
            "apply",
            "jobs",
            "stop",
            "start",
            "delete",
            "tail",
            "get",
            "connections");
    private static final String REHEARSE = "rehearse";

    @Option(names = "--debug", scope = ScopeType.INHERIT, description = "Show stack traces.")
    private boolean debug;

    private final Terminal terminal;

    private Main(Terminal terminal) {
        this.terminal = terminal;
    }

    public static void main(String[] args) {
        String time = args.length > 0 && args[0].equals("serve") ? "%1$tFT%1$tT.%1$tL%1$tz " : "";
        System.setProperty("java.util.logging.SimpleFormatter.format", "millrace: " + time + "warning: %5$s%n");
        // Else picocli looks these up by reflection, for options of types that the command has none of.
        System.setProperty("picocli.converters.excludes", "java\\.(sql|time)\\..*");
        boolean runs = args.length > 0 && (args[0].equals("run") || args[0].equals(REHEARSE));
        System.exit(run(Terminal.ofProcess(), runs ? ClassPreloader.start() : () -> {}, args));
    }

    /** Runs the command on the caller's thread, and gives its exit code. */
    public static int run(Terminal terminal, String... args) {
        return run(terminal, () -> {}, args);
    }

    private static int run(Terminal terminal, Runnable beforeVerb, String[] args) {
        // The JVM decodes arguments by the locale, and puts this mark for what it can't.
        if (Arrays.stream(args).anyMatch(argument -> argument.contains("\uFFFD"))) {
            terminal.say(
                    "millrace: an argument has text that this locale can't represent: set a UTF-8 one, such as LC_ALL=C.UTF-8, or put the query in a file for -f");
            return ExitCodes.MISUSED;
        }
        Main main = new Main(terminal);
        CommandLine command = new CommandLine(main);
        // Reading a verb's annotations is much of a short run, so the others' are read only where no verb is named.
        List<String> verbs =
                args.length > 0 && (VERBS.contains(args[0]) || args[0].equals(REHEARSE)) ? List.of(args[0]) : VERBS;
        try {
            ConnectorClashes.check();
            verbs.forEach(verb -> add(main.verb(verb), command));
        } catch (UsageException | ServiceConfigurationError problem) {
            return ExitCodes.report(terminal, problem, Arrays.asList(args).contains("--debug"));
        }
        return command.setExpandAtFiles(false)
                .setOut(new PrintWriter(terminal.out(), true, StandardCharsets.UTF_8))
                .setErr(new PrintWriter(terminal.err(), true, StandardCharsets.UTF_8))
                .setExecutionStrategy(parsed -> {
                    beforeVerb.run();
                    return new CommandLine.RunLast().execute(parsed);
                })
                .setParameterExceptionHandler((problem, arguments) -> main.misused(problem))
                .setExecutionExceptionHandler(
                        (problem, verb, parsed) -> ExitCodes.report(terminal, shown(problem, args), main.debug))
                .execute(Arrays.stream(args).map(Main::shieldComment).toArray(String[]::new));
    }

    /** A query is parsed before a flag's schema is read. */
    private static Exception shown(Exception problem, String[] args) {
        return problem instanceof UsageException misuse && Arrays.stream(args).anyMatch(LiteralHider::declaresMasked)
                ? misuse.withoutLiterals()
                : problem;
    }

    private static void add(Object verb, CommandLine command) {
        try {
            command.addSubcommand(verb);
        } catch (CommandLine.PicocliException refusal) {
            FlagClashes.check(List.of(Main.class, verb.getClass()));
            throw refusal;
        }
    }

    private Object verb(String name) {
        return switch (name) {
            case "run" -> new RunCommand(terminal);
            case "shell" -> new ShellCommand(terminal, () -> debug);
            case "explain" -> new ExplainCommand(terminal);
            case "bench" -> new BenchCommand(terminal);
            case "functions" -> new FunctionsCommand(terminal);
            case "serve" -> new ServeCommand(terminal);
            case "replay" -> new ReplayCommand(terminal);
            case "journal" -> JournalCommand.withVerbs(terminal);
            case "release" -> new ReleaseCommand(terminal);
            case REHEARSE -> new RehearseCommand(terminal);
            default -> RemoteVerbs.named(name, terminal);
        };
    }

    /** A query that opens with a SQL comment would pass for an option. */
    private static String shieldComment(String argument) {
        return argument.matches("(?s)--(?![\\w-]+=).*\\s.*") ? " " + argument : argument;
    }

    private int misused(ParameterException problem) {
        CommandLine command = problem.getCommandLine();
        if (command.getParent() == null
                && command.getParseResult().originalArgs().isEmpty()) {
            command.usage(command.getErr());
            return ExitCodes.MISUSED;
        }
        terminal.say("millrace: " + UsageException.withoutSecrets(String.valueOf(problem.getMessage())));
        CommandLine.UnmatchedArgumentException.printSuggestions(problem, command.getErr());
        terminal.say("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
        return ExitCodes.MISUSED;
    }

    /** Reads the version from the jar's manifest. */
    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"millrace " + Main.class.getPackage().getImplementationVersion()};
        }
    }
}
