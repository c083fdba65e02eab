package io.millrace.connectors.kafka.internal.avro;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.avro.Schema;

/** Matches the parts of a writer's schema with those of a reader's. */
final class SchemaResolution {
    private SchemaResolution() {}

    /** The written field for one of the reader's. A writer that is newer than the job may have renamed it, and has the alias then. */
    static Optional<Schema.Field> sourceOf(String name, Set<String> aliases, List<Schema.Field> written) {
        return Stream.concat(Stream.of(name), aliases.stream())
                .flatMap(each -> written.stream().filter(field -> field.name().equals(each)))
                .findFirst()
                .or(() -> written.stream()
                        .filter(field -> field.aliases().contains(name))
                        .findFirst());
    }

    /** The reader's schema, or its branch, that is of the written one's type: best of its name too, and else one that it is promoted to. Failing that, the written one. */
    static Schema branchFor(Schema written, Schema wanted) {
        if (!wanted.isUnion()) {
            return isAlike(written, wanted) ? wanted : written;
        }
        Schema found = written;
        int alike = 0;
        for (Schema branch : wanted.getTypes()) {
            if (isAlike(written, branch)) {
                if (branch.getName().equals(written.getName())) {
                    return branch;
                }
                found = branch;
                alike++;
            }
        }
        return alike == 1 ? found : written;
    }

    /**
     * The schema that says what a written value means. Avro resolves by the underlying type, so a reader may add a logical type or drop one. Of
     * two, the writer's has the unit; and a decimal's digits are no text's bytes.
     */
    static Schema meaningOf(Schema written, Schema wanted) {
        Schema own = branchFor(written, wanted);
        return own.getType() == Schema.Type.STRING || (AvroTypes.hasMeaning(own) && AvroTypes.hasMeaning(written))
                ? written
                : own;
    }

    private static boolean isAlike(Schema written, Schema wanted) {
        return written.getType() == wanted.getType()
                || switch (written.getType()) {
                    case INT -> wanted.getType() == Schema.Type.LONG;
                    case BYTES -> wanted.getType() == Schema.Type.STRING;
                    case STRING -> wanted.getType() == Schema.Type.BYTES;
                    default -> false;
                };
    }
}
