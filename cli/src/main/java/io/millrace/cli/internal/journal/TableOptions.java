package io.millrace.cli.internal.journal;

import io.millrace.cli.internal.options.SqlQuery;
import io.millrace.cli.internal.terminal.CommandWording;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Source;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.engine.tooling.PipelineStep;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.endpoint.NamedServers;
import io.millrace.pipelines.internal.endpoint.PathResolver;
import io.millrace.pipelines.internal.endpoint.SourceFactory;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.FlowEndpoints.Opening;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.query.internal.script.CheckedScript;
import io.millrace.query.internal.script.FieldDemand;
import io.millrace.query.internal.script.FieldsInUse;
import io.millrace.query.internal.script.InputBinding;
import io.millrace.query.internal.script.InputDeclaration;
import io.millrace.query.internal.script.LookupUse;
import io.millrace.row.Field;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.Suggestions;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The options that give a back-test other tables than the recorded ones. */
final class TableOptions {
    @Option(
            names = "--table",
            paramLabel = "NAME=SOURCE",
            description =
                    "The file or address of a table for the back-test, in the place of the recorded one or as a new one.")
    private List<String> tables = new ArrayList<>();

    @Option(
            names = "--schema",
            paramLabel = "NAME=COLUMNS",
            description = "Types for some or all of that table's columns. Others are as recorded, or inferred.")
    private List<String> schemas = new ArrayList<>();

    boolean isEmpty() {
        return tables.isEmpty() && schemas.isEmpty();
    }

    /** Opens those of a query's inputs that are given. */
    Map<InputDeclaration, InputBinding> open(
            SqlQuery query, Collection<PipelineDescription.Input> recorded, Terminal terminal) throws IOException {
        CheckedScript script = query.text().script();
        Map<String, NodeSettings> given =
                settings(query.inputs().stream().map(InputDeclaration::name).toList());
        Map<InputDeclaration, InputBinding> inputs = new HashMap<>();
        for (InputDeclaration read : query.inputs()) {
            NodeSettings settings = given.get(read.name());
            if (settings != null) {
                FieldsInUse fields = new FieldDemand(script, FieldsInUse.ALL).of(read);
                Optional<Schema> earlier = recorded.stream()
                        .filter(input -> input.name().equalsIgnoreCase(read.name()))
                        .map(PipelineDescription.Input::schema)
                        .findFirst();
                Opening opening = new Opening(
                        read.name(),
                        settings.withAll(
                                Flow.LOOKED_UP_BY,
                                LookupUse.AS_STREAM.through(script, read).sortedKeys(true)),
                        List.copyOf(read.paths()),
                        fields,
                        Optional.empty(),
                        false,
                        read.zone(),
                        read.columns().or(() -> earlier.flatMap(schema -> maskedOf(schema, fields))),
                        true,
                        warning -> terminal.warn(warning.summary(CommandWording.INSTANCE)));
                Source source = open(opening, earlier);
                inputs.put(read, new InputBinding(source.schema(), source, null, true));
            }
        }
        return inputs;
    }

    /** Opens those of a Java pipeline's inputs that are given, by their names. */
    Map<String, Source> open(Pipeline pipeline, Terminal terminal) throws IOException {
        List<? extends PipelineStep> inputs = pipeline.graph().steps().stream()
                .filter(step -> step.role() == PipelineStep.Role.INPUT)
                .toList();
        Map<String, NodeSettings> given =
                settings(inputs.stream().map(PipelineStep::name).toList());
        Map<String, Source> sources = new HashMap<>();
        for (PipelineStep input : inputs) {
            NodeSettings settings = given.get(input.name());
            if (settings != null) {
                Opening opening = new Opening(
                        input.name(),
                        settings,
                        List.of(),
                        FieldsInUse.ALL,
                        Optional.empty(),
                        false,
                        ZoneOffset.UTC,
                        Optional.of(input.schema()),
                        true,
                        warning -> terminal.warn(warning.summary(CommandWording.INSTANCE)));
                sources.put(input.name(), open(opening, Optional.empty()));
            }
        }
        return sources;
    }

    /** No file shows that a column is masked, so those that the query reads count as declared. */
    private static Optional<Schema> maskedOf(Schema recorded, FieldsInUse read) {
        List<Field> masked = recorded.fields().stream()
                .filter(field -> field.type().isMasked() && read.contains(field.name()))
                .toList();
        Schema.Builder columns = Schema.builder();
        masked.forEach(field -> columns.field(field.name(), field.type()));
        return masked.isEmpty() ? Optional.empty() : Optional.of(columns.build());
    }

    private static Source open(Opening opening, Optional<Schema> recorded) throws IOException {
        return new SourceFactory(new PathResolver(Path.of(""), NamedServers.NONE), FlatRow.DEFAULT_MAX_BYTES)
                .open(opening, Optional.empty(), recorded);
    }

    private Map<String, NodeSettings> settings(List<String> inputs) {
        Map<String, NodeSettings> all = new HashMap<>();
        for (String table : tables) {
            Map.Entry<String, String> named = split("--table", table, inputs);
            if (all.put(
                            named.getKey(),
                            NodeSettings.NONE.with("path", named.getValue()).withFlag("table", true))
                    != null) {
                throw new UsageException("--table names '" + named.getKey() + "' twice: give it one source");
            }
        }
        for (String schema : schemas) {
            Map.Entry<String, String> named = split("--schema", schema, inputs);
            NodeSettings own = all.get(named.getKey());
            if (own == null) {
                throw new UsageException("--schema names '" + named.getKey()
                        + "', which no --table does: a recorded input keeps its types");
            }
            all.put(
                    named.getKey(),
                    own.withAll(
                            "schema",
                            Stream.concat(own.strings("schema").stream(), Stream.of(named.getValue()))
                                    .toList()));
        }
        return all;
    }

    private static Map.Entry<String, String> split(String option, String value, List<String> inputs) {
        String[] parts = value.split("=", 2);
        if (parts.length < 2 || parts[0].contains(":/")) {
            throw new UsageException(option + " can't be '" + value + "': put the table's name first, like "
                    + inputs.get(inputs.size() - 1) + "=" + value);
        }
        String name = inputs.stream()
                .filter(parts[0]::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(() -> new UsageException(option + " names '" + parts[0]
                        + "', which the back-test doesn't read. " + Suggestions.hint(parts[0], inputs, "inputs")));
        return Map.entry(name, parts[1]);
    }
}
