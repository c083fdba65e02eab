package io.millrace.row;

import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.NameMatcher;
import io.millrace.row.internal.Suggestions;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The names and types of a row's fields, in order. Immutable; any thread may use it.
 *
 * <p>A lookup by name takes the exact name first, and then another letter case where only one field matches.
 */
public final class Schema {
    /** The most fields that a schema has. */
    public static final int MAX_FIELDS = 20_000;

    private final List<Field> fields;
    private final Map<String, Field> byName = new HashMap<>();

    private Schema(Map<String, FieldType> types) {
        this.fields = Column.layOut(types);
        fields.forEach(field -> byName.put(field.name(), field));
    }

    /** Starts a schema. */
    public static Builder builder() {
        return new Builder();
    }

    /** The fields, in order. */
    public List<Field> fields() {
        return fields;
    }

    /** The field of this name, if there is one. */
    public Optional<Field> find(String name) {
        Field exact = byName.get(name);
        return exact != null ? Optional.of(exact) : NameMatcher.find(name, fields, Field::name);
    }

    /**
     * The field of this name.
     *
     * @throws IllegalArgumentException if there is none; the message suggests the closest name
     */
    public Field field(String name) {
        return find(name)
                .orElseThrow(() -> new IllegalArgumentException("there is no field '" + name + "'. "
                        + Suggestions.hint(
                                name, fields.stream().map(Field::name).toList(), "fields")));
    }

    /** The BOOLEAN field of this name. */
    public BooleanField booleanField(String name) {
        return (BooleanField) field(name, FieldType.Kind.BOOLEAN);
    }

    /** The BIGINT field of this name, or a NUMBER whose values are whole. */
    public LongField longField(String name) {
        Field field = field(name);
        return field.type().isElastic() ? Column.of(field).asLong() : (LongField) field(name, FieldType.Kind.BIGINT);
    }

    /** The DOUBLE field of this name, or a NUMBER, which is read as the nearest double. */
    public DoubleField doubleField(String name) {
        Field field = field(name);
        return field.type().isElastic()
                ? Column.of(field).asDouble()
                : (DoubleField) field(name, FieldType.Kind.DOUBLE);
    }

    /** The DECIMAL or NUMBER field of this name. */
    public DecimalField decimalField(String name) {
        return (DecimalField) field(name, FieldType.Kind.DECIMAL);
    }

    /** The TIMESTAMP field of this name. */
    public TimestampField timestampField(String name) {
        return (TimestampField) field(name, FieldType.Kind.TIMESTAMP);
    }

    /** The STRING field of this name. */
    public StringField stringField(String name) {
        return (StringField) field(name, FieldType.Kind.STRING);
    }

    /** The BYTES field of this name. */
    public BytesField bytesField(String name) {
        return (BytesField) field(name, FieldType.Kind.BYTES);
    }

    /** The JSON field of this name. */
    public JsonField jsonField(String name) {
        return (JsonField) field(name, FieldType.Kind.JSON);
    }

    /** Whether any field is {@linkplain FieldType#MASKED_STRING masked}. */
    public boolean hasMaskedFields() {
        return fields.stream().anyMatch(field -> field.type().isMasked());
    }

    /**
     * The schema of an input that is declared with this one: these fields, and then those for {@link KeptDigits} that it lacks.
     *
     * @throws IllegalArgumentException if it has such a field that is no plain STRING, or two would share a name
     */
    public Schema withKeptDigits() {
        Builder all = builder();
        fields.forEach(field -> all.field(field.name(), field.type()));
        Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        for (Field masked : fields) {
            for (KeptDigits digits : masked.type().keptDigits()) {
                Optional<Field> there = find(digits.field());
                if (!taken.add(digits.field())
                        || there.filter(field -> !field.type().equals(FieldType.STRING))
                                .isPresent()) {
                    throw new IllegalArgumentException("'" + digits.field() + "' would keep digits of '" + masked.name()
                            + "', and is also "
                            + there.map(field -> "a field of type " + field.type())
                                    .orElse("the name of other digits") + ": give the digits another name");
                }
                if (there.isEmpty()) {
                    all.string(digits.field());
                }
            }
        }
        return all.types.size() == fields.size() ? this : all.build();
    }

    /** A new row of NULLs, which belongs to the caller. It may grow to 64 MiB. */
    public RowWriter newRow() {
        return FlatRow.allocate(this, FlatRow.MAX_BYTES);
    }

    private Field field(String name, FieldType.Kind kind) {
        Field field = field(name);
        if (field.type().kind() != kind) {
            throw new IllegalArgumentException("field '" + field.name() + "' is " + field.type() + ", not " + kind
                    + ": take its handle with " + accessor(field.type().kind()) + "()");
        }
        return field;
    }

    private static String accessor(FieldType.Kind kind) {
        return (kind == FieldType.Kind.BIGINT ? "long" : kind.name().toLowerCase(Locale.ROOT)) + "Field";
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof Schema schema
                        && Column.of(fields.get(0))
                                .fits(Column.of(schema.fields.get(0)).layoutId()));
    }

    @Override
    public int hashCode() {
        return Column.of(fields.get(0)).layoutId().hashCode();
    }

    /** The fields as SQL declares them: {@code ts TIMESTAMP, price DECIMAL(18, 4)}. */
    @Override
    public String toString() {
        return fields.stream().map(field -> Column.of(field).toString()).collect(Collectors.joining(", "));
    }

    /** Collects fields in order, on one thread. */
    public static final class Builder {
        private final Map<String, FieldType> types = new LinkedHashMap<>();

        private Builder() {}

        /** Adds a field of any type. */
        public Builder field(String name, FieldType type) {
            if (name.isEmpty()) {
                throw new IllegalArgumentException("field " + (types.size() + 1) + " has an empty name: give it one");
            }
            if (types.size() == MAX_FIELDS) {
                throw new IllegalArgumentException("field '" + name + "' is past the limit of " + MAX_FIELDS
                        + " fields: nest some in a JSON field");
            }
            if (types.putIfAbsent(name, Objects.requireNonNull(type, "type")) != null) {
                throw new IllegalArgumentException("two fields are named '" + name + "': rename one");
            }
            return this;
        }

        /** Adds a BOOLEAN. */
        public Builder bool(String name) {
            return field(name, FieldType.BOOLEAN);
        }

        /** Adds a BIGINT. */
        public Builder int64(String name) {
            return field(name, FieldType.BIGINT);
        }

        /** Adds a DOUBLE. */
        public Builder float64(String name) {
            return field(name, FieldType.DOUBLE);
        }

        /** Adds a DECIMAL of 18 digits, which is held in one long. */
        public Builder decimal(String name, int scale) {
            return decimal(name, Column.MAX_NARROW_PRECISION, scale);
        }

        /** Adds a DECIMAL of up to 38 digits. */
        public Builder decimal(String name, int precision, int scale) {
            return field(name, FieldType.decimal(precision, scale));
        }

        /** Adds a TIMESTAMP. */
        public Builder timestamp(String name) {
            return field(name, FieldType.TIMESTAMP);
        }

        /** Adds a STRING. */
        public Builder string(String name) {
            return field(name, FieldType.STRING);
        }

        /** Adds a STRING that is {@linkplain FieldType#MASKED_STRING masked}, such as a card's number. */
        public Builder masked(String name) {
            return field(name, FieldType.MASKED_STRING);
        }

        /** Adds a STRING in which an input keeps the first digits, up to six, of a masked field that has been added. */
        public Builder firstDigits(String name, String masked, int count) {
            return keep(masked, new KeptDigits(name, false, count));
        }

        /** Adds a STRING in which an input keeps the last digits, up to four, of a masked field that has been added. */
        public Builder lastDigits(String name, String masked, int count) {
            return keep(masked, new KeptDigits(name, true, count));
        }

        private Builder keep(String masked, KeptDigits digits) {
            FieldType type = types.get(masked);
            if (type == null) {
                throw new IllegalArgumentException("'" + digits.field() + "' would keep digits of '" + masked
                        + "', which is no field yet: add that first, with masked()");
            }
            FieldType keeping = type.keeping(digits);
            string(digits.field());
            types.put(masked, keeping);
            return this;
        }

        /** Adds a BYTES field. */
        public Builder bytes(String name) {
            return field(name, FieldType.BYTES);
        }

        /** Adds a JSON field. */
        public Builder json(String name) {
            return field(name, FieldType.JSON);
        }

        /** The schema, which needs at least one field. */
        public Schema build() {
            if (types.isEmpty()) {
                throw new IllegalArgumentException("a schema has no fields: add at least one");
            }
            return new Schema(types);
        }
    }
}
