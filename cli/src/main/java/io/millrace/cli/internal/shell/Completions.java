package io.millrace.cli.internal.shell;

import io.millrace.cli.internal.run.PipeSession;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.connectors.api.ConnectorFactory.Ability;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.endpoint.PathResolver;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.FlowNode;
import io.millrace.pipelines.internal.pipe.PipeParser;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jline.reader.Candidate;

/** Offers what can stand at the cursor. It prints nothing, and gives up on a source that is slow to answer. The shell's thread calls it. */
final class Completions {
    private static final long PATIENCE_MS = 5000;
    private static final Pattern PLAIN_FIELD = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_]*+(?:\\.[\\p{L}\\p{N}_]++)*+");
    private static final Pattern LEADING_VARIABLE = Pattern.compile("^\\$(\\w+)");

    private final PipeSession session;

    Completions(PipeSession session) {
        this.session = session;
    }

    /** The candidates that start with the word, in any letter case. */
    List<Candidate> at(CompletionPoint spot) {
        String word = spot.word();
        Set<String> variables = session.variables().values().keySet();
        Stream<String> all = switch (spot.kind()) {
            case FIRST_WORD ->
                CompletionPoint.FIRST_WORDS.stream().filter(name -> !name.matches("join|each|enrich|cut"));
            case PIPED_COMMAND -> PipeParser.COMMANDS.stream().filter(name -> !name.equals("let"));
            case VARIABLE -> variables.stream().map(name -> "$" + name);
            case PATH -> paths(word);
            case FOLDER -> paths(word).filter(path -> path.endsWith("/"));
            case SQL_SOURCE -> Stream.concat(variables.stream(), paths(word));
            case FIELD ->
                fields(spot)
                        .map(name -> word.replaceFirst("\\..*", "") + "."
                                + (PLAIN_FIELD.matcher(name).matches() ? name : '"' + name + '"'));
            case COLUMN -> fields(spot);
            case NOTHING -> Stream.empty();
        };
        return all.filter(text -> text.regionMatches(true, 0, word, 0, word.length())
                        && Terminal.printable(text).equals(text))
                .distinct()
                .map(text -> candidate(text, spot))
                .toList();
    }

    private static Candidate candidate(String text, CompletionPoint spot) {
        String shown = text.substring(spot.word().lastIndexOf('/') + 1);
        return new Candidate(text, shown, null, null, null, null, !text.endsWith("/"));
    }

    private Stream<String> paths(String word) {
        String folder = word.substring(0, word.lastIndexOf('/') + 1);
        Map<String, String> values = session.variables().values();
        String expanded = LEADING_VARIABLE
                .matcher(folder)
                .replaceFirst(name -> Matcher.quoteReplacement(values.getOrDefault(name.group(1), name.group())));
        PathResolver places = session.places();
        return soon(() -> places.list(expanded.isEmpty() ? "." : expanded)).stream()
                .filter(name -> !name.startsWith(".") || word.startsWith(".", folder.length()))
                .map(name -> folder + name);
    }

    private Stream<String> fields(CompletionPoint spot) {
        List<Flow> flows = spot.sources().stream()
                .flatMap(this::flowOf)
                .filter(Completions::canBeSampled)
                .toList();
        PipeSession own = session.silent();
        return soon(() -> {
                    List<String> names = new ArrayList<>();
                    for (Flow flow : flows) {
                        own.fieldsOf(flow).orElse(List.of()).forEach(field -> names.add(field.name()));
                    }
                    return names;
                })
                .stream();
    }

    private Stream<Flow> flowOf(String statement) {
        try {
            return statement.startsWith("SELECT")
                    ? Stream.of(session.flowOfSql(statement))
                    : PipeSession.parse(statement).stream().map(pipe -> session.flowOf(pipe)).toList().stream();
        } catch (UsageException halfWritten) {
            return Stream.empty();
        }
    }

    /** Reading a named pipe or a device would use its rows up. */
    private static boolean canBeSampled(Flow flow) {
        return flow.nodesOf(FlowNode.Kind.SOURCE).stream()
                .map(FlowNode::settings)
                .allMatch(source -> source.can(Ability.LIVE)
                        || source.value("path")
                                .map(path -> new File(path).isFile())
                                .orElse(true));
    }

    private static List<String> soon(Callable<List<String>> work) {
        FutureTask<List<String>> task = new FutureTask<>(work);
        Thread thread = new Thread(task, "millrace-shell-completion");
        thread.setDaemon(true);
        thread.start();
        try {
            return task.get(PATIENCE_MS, TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException nothingToOffer) {
            return List.of();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return List.of();
        } finally {
            task.cancel(true);
        }
    }
}
