package io.millrace.cli.internal.options;

import io.millrace.pipelines.internal.QueryFiles;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.document.SourcedText;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.pipelines.internal.pipe.PipeEnvironment;
import io.millrace.pipelines.internal.pipe.PipeParser;
import io.millrace.query.internal.script.InputDeclaration;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options that say which query runs, and on which inputs. */
public final class InputOptions {
    private static final Pattern NAMED_SCHEMA = Pattern.compile("([^\\s`=]+)=(.*)", Pattern.DOTALL);

    @Parameters(
            paramLabel = "QUERY [INPUT]",
            arity = "0..2",
            hideParamSyntax = true,
            description =
                    "The SQL or the pipes, unless -f gives them; then the file that FROM names. With no file, or -, it is standard input.")
    private List<String> arguments = new ArrayList<>();

    @Option(
            names = {"-f", "--file"},
            paramLabel = "FILE",
            description = "Read the query from a UTF-8 file, or run a NAME.millrace.json.")
    private @Nullable Path queryFile;

    @Option(
            names = "--input",
            paramLabel = "NAME=SOURCE",
            description = "The file, or kafka://HOST:PORT/TOPIC, for a name after FROM or JOIN.")
    private List<String> namedInputs = new ArrayList<>();

    @Option(
            names = "--table",
            paramLabel = "NAME=SOURCE",
            description = "The file, topic or jdbc: address of a table that a JOIN looks rows up in. It is read first.")
    private List<String> namedTables = new ArrayList<>();

    @Option(
            names = "--schema",
            paramLabel = "[NAME=]COLUMNS",
            description =
                    "Types for some or all columns: 'ts TIMESTAMP, price DECIMAL(18, 4), card STRING MASKED'. Others are inferred.")
    private List<String> schemas = new ArrayList<>();

    private @Nullable String text;

    /** Read once, since the file may be a pipe. */
    public String text() {
        if (text == null) {
            text = queryFile().map(QueryFiles::read).orElseGet(this::textOfArgument);
        }
        return text;
    }

    /**
     * What stays the same from one run of a job to the next, though its query is edited or moved: the name of the query's file. A query that is typed
     * or piped in has the empty name. There is none for a pipeline file, which states its own.
     */
    public Optional<String> jobId() {
        return pipelineFile().isPresent()
                ? Optional.empty()
                : Optional.of(queryFile()
                        .filter(Files::isRegularFile)
                        .map(file -> String.valueOf(file.getFileName()))
                        .orElse(""));
    }

    /** Whether the text is pipes or a pipeline file, and not SQL. */
    public boolean isFlow() {
        return pipelineFile().isPresent() || PipeParser.isPipe(text());
    }

    public Optional<String> pipelineFile() {
        return queryFile()
                .map(Path::toString)
                .filter(name -> name.toLowerCase(Locale.ROOT).endsWith(".json"));
    }

    /** The text, whose script has been parsed. */
    public SourcedText sql() {
        if (isFlow()) {
            throw new UsageException("this verb takes SQL, and neither pipes nor pipeline files");
        }
        return SqlQuery.parse(text()).text();
    }

    public boolean namesSources() {
        return !loneInputs().isEmpty() || !namedInputs.isEmpty() || !namedTables.isEmpty();
    }

    /** For pipes: the sources that the options name. A lone INPUT, and a schema with no name, are of the first source that the pipe reads. */
    public Map<String, NodeSettings> sources() {
        Map<String, NodeSettings> sources = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        loneInputs().forEach(path -> sources.put(PipeEnvironment.UNNAMED, NodeSettings.NONE.with("path", path)));
        for (String named :
                Stream.concat(namedInputs.stream(), namedTables.stream()).toList()) {
            String[] parts = named.split("=", 2);
            if (parts.length < 2 || parts[0].isEmpty() || sources.containsKey(parts[0])) {
                throw new UsageException(
                        "an input can't be '" + named + "': give each a name of its own, as in trades=trades.csv");
            }
            sources.put(
                    parts[0], NodeSettings.NONE.with("path", parts[1]).withFlag("table", namedTables.contains(named)));
        }
        for (String schema : schemas) {
            Matcher named = NAMED_SCHEMA.matcher(schema);
            String name = named.matches() ? named.group(1) : PipeEnvironment.UNNAMED;
            if (named.matches() && !sources.containsKey(name)) {
                throw new UsageException(
                        "--schema names '" + name + "', which no --input does: give the flag to cat instead");
            }
            NodeSettings own = sources.getOrDefault(name, NodeSettings.NONE);
            sources.put(
                    name,
                    own.with(
                            "schema",
                            Stream.concat(
                                            own.list("schema").stream(),
                                            Stream.of(SourcedText.of(named.matches() ? named.group(2) : schema)))
                                    .toList()));
        }
        return sources;
    }

    /** A pipeline file needs no flag, since it can be nothing else. */
    private Optional<Path> queryFile() {
        return Optional.ofNullable(queryFile)
                .or(() -> arguments.stream()
                        .limit(1)
                        .filter(first -> first.matches("(?i)\\S*\\.(millrace|typestream)\\.json"))
                        .map(Path::of)
                        .findFirst());
    }

    private List<String> loneInputs() {
        return arguments.subList(queryFile == null ? 1 : 0, arguments.size());
    }

    private String textOfArgument() {
        if (arguments.isEmpty()) {
            throw new UsageException("there is no query: give one in quotes, or -f FILE");
        }
        if (new File(arguments.get(0)).isFile()) {
            throw new UsageException(
                    arguments.get(0) + " is a file, where the query should be: give the SQL first, or -f "
                            + arguments.get(0) + " if the file holds it");
        }
        return arguments.get(0);
    }

    /** The file that holds the text, if there is one. */
    public List<Path> files() {
        return queryFile().stream().toList();
    }

    /**
     * The settings of each input of a query, by name. A lone INPUT is the first that no option names, and the first FROM reads standard input if it has nothing
     * else. Where {@code schemasWillDo}, an input that has a schema needs no file.
     */
    public Map<String, NodeSettings> inputs(SourcedText sql, boolean schemasWillDo) {
        List<InputDeclaration> reads = sql.script().reads();
        List<String> names = reads.stream().map(InputDeclaration::name).toList();
        Map<String, String> sources = new HashMap<>();
        namedInputs.forEach(named -> addSource("--input", named, names, sources));
        Set<String> tables = namedTables.stream()
                .map(named -> addSource("--table", named, names, sources))
                .collect(Collectors.toSet());
        String first = names.get(0);
        for (String lone : loneInputs()) {
            String name = names.stream()
                    .filter(each -> !sources.containsKey(each))
                    .findFirst()
                    .orElse(first);
            put(name, lone, sources);
        }
        sources.putIfAbsent(first, "-");
        if (sources.values().stream().filter("-"::equals).count() > 1) {
            throw new UsageException("two inputs would read standard input: give '" + first + "' a file with --input "
                    + first + "=FILE");
        }
        Map<String, NodeSettings> inputs = new HashMap<>();
        for (InputDeclaration read : reads) {
            String source = sources.get(read.name());
            List<String> columns = columnsOf(read.name(), names);
            if (source == null
                    && !(schemasWillDo && (!columns.isEmpty() || read.columns().isPresent()))) {
                throw new UsageException("the query reads '" + read.name() + "', which has no file: give --input "
                        + read.name() + "=FILE"
                        + (read.canBeTable()
                                ? " for a stream, or --table " + read.name() + "=FILE to look rows up in it"
                                : ""));
            }
            inputs.put(
                    read.name(),
                    NodeSettings.NONE
                            .with("path", source)
                            .withFlag("table", tables.contains(read.name()) || read.isDeclaredTable())
                            .withAll("schema", columns));
        }
        return inputs;
    }

    private List<String> columnsOf(String input, List<String> names) {
        List<String> columns = new ArrayList<>();
        for (String schema : schemas) {
            Matcher named = NAMED_SCHEMA.matcher(schema);
            String name = named.matches() ? inputName("--schema", named.group(1), names) : names.get(0);
            if (name.equals(input)) {
                columns.add(named.matches() ? named.group(2) : schema);
            }
        }
        return columns;
    }

    /** Returns the input's name, as the query writes it. */
    private static String addSource(String option, String named, List<String> names, Map<String, String> sources) {
        String[] parts = named.split("=", 2);
        if (parts.length < 2 || parts[0].contains(":/")) {
            String example = names.get(option.equals("--table") ? names.size() - 1 : 0);
            throw new UsageException(
                    option + " can't be '" + named + "': give NAME=SOURCE, like " + example + "=" + named);
        }
        String name = inputName(option, parts[0], names);
        put(name, parts[1], sources);
        return name;
    }

    private static void put(String name, String source, Map<String, String> sources) {
        String earlier = sources.put(name, source);
        if (earlier != null) {
            throw new UsageException("'" + name + "' has 2 inputs (" + earlier + ", " + source + "): give one");
        }
    }

    private static String inputName(String option, String name, List<String> names) {
        return names.stream()
                .filter(name::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(() -> new UsageException(
                        option + " names '" + name + "', but the query reads FROM " + String.join(" and ", names)
                                + ": use " + (names.size() == 1 ? "that name" : "one of those names")));
    }
}
