package io.millrace.operators.reference;

import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** What an operator is given. */
sealed interface Input {
    /** Which of a join's streams it belongs to. Other steps have only the left. */
    Side side();

    Input later(long byNs);

    /** One of two streams. */
    enum Side {
        LEFT,
        RIGHT
    }

    /** A stream's watermark. */
    record Mark(Side side, long timeNs) implements Input {
        @Override
        public Mark later(long byNs) {
            return new Mark(side, timeNs + byNs);
        }
    }

    /**
     * A row. Any field after the serial number may be null.
     *
     * @param publishedKey the key's fields as they were published, so perhaps with -0.0
     */
    record Event(Side side, long timeNs, long serial, List<Object> publishedKey, Payload payload) implements Input {
        /** The key's fields lie among the others, so that no step can count on their being first. */
        static Schema schema(KeyShape shape) {
            Schema.Builder schema = Schema.builder().int64("serial").string("note");
            for (int i = 0; i < shape.fields().size(); i++) {
                schema.field(shape.names().get(i), shape.fields().get(i).type());
            }
            return schema.int64("qty")
                    .field("price", FieldType.decimal(12, 2))
                    .float64("score")
                    .float64("ratio")
                    .int64("huge")
                    .field("wide", FieldType.decimal(38, 0))
                    .string("digits")
                    .build();
        }

        List<Object> key() {
            return KeyShape.canonical(publishedKey);
        }

        /** In the order of the schema. */
        List<Object> values() {
            Payload its = payload;
            List<Object> values = new ArrayList<>(Arrays.asList(serial, its.note()));
            values.addAll(publishedKey);
            values.addAll(Arrays.asList(
                    its.qty(), its.price(), its.score(), its.ratio(), its.huge(), its.wide(), its.digits()));
            return values;
        }

        @Override
        public Event later(long byNs) {
            return new Event(side, timeNs + byNs, serial, publishedKey, payload);
        }
    }
}
