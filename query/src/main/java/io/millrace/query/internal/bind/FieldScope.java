package io.millrace.query.internal.bind;

import io.millrace.query.internal.syntax.Identifier;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.Field;
import io.millrace.row.Schema;
import io.millrace.row.internal.Suggestions;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The fields that a SELECT can name: those of each source in its FROM, side by side in one row. Immutable.
 *
 * @param right a further source, whose fields lie in a second row while it is being joined
 */
public record FieldScope(
        List<Origin> origins, Schema row, @Nullable Origin right) {

    /**
     * One source's fields.
     *
     * @param qualifiers its alias and its name, or one of them
     * @param offset the position in the row of its first field
     * @param merged those that USING has merged with an earlier source's, so that only a qualified name finds them
     * @param isTable whether it is a joined table, whose field a bare name means only if no stream has one of that name
     * @param element for an array's elements, the term of its one field; else null
     */
    public record Origin(
            List<String> qualifiers,
            boolean hasAlias,
            Schema names,
            int offset,
            Set<String> merged,
            boolean isTable,
            @Nullable Term element) {
        boolean isCalled(Identifier qualifier) {
            return qualifiers.stream().anyMatch(qualifier.text()::equalsIgnoreCase);
        }

        public String label() {
            return qualifiers.get(0);
        }
    }

    /** A field, and the source that has it. */
    public record Found(Origin origin, Field field) {
        public String name() {
            return field.name();
        }

        /** Its name in a result where an earlier column has the same name. */
        public String longName() {
            return origin.label() + "_" + field.name();
        }
    }

    public Term term(Found found, Terms terms, Span span) {
        if (found.origin.element != null) {
            return found.origin.element;
        }
        return right != null && found.origin.equals(right)
                ? terms.of(new Operation.RightInput(found.field), found.field.type(), span)
                : terms.input(row.fields().get(found.origin.offset + found.field.index()), span);
    }

    /** What a star stands for. */
    public List<Found> all(@Nullable Identifier qualifier) {
        List<Origin> sources =
                qualifier == null ? sources() : List.of(origin(qualifier).orElseThrow(() -> noSource(qualifier)));
        return sources.stream()
                .flatMap(origin -> origin.names.fields().stream()
                        .filter(field -> qualifier != null || !origin.merged.contains(field.name()))
                        .map(field -> new Found(origin, field)))
                .toList();
    }

    /** Every source's fields, including those that USING has merged. */
    public List<Found> everyField() {
        return sources().stream()
                .flatMap(origin -> origin.names.fields().stream().map(field -> new Found(origin, field)))
                .toList();
    }

    /** The one field of a name that has no qualifier. An exact name beats another letter case. */
    public Optional<Found> find(Identifier name) {
        List<Found> alike = sources().stream()
                .flatMap(origin -> origin.names.find(name.text()).stream()
                        .filter(field -> !origin.merged.contains(field.name()))
                        .map(field -> new Found(origin, field)))
                .toList();
        List<Found> exact =
                alike.stream().filter(found -> found.name().equals(name.text())).toList();
        List<Found> named = exact.isEmpty() ? alike : exact;
        List<Found> ofStreams =
                named.stream().filter(found -> !found.origin.isTable).toList();
        List<Found> best = ofStreams.isEmpty() ? named : ofStreams;
        if (best.size() > 1) {
            throw new ValidationException(
                    name.span(),
                    name.quoted() + " is a field of both " + best.get(0).origin.label() + " and "
                            + best.get(1).origin.label()
                            + ": write " + best.get(0).origin.label() + "." + name.text() + " or "
                            + best.get(1).origin.label() + "." + name.text());
        }
        return best.stream().findFirst();
    }

    boolean has(String name) {
        return sources().stream().anyMatch(origin -> origin.names.find(name).isPresent());
    }

    /** The source that a qualifier names. A match on an alias wins over one on an aliased source's own name. */
    Optional<Origin> origin(Identifier qualifier) {
        List<Origin> called =
                sources().stream().filter(origin -> origin.isCalled(qualifier)).toList();
        List<Origin> labelled = called.stream()
                .filter(origin -> origin.label().equalsIgnoreCase(qualifier.text()))
                .toList();
        List<Origin> best = labelled.isEmpty() ? called : labelled;
        if (best.size() > 1) {
            throw new ValidationException(
                    qualifier.span(),
                    "two sources are called " + qualifier.quoted() + ": give each an alias, and use that");
        }
        return best.stream().findFirst();
    }

    public List<String> names() {
        return all(null).stream().map(Found::name).distinct().toList();
    }

    List<String> labels() {
        return sources().stream()
                .flatMap(origin -> origin.qualifiers.stream().limit(1))
                .toList();
    }

    private List<Origin> sources() {
        return right == null
                ? origins
                : Stream.concat(origins.stream(), Stream.of(right)).toList();
    }

    private ValidationException noSource(Identifier qualifier) {
        return new ValidationException(
                qualifier.span(),
                "FROM has nothing called " + qualifier.quoted() + ". "
                        + Suggestions.hint(qualifier.text(), labels(), "names"));
    }
}
