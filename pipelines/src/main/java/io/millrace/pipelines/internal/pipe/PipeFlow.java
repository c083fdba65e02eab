package io.millrace.pipelines.internal.pipe;

import io.millrace.pipelines.internal.document.SourcedText;
import io.millrace.pipelines.internal.flow.FieldNames;
import io.millrace.pipelines.internal.flow.FlowNode;
import io.millrace.pipelines.internal.flow.FlowNode.Kind;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.pipelines.internal.pipe.PipeSyntax.Stage;
import io.millrace.pipelines.internal.pipe.PipeSyntax.Word;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.internal.Suggestions;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns a pipe, or a query with its inputs, into the nodes of a flow. It throws a {@link ValidationException} at the first thing that is wrong. */
public final class PipeFlow {
    static final List<String> GREP_FLAGS =
            CommandArguments.withThoseOfSources("-v|--invert", "-k|--key", "-i|--ignore-case");

    private static final String DEFAULT_HEAD_ROWS = "10";

    /** The default lateness of a join of topics, as in Kafka Streams' joins. */
    private static final String TOPIC_LATENESS = "1m";

    private final FlowBuilder draft;
    private final Variables variables;
    private final List<PipeSyntax.Redirect> redirects = new ArrayList<>();
    private @Nullable FlowNode last;

    /** Whether the rows are lines of text from echo. */
    private boolean isPlain;

    private PipeFlow(PipeEnvironment around) {
        draft = new FlowBuilder(around);
        variables = around.variables();
    }

    /** SQL, or one pipe after any lets. */
    public static List<FlowNode> ofText(SourcedText text, PipeEnvironment around) {
        if (!PipeParser.isPipe(text.value())) {
            return ofSql(text, around);
        }
        Variables variables = around.variables();
        List<FlowNode> nodes = List.of();
        for (PipeSyntax.Pipe pipe : PipeParser.parse(text)) {
            if (!nodes.isEmpty()) {
                throw new ValidationException(
                        pipe.text(), "a pipeline is one pipe, after any lets: put this in a file of its own");
            } else if (Variables.isLet(pipe)) {
                variables = variables.after(pipe);
            } else {
                nodes = of(pipe, around.with(variables));
            }
        }
        if (nodes.isEmpty()) {
            throw new ValidationException(text, "the query has no pipe: write one, such as cat trades.csv | head");
        }
        return nodes;
    }

    public static List<FlowNode> ofSql(SourcedText sql, PipeEnvironment around) {
        FlowBuilder draft = new FlowBuilder(around);
        draft.sink(sql, around.output(), draft.query(sql.with("query"), sql, null, around.variables()));
        return draft.finish();
    }

    public static List<FlowNode> of(PipeSyntax.Pipe pipe, PipeEnvironment around) {
        PipeFlow flow = new PipeFlow(around);
        flow.add(pipe);
        FlowNode results = Objects.requireNonNull(flow.last);
        NodeSettings output = around.output().withFlag("plain", flow.isPlain);
        for (PipeSyntax.Redirect redirect : flow.redirects) {
            if (around.output().has("path") || around.output().has("connection")) {
                throw new ValidationException(
                        redirect.target().text(),
                        "the pipe has a redirect, and is given an output too: keep one of them");
            }
            SourcedText path = flow.variables.text(redirect.target());
            flow.draft.sink(path, output.with("path", path).withFlag("append", redirect.appends()), results);
        }
        if (flow.redirects.isEmpty()) {
            flow.draft.sink(pipe.text(), output, results);
        }
        return flow.draft.finish();
    }

    private void add(PipeSyntax.Pipe pipe) {
        for (int i = 0; i < pipe.stages().size(); i++) {
            Stage stage = pipe.stages().get(i);
            if (stage.command().value().equals("each") && i + 1 < pipe.stages().size()) {
                throw new ValidationException(
                        pipe.stages().get(i + 1).command(),
                        "each gives no rows, so nothing can follow it: use enrich, or move this into the block");
            }
            isPlain &= Set.of("grep", "head").contains(stage.command().value());
            last = node(stage);
        }
        redirects.addAll(pipe.redirects());
    }

    private FlowNode node(Stage stage) {
        SourcedText command = stage.command();
        return switch (command.value()) {
            case "cat" -> cat(CommandArguments.of(stage, variables, CommandArguments.OF_SOURCES));
            case "grep" -> grep(CommandArguments.of(stage, variables, GREP_FLAGS));
            case "cut" ->
                draft.add(
                        command,
                        Kind.PROJECT,
                        NodeSettings.NONE.with("fields", BlockCompiler.cutFields(stage, variables, "")),
                        piped(command));
            case "wc" ->
                wc(CommandArguments.of(
                        stage, variables, CommandArguments.withThoseOfSources("-b|--by=", "-l|--lines")));
            case "head" ->
                head(CommandArguments.of(stage, variables, CommandArguments.withThoseOfSources("-n|--rows=")));
            case "join" ->
                join(CommandArguments.of(
                        stage,
                        variables,
                        CommandArguments.withThoseOfSources(
                                "-b|--by=", "--to=", "--within=", "--lateness=", "--asof", "--lookup", "--left")));
            case "sql" ->
                draft.query(
                        command,
                        variables.text(CommandArguments.of(stage, variables, List.of())
                                .words(1, 1, "sql \"SELECT ...\", with the query in quotes")
                                .get(0)),
                        last,
                        variables);
            case "geoip" ->
                geoIp(CommandArguments.of(stage, variables, List.of("-v|--value=", "--as=", "--otherwise=")));
            case "echo" -> echo(stage);
            case "enrich" -> new BlockCompiler(draft, variables, stage).enrich(after(command));
            case "each" -> each(stage);
            case "let" ->
                throw new ValidationException(command, "let is a statement of its own: end it with ; or a line break");
            case "http", "openai-complete" ->
                throw new ValidationException(
                        command,
                        command
                                + " is not supported, since a replay could not repeat its answers: enrich from a file or a topic");
            default ->
                throw new ValidationException(
                        command,
                        "there is no command " + Span.quote(command.value()) + ". "
                                + Suggestions.hint(command.value(), PipeParser.COMMANDS, "commands"));
        };
    }

    private FlowNode cat(CommandArguments arguments) {
        List<Word> paths = arguments.words(0, Integer.MAX_VALUE, "cat PATH");
        if (paths.size() < 2 || last != null) {
            return input(arguments, paths);
        }
        return draft.add(
                arguments.command(),
                Kind.INSPECTOR,
                NodeSettings.NONE,
                paths.stream()
                        .map(path -> draft.source(variables.text(path), arguments.ofSource()))
                        .toArray(FlowNode[]::new));
    }

    private FlowNode grep(CommandArguments arguments) {
        GrepArguments grep = GrepArguments.of(arguments, variables);
        FlowNode rows = input(arguments, grep.path().stream().toList());
        if (arguments.flags().has("key") && !draft.hasKeys(rows)) {
            throw new ValidationException(
                    arguments.command(),
                    "grep -k tests a message's key, and these rows have none: test a field, as in grep [.symbol ~= \"ibm\"]");
        }
        return draft.add(arguments.command(), Kind.FILTER, grep.settings(variables), rows);
    }

    private FlowNode wc(CommandArguments arguments) {
        SourcedText command = arguments.command();
        FlowNode rows = input(arguments, arguments.words(0, 1, "wc [-b .FIELD] [PATH]"));
        NodeSettings settings = NodeSettings.NONE
                .with("aggregates", command.with("count(*) AS `count`"))
                .with("by", arguments.fields("by").stream().map(FieldNames::sql).toList());
        if (!settings.has("by") && !arguments.flags().has("lines") && draft.hasKeys(rows)) {
            settings = settings.with("by", command.with(FieldNames.KEY)).with("keyName", command.with("key"));
        }
        return draft.add(command, Kind.AGGREGATE, settings, rows);
    }

    private FlowNode head(CommandArguments arguments) {
        List<Word> paths = new ArrayList<>(arguments.words(0, 2, "head [-n ROWS] [PATH]"));
        Optional<Word> number = paths.stream()
                .filter(word -> !arguments.flags().has("rows")
                        && variables.text(word).value().matches("-?\\d+"))
                .findFirst();
        number.ifPresent(paths::remove);
        SourcedText rows = arguments
                .flags()
                .text("rows")
                .or(() -> number.map(variables::text)
                        .map(text -> text.with(text.value().replace("-", ""))))
                .orElse(arguments.command().with(DEFAULT_HEAD_ROWS));
        if (!rows.value().matches("\\d{1,18}") || paths.size() > 1) {
            throw new ValidationException(
                    rows, "head takes a whole number of rows, and at most one path: write head -n 5");
        }
        return draft.add(arguments.command(), Kind.HEAD, NodeSettings.NONE.with("rows", rows), input(arguments, paths));
    }

    private FlowNode geoIp(CommandArguments arguments) {
        Word field = arguments
                .words(1, 1, "geoip .FIELD [--value VALUE] [--as NAME]")
                .get(0);
        for (String flag : arguments.flags().values().keySet()) {
            if (arguments.flags().list(flag).size() > 1) {
                throw new ValidationException(
                        arguments.flags().list(flag).get(1),
                        "geoip adds one field, so it takes --" + flag + " once: add another geoip after it");
            }
        }
        NodeSettings settings = arguments
                .flags()
                .with("ipField", variables.text(field))
                .with(
                        "outputField",
                        arguments.flags().list("as").stream()
                                .map(FieldNames::name)
                                .toList());
        return draft.add(arguments.command(), Kind.GEOIP, settings, piped(arguments.command()));
    }

    private FlowNode join(CommandArguments arguments) {
        SourcedText command = arguments.command();
        NodeSettings flags = arguments.flags();
        FlowNode left = after(command);
        FlowNode right = draft.source(
                variables.text(arguments.words(1, 1, "join PATH [-b .FIELD]").get(0)), arguments.ofSource());
        if (flags.has("asof") && flags.has("lookup")) {
            throw new ValidationException(command, "a join is --asof or --lookup: give one of them");
        }
        boolean ofTopics = draft.hasKeys(left) && right.settings().hasMessages();
        if (!flags.has("by") && !ofTopics) {
            throw new ValidationException(
                    command,
                    "only topics have keys of their own: name the field to join by, as in join "
                            + arguments.rest().get(0).text() + " -b .symbol");
        }
        boolean looksUp = flags.has("lookup") || right.settings().flag("table");
        NodeSettings settings = NodeSettings.NONE
                .with("type", looksUp ? "lookup" : flags.has("asof") ? "asOf" : "interval")
                .with("on", flags.has("by") ? arguments.fields("by") : List.of(command.with(FieldNames.KEY)))
                .with("rightOn", arguments.fields("to"))
                .with("within", flags.list("within"))
                .with(
                        "allowedLateness",
                        flags.has("lateness") || looksUp
                                ? flags.list("lateness")
                                : List.of(command.with(TOPIC_LATENESS)))
                .withFlag(FlowNode.UNIQUE_KEYS, looksUp && !flags.has("lookup"))
                .withFlag("keepUnmatched", flags.has("left"))
                .with("nests", List.of(draft.first().id(), right.id()));
        if (!looksUp && flags.has("time")) {
            draft.offerTime(flags);
        }
        return draft.add(command, Kind.JOIN, settings, left, right);
    }

    private FlowNode echo(Stage stage) {
        if (last != null) {
            throw new ValidationException(
                    stage.command(),
                    "echo reads no rows: to give something for each, write each { r -> echo $r.field }");
        }
        return echo(
                stage,
                variables,
                draft.add(stage.command().with("input"), Kind.SOURCE, NodeSettings.NONE.withFlag("echo", true)));
    }

    private FlowNode echo(Stage stage, Variables scope, FlowNode rows) {
        EchoFields echo = EchoFields.of(stage, scope);
        isPlain = echo.isPlain();
        return draft.add(stage.command(), Kind.PROJECT, NodeSettings.NONE.with("fields", echo.items(true)), rows);
    }

    private FlowNode each(Stage stage) {
        FlowNode rows = after(stage.command());
        PipeSyntax.Block block = BlockCompiler.blockOf(stage);
        PipeSyntax.Pipe body = block.body();
        Stage first = body.stages().get(0);
        if (!first.command().value().equals("echo")) {
            throw new ValidationException(
                    first.command(),
                    "the block of each starts with echo. To look something up for a row, put enrich before each");
        }
        last = echo(first, variables.inBlock(block.row(), ""), rows);
        add(new PipeSyntax.Pipe(
                body.text(), body.stages().subList(1, body.stages().size()), body.redirects(), false));
        return Objects.requireNonNull(last);
    }

    /** The piped rows, or for a first command its own source. */
    private FlowNode input(CommandArguments arguments, List<Word> paths) {
        if (last == null) {
            return paths.isEmpty()
                    ? draft.implicitSource(arguments.command(), arguments.ofSource())
                    : draft.source(variables.text(paths.get(0)), arguments.ofSource());
        }
        if (!paths.isEmpty() || !arguments.ofSource().values().isEmpty()) {
            throw new ValidationException(
                    paths.isEmpty() ? arguments.command() : paths.get(0).text(),
                    arguments.command()
                            + " reads the rows that are piped to it, so it takes no path and no flag of a source. Text with spaces goes in quotes");
        }
        return last;
    }

    private FlowNode piped(SourcedText command) {
        return last == null ? draft.implicitSource(command, NodeSettings.NONE) : last;
    }

    private FlowNode after(SourcedText command) {
        if (last == null) {
            throw new ValidationException(
                    command, command + " needs rows, so it can't come first: start with cat PATH |");
        }
        return last;
    }
}
