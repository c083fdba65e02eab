package io.millrace.cli.stored;

import io.millrace.engine.Job;
import io.millrace.engine.JobState;
import io.millrace.engine.Publisher;
import io.millrace.row.FieldType;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * The rows of a stored journal, and those that were still to come. The journals hold them, so none may change.
 *
 * @param stored how many of them the journal has
 */
record StoredRows(Schema schema, List<Event> events, int stored) {
    record Event(String input, List<Object> values) {}

    /** Four rows a second, a quarter of them up to 16 seconds behind. With two inputs, every third goes to "other". */
    static StoredRows of(Key key, boolean twoInputs) {
        Schema.Builder schema = Schema.builder().timestamp("ts");
        for (int i = 0; i < key.names().length; i++) {
            schema.field(key.names()[i], key.type(i));
        }
        schema.int64("qty")
                .field("price", FieldType.decimal(12, 2))
                .field("wide", FieldType.decimal(30, 1))
                .float64("score")
                .string("note")
                .string("digits");
        List<String> notes = List.of("", "a", "né", "a note of more than sixteen bytes", "b");
        Random random = new Random(key.name().hashCode());
        List<Event> events = new ArrayList<>();
        for (int i = 0; i < 360; i++) {
            List<Object> values = new ArrayList<>();
            values.add(Instant.ofEpochSecond(100 + i / 4 - (random.nextInt(4) == 0 ? random.nextInt(17) : 0)));
            values.addAll(key.values(random.nextInt(504)));
            int amount = random.nextInt(12) - 3;
            for (Object value : List.of(
                    (long) random.nextInt(9) - 2,
                    BigDecimal.valueOf(amount * 125L, 2),
                    new BigDecimal("10000000000000000000000.5").multiply(BigDecimal.valueOf(amount)),
                    random.nextInt(8) / 10.0,
                    notes.get(random.nextInt(notes.size())),
                    amount + ".5")) {
                values.add(random.nextInt(8) == 0 ? null : value);
            }
            events.add(new Event(twoInputs && i % 3 == 2 ? "other" : "t", values));
        }
        return new StoredRows(schema.build(), events, 240);
    }

    /**
     * Three windows of ten seconds with 40 BIGINT keys, and then some with 100. Version 1 sized a table for a window's first keys from
     * an earlier window, and kept the others behind it. The keys 0 and NULL come early in one field and late in another, and the third
     * field's keys all start in one slot.
     */
    static StoredRows ofGrowingWindows() {
        List<Event> events = new ArrayList<>();
        for (int i = 0; i < 900; i++) {
            long number = i % 150 % (i < 450 ? 40 : 100);
            long second = i / 15 - (i > 450 && i % 10 == 9 ? 10 : 0);
            events.add(new Event(
                    "t",
                    Arrays.asList(
                            Instant.ofEpochSecond(second),
                            number == 1 ? null : number,
                            number == 81 ? null : number - 80,
                            number << 20,
                            (long) i % 7)));
        }
        return new StoredRows(
                Schema.builder()
                        .timestamp("ts")
                        .int64("early")
                        .int64("late")
                        .int64("crowded")
                        .int64("qty")
                        .build(),
                events,
                740);
    }

    /** It stops where the pipeline ends its inputs. */
    void publish(Job job, int from, int to) {
        Map<String, Publisher> publishers = new HashMap<>();
        for (int i = from; i < to && job.state() == JobState.RUNNING; i++) {
            Event event = events.get(i);
            Publisher publisher = publishers.computeIfAbsent(event.input, job::publisher);
            RowWriter row = publisher.row();
            row.schema().fields().forEach(field -> row.setValue(field, event.values.get(field.index())));
            publisher.publish();
        }
    }
}
