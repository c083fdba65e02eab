package io.millrace.pipelines.internal.file;

import io.millrace.pipelines.internal.document.SourcedText;
import io.millrace.pipelines.internal.flow.FlowNode;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Turns the settings of TypeStream's sources and sinks into Millrace's. It throws a {@link ValidationException} at one that can't be honoured. */
final class TypeStreamNodes {
    /** The setting of a sink whose key is that of TypeStream's records, which depends on the nodes before it. */
    static final String BY_RECORD_KEY = "byRecordKey";

    /** The setting of a sink that asks for deletes. */
    static final String TAKES_DELETES = "takesDeletes";

    /** The setting of a sink that asks for no deletes, though it has a key. */
    static final String IGNORES_DELETES = "ignoresDeletes";

    private TypeStreamNodes() {}

    /** Those of any other kind stay as they are. */
    static NodeSettings settingsOf(String kind, NodeSettings given) {
        return switch (kind) {
            case "kafkaSource" -> topicSource(given, given.flag("unwrapCdc"));
            case "postgresSource" -> topicSource(given, true);
            case "kafkaSink" -> NodeSettings.NONE.with(GraphReader.TOPIC, given.list("topicName"));
            case "dbSink" -> dbSink(given);
            case "elasticsearchSink" -> elasticsearchSink(given);
            case "weaviateSink" -> weaviateSink(given);
            default -> given;
        };
    }

    static SourcedText withParameter(SourcedText path, String parameter) {
        return path.compose(path, path.value().contains("?") ? "&" : "?", parameter);
    }

    private static NodeSettings topicSource(NodeSettings given, boolean unwraps) {
        SourcedText written = given.text("topicPath").orElseThrow();
        // TypeStream's manual also writes it from the cluster on.
        SourcedText path =
                written.value().matches("/[^/]+/topics/[^/]+") ? written.compose("/dev/kafka", written) : written;
        return NodeSettings.NONE
                .withFlag(FlowNode.SKIPS_DELETES, unwraps)
                .with("path", unwraps ? withParameter(path, "unwrap=debezium") : path)
                .with(
                        "format",
                        given
                                .text("encoding")
                                .filter(name -> !name.value().equals("STRING"))
                                .map(name -> name.with(name.value().toLowerCase(Locale.ROOT)))
                                .stream()
                                .toList());
    }

    private static NodeSettings dbSink(NodeSettings given) {
        String mode = given.value("insertMode").orElse("insert");
        List<SourcedText> key = given.list("primaryKeyFields").stream()
                .flatMap(fields -> Stream.of(fields.value().split(",", -1)).map(field -> fields.with(field.strip())))
                .filter(field -> field.length() > 0 && !mode.equals("insert"))
                .toList();
        return NodeSettings.NONE
                .with("connection", given.list("connectionId"))
                .with("table", given.list("tableName"))
                .with("mode", mode)
                .with("key", key);
    }

    private static NodeSettings elasticsearchSink(NodeSettings given) {
        boolean hasKey = !given.is("documentIdStrategy", "TOPIC_PARTITION_OFFSET");
        if (given.is("behaviorOnNullValues", "FAIL")) {
            throw new ValidationException(
                    given.text("behaviorOnNullValues").orElseThrow(),
                    "behaviorOnNullValues FAIL is not supported, since a tombstone is no error here: give IGNORE or DELETE");
        }
        List<SourcedText> deletes =
                given.is("behaviorOnNullValues", "DELETE") ? given.list("behaviorOnNullValues") : List.of();
        if (!hasKey && !deletes.isEmpty()) {
            throw new ValidationException(
                    deletes.get(0),
                    "behaviorOnNullValues DELETE finds a document by its key: give the documentIdStrategy RECORD_KEY, or IGNORE here");
        }
        return NodeSettings.NONE
                .with("path", pathOf(given, "elasticsearch", "indexes", "indexName"))
                .withFlag(FlowNode.SKIPS_TOMBSTONES, true)
                .withFlag(BY_RECORD_KEY, hasKey)
                .withFlag(IGNORES_DELETES, given.is("behaviorOnNullValues", "IGNORE"))
                .withFlag("merge", hasKey && given.is("writeMethod", "UPSERT"))
                .with(TAKES_DELETES, deletes);
    }

    private static NodeSettings weaviateSink(NodeSettings given) {
        return NodeSettings.NONE
                .with("path", pathOf(given, "weaviate", "collections", "collectionName"))
                .withFlag(FlowNode.SKIPS_TOMBSTONES, true)
                .withFlag(BY_RECORD_KEY, given.is("documentIdStrategy", "KafkaIdStrategy"))
                .with("key", fieldOf(given, "documentIdStrategy", "FieldIdStrategy", "documentIdField"))
                .with("vectorField", fieldOf(given, "vectorStrategy", "FieldVectorStrategy", "vectorField"))
                .with(FlowNode.AS_EPOCH_MS, given.list("timestampField"));
    }

    /** TypeStream's builder keeps a field's name when another strategy is picked, where it means nothing. */
    private static List<SourcedText> fieldOf(NodeSettings given, String strategy, String needingIt, String field) {
        if (given.is(strategy, needingIt) && !given.has(field)) {
            throw new ValidationException(
                    given.text(strategy).orElseThrow(), needingIt + " needs '" + field + "': name the field");
        }
        return given.is(strategy, needingIt) ? given.list(field) : List.of();
    }

    private static SourcedText pathOf(NodeSettings given, String scheme, String folder, String nameSetting) {
        SourcedText connection = given.text("connectionId").orElseThrow();
        SourcedText name = given.text(nameSetting).orElseThrow();
        for (SourcedText part : List.of(connection, name)) {
            if (part.value().matches("(?s)\\.{1,2}|.*[/?].*")) {
                throw new ValidationException(
                        part,
                        Span.quote(part.value()) + " is no plain name: give one with no slash and no question mark");
            }
        }
        return connection.compose("/dev/", scheme, "/", connection, "/", folder, "/", name);
    }
}
