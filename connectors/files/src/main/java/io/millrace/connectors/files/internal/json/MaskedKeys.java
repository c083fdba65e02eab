package io.millrace.connectors.files.internal.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.millrace.connectors.files.internal.ReadSettings;
import io.millrace.connectors.files.internal.cell.RecordCells;
import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.connectors.files.internal.text.FileRemedies;
import io.millrace.connectors.files.internal.text.JsonText;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import io.millrace.row.diagnostic.DiagnosedIOException;
import io.millrace.row.diagnostic.Remedy;
import io.millrace.row.internal.Suggestions;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Looks in a sample for the keys that are declared masked. A key may be missing from a row, but a misspelt one would leave the real one in clear. */
final class MaskedKeys {
    private static final int MAX_PATHS = 4096;
    private static final Pattern LONG_NUMBER = Pattern.compile("\\d{12}");

    private final ReadSettings settings;
    private final List<String> masked;
    private final Set<String> unseen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

    /** The nested keys on the way to those that are unseen, and beside them. */
    private final Set<String> paths = new LinkedHashSet<>();

    MaskedKeys(ReadSettings settings) {
        this.settings = settings;
        this.masked = settings.declared().stream()
                .filter(field -> field.type().isMasked())
                .map(Field::name)
                .toList();
        unseen.addAll(masked);
    }

    void observe(String key, RecordCells cells, int cell) throws IOException {
        unseen.remove(key);
        if (cells.kind(cell) == RecordCells.Kind.NESTED && leadsToUnseen(key)) {
            try (JsonParser parser = JsonText.FACTORY.createParser(cells.text(cell))) {
                walk(key, parser);
            }
        }
    }

    /** Such a key is left out, since a journal would keep it as a field's name. */
    boolean mayBeValue(String key) {
        return !masked.isEmpty() && LONG_NUMBER.matcher(key).find();
    }

    /** Whether a field's value is known to lie in another's. */
    boolean isNested(String name) {
        return masked.contains(name)
                && !unseen.contains(name)
                && NestedMasks.rootOf(name).isPresent();
    }

    /** Refuses fields that may hold a masked value in clear, and adds those that a nested one has to be taken from. It gives their names. */
    List<String> settle(Map<String, FieldType> types, Set<String> keys) throws IOException {
        int fields = types.size();
        List<String> undeclared = types.keySet().stream()
                .filter(name -> settings.declared().stream()
                        .noneMatch(field -> field.name().equals(name)))
                .toList();
        for (String name : masked) {
            for (String other : undeclared) {
                if (other.equalsIgnoreCase(name)) {
                    throw new DiagnosedIOException(
                            settings.name() + " has the key " + FileMessages.quote(other) + " beside the masked "
                                    + FileMessages.quote(name),
                            FileRemedies.declaring("mask it too, with", other, FieldType.MASKED_STRING));
                }
            }
            if (unseen.contains(name)) {
                checkUnseen(name, undeclared, keys);
            }
            if (keys.stream().noneMatch(name::equalsIgnoreCase)) {
                addHolder(name, types);
            }
        }
        return types.keySet().stream().skip(fields).toList();
    }

    private void checkUnseen(String name, List<String> undeclared, Set<String> keys) throws IOException {
        List<String> others = Stream.concat(undeclared.stream(), paths.stream()).toList();
        // In a file with no row, only a query's names can be the real one.
        boolean mayBeAny = !keys.isEmpty() && !undeclared.isEmpty();
        boolean hasLikeness = Suggestions.closest(
                        lastKeyOf(name),
                        others.stream().map(MaskedKeys::lastKeyOf).toList())
                .isPresent();
        if (mayBeAny || (hasLikeness && !wasMasked(name))) {
            throw new DiagnosedIOException(
                    settings.name() + ": the first " + (settings.live() ? "row has" : "rows have") + " no key "
                            + FileMessages.quote(name) + ", which is to be masked. "
                            + settings.quoting().hintAtKeys(name, others, "other keys")
                            + " None is read, since it may be the one",
                    Remedy.of("correct the name"),
                    Remedy.of("mask all of an array that holds it"),
                    FileRemedies.SCHEMA.advise("if it comes only in later rows, declare every key with"));
        }
    }

    private void addHolder(String name, Map<String, FieldType> types) throws IOException {
        Optional<String> holder = types.keySet().stream()
                .filter(key -> NestedMasks.liesIn(name, key))
                .findFirst();
        if (holder.isEmpty()) {
            NestedMasks.rootOf(name).ifPresent(root -> types.put(root, FieldType.JSON));
            return;
        }
        FieldType type = Objects.requireNonNull(types.get(holder.get()));
        if (type.kind() != FieldType.Kind.JSON) {
            throw new DiagnosedIOException(
                    settings.name() + ": " + FileMessages.quote(name) + " can't be masked, since "
                            + FileMessages.quote(holder.get()) + " is " + type,
                    FileRemedies.declaring("read that with", holder.get(), FieldType.JSON),
                    FileRemedies.declaring("mask all of it in its place, with", holder.get(), FieldType.MASKED_STRING));
        }
    }

    /** An earlier reading has checked the name. */
    private boolean wasMasked(String name) {
        Schema earlier = settings.hints().earlier();
        return earlier != null
                && earlier.find(name).filter(field -> field.type().isMasked()).isPresent();
    }

    private void walk(String path, JsonParser parser) throws IOException {
        if (parser.nextToken() != JsonToken.START_OBJECT || !leadsToUnseen(path)) {
            parser.skipChildren();
            return;
        }
        for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
            String member = path + "." + key;
            if (!unseen.remove(member) && !leadsToUnseen(member) && paths.size() < MAX_PATHS) {
                paths.add(member);
            }
            walk(member, parser);
        }
    }

    private boolean leadsToUnseen(String path) {
        return unseen.stream().anyMatch(name -> NestedMasks.liesIn(name, path));
    }

    private static String lastKeyOf(String path) {
        return path.substring(path.lastIndexOf('.') + 1);
    }
}
