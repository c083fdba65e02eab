package io.millrace.row;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class SchemaTest {
    private final Schema trade = Schema.builder()
            .timestamp("ts")
            .string("symbol")
            .decimal("price", 4)
            .int64("size")
            .build();

    @Test
    void formatsItselfAsSql() {
        assertThat(trade).hasToString("ts TIMESTAMP, symbol STRING, price DECIMAL(18, 4), size BIGINT");
    }

    @Test
    void findsAnotherLetterCaseOnlyWhereItIsUnambiguous() {
        Schema feed = Schema.builder().int64("tx").int64("TX").int64("id").build();
        assertThat(feed.field("TX").index()).isEqualTo(1);
        assertThat(feed.field("ID").index()).isEqualTo(2);
        assertThat(feed.find("Tx")).isEmpty();
    }

    @Test
    void suggestsTheClosestNameOrListsAll() {
        assertThatThrownBy(() -> trade.field("pirce")).hasMessage("there is no field 'pirce'. Did you mean 'price'?");
        assertThatThrownBy(() -> trade.field("venue")).hasMessageEndingWith("The fields are ts, symbol, price, size.");
    }

    @Test
    void namesTheRightAccessorForAWrongType() {
        assertThatThrownBy(() -> trade.doubleField("size"))
                .hasMessage("field 'size' is BIGINT, not DOUBLE: take its handle with longField()");
    }

    @Test
    void refusesSchemasThatMakeNoSense() {
        assertThatThrownBy(() -> Schema.builder().int64("a").string("a"))
                .hasMessageContaining("two fields are named 'a'");
        assertThatThrownBy(() -> Schema.builder().int64("")).hasMessageContaining("field 1 has an empty name");
        assertThatThrownBy(() -> Schema.builder().build()).hasMessageContaining("no fields");
        assertThatThrownBy(() -> FieldType.decimal(39, 2)).hasMessageContaining("DECIMAL(39, 2)");
        assertThatThrownBy(() -> FieldType.decimal(4, 5)).hasMessageContaining("DECIMAL(4, 5)");
    }

    @Test
    void isEqualOnlyWithTheSameNamesAndTypes() {
        Schema one = Schema.builder().int64("a").int64("b").build();
        assertThat(one)
                .isEqualTo(Schema.builder().int64("a").int64("b").build())
                .hasSameHashCodeAs(Schema.builder().int64("a").int64("b").build())
                .isNotEqualTo(Schema.builder().int64("a").float64("b").build())
                .isNotEqualTo(Schema.builder().int64("a BIGINT, b").build());
    }
}
