package io.millrace.pipelines.internal.flow;

import io.millrace.connectors.api.ConnectorFactory;
import io.millrace.connectors.api.ConnectorFactory.Ability;
import io.millrace.pipelines.internal.Connectors;
import io.millrace.pipelines.internal.document.SourcedJson;
import io.millrace.pipelines.internal.document.SourcedText;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A node's settings, under the names that pipeline files give them. Each is a list of texts, most of them of one. Immutable. */
public record NodeSettings(Map<String, List<SourcedText>> values) {
    public static final NodeSettings NONE = new NodeSettings(Map.of());

    public NodeSettings with(String name, List<SourcedText> texts) {
        Map<String, List<SourcedText>> more = new TreeMap<>(values);
        more.compute(name, (key, old) -> texts.isEmpty() ? null : List.copyOf(texts));
        return new NodeSettings(more);
    }

    public NodeSettings with(String name, SourcedText text) {
        return with(name, List.of(text));
    }

    /** With one value, or unchanged if that is null. */
    public NodeSettings with(String name, @Nullable String value) {
        return value == null ? this : with(name, SourcedText.of(value));
    }

    /** Values that stand in no document. */
    public NodeSettings withAll(String name, List<String> given) {
        return with(name, given.stream().map(SourcedText::of).toList());
    }

    public NodeSettings withFlag(String name, boolean on) {
        return on ? with(name, "true") : this;
    }

    /** These, and the others where these say nothing. */
    public NodeSettings over(NodeSettings others) {
        Map<String, List<SourcedText>> merged = new TreeMap<>(others.values);
        merged.putAll(values);
        return new NodeSettings(merged);
    }

    public boolean has(String name) {
        return values.containsKey(name);
    }

    public List<SourcedText> list(String name) {
        return values.getOrDefault(name, List.of());
    }

    public List<String> strings(String name) {
        return list(name).stream().map(SourcedText::value).toList();
    }

    public Optional<SourcedText> text(String name) {
        return list(name).stream().findFirst();
    }

    public Optional<String> value(String name) {
        return text(name).map(SourcedText::value);
    }

    public boolean is(String name, String value) {
        return value(name).filter(value::equals).isPresent();
    }

    public boolean flag(String name) {
        return is(name, "true");
    }

    /** The values as plain text. */
    public Map<String, List<String>> asText() {
        return values.keySet().stream().collect(Collectors.toMap(name -> name, this::strings));
    }

    /** The connector that a source's or a sink's path belongs to. */
    public ConnectorFactory connector() {
        return Connectors.of(value("path").orElse("-"));
    }

    /** Whether it has a path that is no server's. */
    public boolean isFile() {
        return value("path").filter(Connectors::isFile).isPresent();
    }

    /** Whether the connector of its path has an ability. */
    public boolean can(Ability ability) {
        return connector().abilities().contains(ability);
    }

    /** Whether its records are messages, with keys and times of their own. */
    public boolean hasMessages() {
        return can(Ability.MESSAGES);
    }

    /** Whether a source's rows come as things happen. */
    boolean isLive() {
        return can(Ability.LIVE) || flag("follow") || is("path", "-");
    }

    /** The setting that stands at a place of the document, or empty. */
    String nameAt(int offset) {
        return values.entrySet().stream()
                .filter(entry -> entry.getValue().stream().anyMatch(text -> text.covers(offset)))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse("");
    }

    /** Equal for settings that say the same. */
    @Override
    public String toString() {
        return new TreeSet<>(values.keySet())
                .stream()
                        .map(name -> name
                                + strings(name).stream().map(SourcedJson::quote).toList())
                        .collect(Collectors.joining(" "));
    }
}
