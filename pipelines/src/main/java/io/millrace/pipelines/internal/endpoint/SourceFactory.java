package io.millrace.pipelines.internal.endpoint;

import io.millrace.connectors.api.ConnectorFactory;
import io.millrace.connectors.api.ConnectorFactory.Ability;
import io.millrace.connectors.api.Endpoint;
import io.millrace.connectors.api.SourceRequest;
import io.millrace.connectors.files.ReadOptions;
import io.millrace.connectors.files.internal.FileConnector;
import io.millrace.engine.ClientSettings;
import io.millrace.engine.Source;
import io.millrace.pipelines.internal.Connectors;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.FlowEndpoints.Opening;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.query.internal.script.InputRemedies;
import io.millrace.row.Field;
import io.millrace.row.Schema;
import io.millrace.row.diagnostic.Remedy;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Opens a source through the connector that its settings name. */
public record SourceFactory(PathResolver places, int maxRowBytes) {
    /** Where a journal has recorded the source's schema, its types hold, whatever the first rows look like now. */
    public Source open(Opening opening, Optional<Schema> recorded) throws IOException {
        return open(opening, recorded, Optional.empty());
    }

    /** The same for what may be a table that is loaded anew, and whose numbers keep the types of its last load. */
    public Source open(Opening opening, Optional<Schema> recorded, Optional<Schema> lastLoad) throws IOException {
        NodeSettings settings = opening.settings();
        if (!settings.has("path") && !settings.has(Connectors.CONNECTION)) {
            throw new UsageException(
                    "a source has either a 'path', to a file or a topic, or a database's 'connection'");
        }
        ConnectorFactory connector = places.connectorOf(settings);
        checkAbility(connector, opening);
        Endpoint endpoint = places.endpointOf(settings);
        ConnectorOptions.check(connector, ConnectorFactory::sourceOptions, endpoint, shownPath(places, settings));
        try {
            return connector.source(endpoint, request(opening, recorded, lastLoad));
        } catch (IllegalArgumentException e) {
            throw new UsageException(e);
        }
    }

    /** The same for a file's rows that come from a stream, whatever the settings' path. */
    public Source open(Opening opening, Optional<Schema> recorded, InputStream stream, String name) throws IOException {
        Endpoint endpoint =
                new Endpoint(name, ClientSettings.none(), opening.settings().asText());
        try {
            return Connectors.FILES.source(endpoint, request(opening, recorded, Optional.empty()), stream);
        } catch (IllegalArgumentException e) {
            throw new UsageException(e);
        }
    }

    /** The same for a file that is stored in another form. */
    public Source open(
            Opening opening, Optional<Schema> recorded, Optional<Schema> lastLoad, ReadOptions.Decoder decoder)
            throws IOException {
        try {
            return Connectors.FILES.decodedSource(
                    places.endpointOf(opening.settings()), request(opening, recorded, lastLoad), decoder);
        } catch (IllegalArgumentException e) {
            throw new UsageException(e);
        }
    }

    /** Whether a source has a masked field, by its declaration or its journal. */
    public static boolean isMasked(Opening opening, Optional<Schema> recorded) {
        return Stream.concat(declared(opening).stream(), recorded.stream()).anyMatch(Schema::hasMaskedFields);
    }

    /** Whether a job would wait for more at the end of this stream, which has been opened. */
    public boolean isEndless(NodeSettings settings) {
        return places.connectorOf(settings).isEndless(places.endpointOf(settings));
    }

    /** The types that the flow gives a source's fields, with those of its own {@code schema} over them. */
    public static Optional<Schema> declared(Opening opening) {
        if (!opening.settings().has("schema")) {
            return opening.declared();
        }
        Schema own = SchemaText.parse(String.join(", ", opening.settings().strings("schema")));
        for (Field field : opening.declared().map(Schema::fields).orElse(List.of())) {
            if (field.type().isMasked()
                    && own.find(field.name())
                            .filter(other -> !other.type().isMasked())
                            .isPresent()) {
                throw new UsageException("the query declares '" + field.name()
                        + "' MASKED, and the source's schema doesn't: make the two agree");
            }
        }
        return Optional.of(opening.declared()
                .map(base -> FileConnector.overlaid(base, own))
                .orElse(own));
    }

    static String shownPath(PathResolver places, NodeSettings settings) {
        return settings.value(Connectors.CONNECTION)
                .orElseGet(() -> places.resolve(settings.value("path").orElse("-")));
    }

    private static void checkAbility(ConnectorFactory connector, Opening opening) {
        Set<Ability> abilities = connector.abilities();
        if (abilities.contains(opening.isTable() ? Ability.TABLE : Ability.STREAM)) {
            return;
        }
        String source = Connectors.noun(connector);
        if (abilities.contains(Ability.TABLE)) {
            throw new UsageException(
                    source + " gives a table to look rows up in, and '" + opening.id() + "' is a stream",
                    InputRemedies.TABLE.advise("JOIN to it, and give it with"));
        }
        if (abilities.contains(Ability.STREAM)) {
            throw new UsageException(
                    source + " gives a stream, and '" + opening.id() + "' is a table",
                    Remedy.of("read it as a stream"));
        }
        throw new UsageException(source + " can only be written: give '" + opening.id() + "' another source");
    }

    private SourceRequest request(Opening opening, Optional<Schema> whole, Optional<Schema> lastLoad) {
        Optional<Schema> declared = MaskedColumns.declared(declared(opening), whole);
        Optional<Schema> recorded =
                whole.map(schema -> schema.hasMaskedFields() ? MaskedColumns.ofSource(schema, declared) : schema);
        List<List<String>> paths = declared.filter(Schema::hasMaskedFields)
                .map(schema -> MaskedColumns.paths(opening.paths(), schema))
                .orElse(opening.paths());
        return new SourceRequest(
                opening.id(),
                paths,
                name -> opening.read().contains(name)
                        || declared.flatMap(schema -> schema.find(name))
                                .filter(field -> !field.type().keptDigits().isEmpty())
                                .isPresent(),
                opening.timePath().map(path -> String.join(".", path)),
                opening.timeHasUnit(),
                opening.zone(),
                declared,
                recorded,
                recorded.or(() -> lastLoad),
                opening.isTable(),
                opening.settings().strings(Flow.LOOKED_UP_BY),
                opening.settings().flag(Flow.STOPS_AT_END),
                maxRowBytes,
                opening.warnings());
    }
}
