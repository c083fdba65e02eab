package io.millrace.query.internal.script;

import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The fields of some rows that may be read. It needs no schema, so it errs towards reading. Immutable.
 *
 * @param paths in lower case, with dots before any keys
 */
public record FieldsInUse(boolean isAll, Set<String> paths) {
    public static final FieldsInUse ALL = new FieldsInUse(true, Set.of());
    public static final FieldsInUse NONE = new FieldsInUse(false, Set.of());

    public static FieldsInUse of(Stream<String> paths) {
        return new FieldsInUse(false, paths.map(FieldsInUse::lower).collect(Collectors.toUnmodifiableSet()));
    }

    /** A dot may be part of a field's name, or lead into the field. */
    public boolean contains(String field) {
        String name = lower(field);
        return isAll
                || paths.stream()
                        .anyMatch(path ->
                                path.equals(name) || path.startsWith(name + ".") || name.startsWith(path + "."));
    }

    public FieldsInUse and(FieldsInUse more) {
        return isAll || more.isAll ? ALL : of(Stream.concat(paths.stream(), more.paths.stream()));
    }

    /** What is read of the rows that lie under a name, as a join's side does. The bare name reads them whole. */
    public FieldsInUse under(String name) {
        String prefix = lower(name) + ".";
        return isAll || paths.contains(lower(name))
                ? ALL
                : of(paths.stream()
                        .filter(path -> path.startsWith(prefix))
                        .map(path -> path.substring(prefix.length())));
    }

    /** What is read of a join's side, whose fields may have been given a prefix, as in {@code cards_id}. */
    public FieldsInUse beforeJoin() {
        return and(of(paths.stream()
                .flatMap(path -> IntStream.range(0, path.length())
                        .filter(at -> path.charAt(at) == '_')
                        .mapToObj(at -> path.substring(at + 1)))));
    }

    private static String lower(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
