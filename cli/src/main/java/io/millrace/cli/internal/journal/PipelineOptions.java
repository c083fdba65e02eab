package io.millrace.cli.internal.journal;

import io.millrace.cli.internal.options.SqlQuery;
import io.millrace.engine.Pipeline;
import io.millrace.engine.RowStream;
import io.millrace.engine.tooling.JournalReader;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.endpoint.RecordedFlows;
import io.millrace.query.internal.plan.RecordedQuery;
import io.millrace.query.internal.script.InputBinding;
import io.millrace.query.internal.script.InputDeclaration;
import io.millrace.query.internal.script.QueryTuning;
import io.millrace.row.internal.Suggestions;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import picocli.CommandLine.Option;

/** The options that say which pipelines a journal's entries are played through. */
final class PipelineOptions {
    @Option(
            names = "--pipeline",
            paramLabel = "CLASS",
            description =
                    "The recorded pipeline, if it is written in Java: a Supplier<Pipeline>, or a class with a static method that returns it (CLASS#method picks one). Repeat it for each version.")
    private List<String> classes = new ArrayList<>();

    @Option(
            names = "--classpath",
            paramLabel = "JARS",
            description = "Where the classes are. Give one for all, or one for each in order.")
    private List<String> classpaths = new ArrayList<>();

    /**
     * A lone input is whatever name FROM uses.
     */
    static Map<InputDeclaration, InputBinding> inputs(
            SqlQuery query,
            Collection<PipelineDescription.Input> recorded,
            Map<InputDeclaration, InputBinding> tables) {
        Map<InputDeclaration, InputBinding> inputs = new HashMap<>(tables);
        List<InputDeclaration> fed = query.inputs().stream()
                .filter(read -> !tables.containsKey(read))
                .toList();
        for (InputDeclaration read : fed) {
            PipelineDescription.Input feed = recorded.stream()
                    .filter(each ->
                            each.name().equalsIgnoreCase(read.name()) || (recorded.size() == 1 && fed.size() == 1))
                    .findFirst()
                    .orElseThrow(() -> new UsageException("the journal has no input '" + read.name() + "'. "
                            + Suggestions.hint(
                                    read.name(),
                                    recorded.stream()
                                            .map(PipelineDescription.Input::name)
                                            .toList(),
                                    "inputs")
                            + (read.canBeTable() ? " For a new table, give --table " + read.name() + "=FILE." : "")));
            inputs.put(read, RecordedQuery.bind(read, feed));
        }
        return inputs;
    }

    /** The recorded pipelines: those that the options name, and those that the journal's own queries make. */
    Pipeline[] recorded(JournalReader journal) throws IOException {
        List<PipelineDescription> spans = journal.pipelines();
        List<Pipeline> pipelines = new ArrayList<>();
        for (int i = 0; i < classes.size(); i++) {
            pipelines.add(load(classes.get(i), i));
        }
        for (PipelineDescription recorded : spans) {
            if (RecordedFlows.isOne(recorded)) {
                Pipeline pipeline = Pipeline.named(recorded.name());
                RecordedFlows.rebuild(journal, recorded, pipeline);
                pipelines.add(pipeline);
                continue;
            }
            boolean isQuery =
                    recorded.functions().isEmpty() && recorded.queries().size() == 1;
            SqlQuery query = isQuery && (classes.isEmpty() || spans.size() > 1)
                    ? SqlQuery.parse(recorded.queries().get(0))
                    : null;
            if (query != null
                    && query.inputs().size() == recorded.inputs().size()
                    && query.text().script().outputs().size()
                            == recorded.sinks().size()) {
                Pipeline pipeline = Pipeline.named("query").version(recorded.label());
                List<RowStream> results = query.addAllTo(
                        pipeline,
                        QueryTuning.asRecorded(journal, recorded),
                        inputs(query, recorded.inputs(), Map.of()));
                IntStream.range(0, results.size())
                        .forEach(i -> results.get(i)
                                .to(
                                        recorded.sinks().get(i).name(),
                                        recorded.sinks().get(i).standIn()));
                pipelines.add(pipeline);
            }
        }
        if (pipelines.isEmpty() && !spans.isEmpty()) {
            throw new UsageException("the pipeline of " + journal.path()
                    + " is written in Java: give --pipeline CLASS --classpath JARS");
        }
        return pipelines.toArray(Pipeline[]::new);
    }

    /** Loads the pipeline to back-test, whose class path follows those of the recorded ones. */
    Pipeline other(String name) {
        return load(name, classes.size());
    }

    private Pipeline load(String name, int index) {
        String[] parts = name.split("#", 2);
        try {
            Class<?> type = Class.forName(parts[0], true, loader(index));
            List<Method> makers = Arrays.stream(type.getDeclaredMethods())
                    .filter(method -> Modifier.isStatic(method.getModifiers())
                            && method.getParameterCount() == 0
                            && method.getReturnType() == Pipeline.class
                            && (parts.length == 1 || method.getName().equals(parts[1])))
                    .toList();
            if (parts.length == 1 && Supplier.class.isAssignableFrom(type)) {
                Constructor<?> constructor = type.getDeclaredConstructor();
                constructor.setAccessible(true);
                if (((Supplier<?>) constructor.newInstance()).get() instanceof Pipeline pipeline) {
                    return pipeline;
                }
            } else if (makers.size() == 1) {
                makers.get(0).setAccessible(true);
                return (Pipeline) makers.get(0).invoke(null);
            }
            throw new UsageException(
                    name
                            + " gives no one pipeline: make it a Supplier<Pipeline>, or give it one static method of no arguments that returns a Pipeline; CLASS#method picks among several");
        } catch (ClassNotFoundException | NoClassDefFoundError e) {
            throw new UsageException("can't find the class " + e.getMessage()
                    + ": give its full name, and its jar or folder in --classpath");
        } catch (ReflectiveOperationException | LinkageError e) {
            throw new UsageException(
                    "can't make the pipeline of " + name + ": " + (e.getCause() != null ? e.getCause() : e));
        }
    }

    /** It lives as long as the command, since a pipeline loads classes as it runs. */
    private ClassLoader loader(int index) {
        List<URL> urls = new ArrayList<>();
        String classpath = classpaths.isEmpty() ? "" : classpaths.get(Math.min(index, classpaths.size() - 1));
        for (String entry : classpath.split(File.pathSeparator, -1)) {
            File[] files = entry.endsWith("*")
                    ? new File(entry.substring(0, entry.length() - 1) + ".")
                            .listFiles(file -> file.getName().endsWith(".jar"))
                    : new File[] {new File(entry).getAbsoluteFile()};
            for (File file : files == null ? new File[] {new File(entry)} : files) {
                if (!file.exists()) {
                    throw new UsageException("--classpath names " + entry + ", which is not there");
                }
                try {
                    urls.add(file.toURI().toURL());
                } catch (MalformedURLException e) {
                    throw new UsageException("--classpath can't name " + entry + ": " + e.getMessage());
                }
            }
        }
        return new URLClassLoader(urls.toArray(URL[]::new), PipelineOptions.class.getClassLoader());
    }
}
