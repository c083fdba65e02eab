package io.millrace.connectors.kafka.internal.factory;

import io.millrace.connectors.api.ConnectionType;
import io.millrace.connectors.api.ConnectorFactory;
import io.millrace.connectors.api.ConnectorFactory.Ability;
import io.millrace.connectors.api.ConnectorOption;
import io.millrace.connectors.api.Endpoint;
import io.millrace.connectors.api.SourceRequest;
import io.millrace.connectors.files.internal.FileConnector;
import io.millrace.connectors.files.internal.ReadSettings;
import io.millrace.connectors.files.internal.cell.TypeHints;
import io.millrace.connectors.files.internal.text.RowPlacement;
import io.millrace.connectors.kafka.KafkaFormat;
import io.millrace.connectors.kafka.internal.DeclaredColumns;
import io.millrace.connectors.kafka.internal.TopicSource;
import io.millrace.connectors.kafka.internal.TopicUse;
import io.millrace.connectors.kafka.internal.client.ReadPlan;
import io.millrace.engine.Changes;
import io.millrace.engine.Sink;
import io.millrace.engine.Source;
import io.millrace.row.Schema;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** Topics, at {@code kafka://HOST:PORT/TOPIC}. */
public final class KafkaConnector implements ConnectorFactory {
    private static final ConnectorOption<KafkaFormat> FORMAT = ConnectorOption.choice(
                    "format", "The format of the messages.", "json", "avro", "raw")
            .parsedBy((option, name) -> KafkaAddress.format(option, name.replace("jsonl", "json")));

    private static final ConnectorOption<String> OUTPUT_FORMAT = ConnectorOption.choice(
                    "format", "The format of the messages.", "json", "raw")
            .parsedBy((option, name) -> name.replace("jsonl", "json"));

    @Override
    public String scheme() {
        return "kafka";
    }

    @Override
    public String noun() {
        return "topic";
    }

    @Override
    public String addressForm() {
        return "kafka://HOST:PORT/TOPIC";
    }

    @Override
    public Set<Ability> abilities() {
        return Set.of(
                Ability.STREAM,
                Ability.TABLE,
                Ability.LIVE,
                Ability.SINK,
                Ability.SIDE_OUTPUT,
                Ability.MESSAGES,
                Ability.PUBLIC_ADDRESS);
    }

    @Override
    public int order() {
        return 1;
    }

    @Override
    public List<ConnectorOption<?>> sourceOptions() {
        return List.of(FORMAT, FileConnector.DECIMAL_MARK, FileConnector.DATE_ORDER);
    }

    @Override
    public List<ConnectorOption<?>> sinkOptions() {
        return List.of(OUTPUT_FORMAT, ConnectorOption.KEY);
    }

    @Override
    public Optional<ConnectionType> connectionType() {
        return Optional.of(new KafkaConnections());
    }

    @Override
    public Optional<String> identity(String address) {
        // The parameters are left for the source or the sink to check.
        KafkaAddress parsed = KafkaAddress.ofInput(address.replaceFirst("(?s)^(.*?//[^/?]+/[^/?]+/?)\\?.*", "$1"));
        return Optional.of("kafka://" + parsed.servers().toLowerCase(Locale.ROOT) + "/" + parsed.topic());
    }

    @Override
    public Source source(Endpoint endpoint, SourceRequest request) throws IOException {
        KafkaAddress address = KafkaAddress.ofInput(endpoint.address());
        ReadPlan reading = address.reading(request.stopsAtEnd());
        ReadSettings read = new ReadSettings(
                "topic " + address.topic(),
                true,
                false,
                request.declared().map(Schema::fields).orElse(List.of()),
                request.fields(),
                request.paths(),
                request.timeField().orElse(null),
                new TypeHints(!request.timeHasUnit(), request.earlier().orElse(null)),
                request.zone(),
                null,
                endpoint.get(FileConnector.DECIMAL_MARK).orElse(null),
                endpoint.get(FileConnector.DATE_ORDER).orElse(null),
                StandardCharsets.UTF_8,
                request.maxRowBytes(),
                RowPlacement.UNSTATED,
                warning -> request.warnings().accept(DeclaredColumns.forInput(request.name(), warning)));
        return TopicSource.of(
                address.topic(endpoint.client()),
                endpoint.get(FORMAT).map(reading::withFormat).orElse(reading),
                new DeclaredColumns(
                        request.recorded().map(KafkaConnector::ownFields).orElse(null),
                        read,
                        request::reads,
                        request.name()),
                new TopicUse(
                        request.isTable(),
                        request.lookedUpBy(),
                        request.recorded().orElse(null)));
    }

    @Override
    public boolean isEndless(Endpoint endpoint) {
        return !KafkaAddress.ofInput(endpoint.address()).reading(false).stopsAtEnd();
    }

    @Override
    public Sink sink(Endpoint endpoint) {
        return KafkaAddress.ofOutput(endpoint.address())
                .output(endpoint.get(OUTPUT_FORMAT).orElse(endpoint.is(ConnectorOption.PLAIN_TEXT) ? "raw" : "json"))
                .settings(endpoint.client())
                .key(endpoint.get(ConnectorOption.KEY).orElse(List.of()).toArray(String[]::new))
                .sink();
    }

    private static Schema ownFields(Schema recorded) {
        return Changes.of(recorded).map(Changes::table).orElse(recorded);
    }
}
