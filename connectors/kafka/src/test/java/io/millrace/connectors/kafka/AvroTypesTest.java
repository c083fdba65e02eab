package io.millrace.connectors.kafka;

import static io.millrace.connectors.kafka.AvroWire.framed;
import static io.millrace.connectors.kafka.AvroWire.message;
import static io.millrace.connectors.kafka.AvroWire.record;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.connectors.kafka.internal.DeclaredColumns;
import io.millrace.connectors.kafka.internal.TopicSource;
import io.millrace.connectors.kafka.internal.TopicUse;
import io.millrace.connectors.kafka.internal.avro.Registry;
import io.millrace.connectors.kafka.internal.client.ReadPlan;
import io.millrace.connectors.kafka.internal.client.TopicAddress;
import io.millrace.engine.ClientSettings;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import io.millrace.testservers.Broker;
import io.millrace.testservers.Topics;
import java.math.BigInteger;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Values at the edges of what a row's types hold, and Avro's promotions. */
class AvroTypesTest extends WithAvroTopic {
    private static final String CONNECT = "'connect.name':'org.apache.kafka.connect.data.Decimal'";
    private static final String DATED = record(
            "{'name':'id','type':'long'}",
            "{'name':'until','type':['null',{'type':'int','logicalType':'date'}]}",
            "{'name':'at','type':{'type':'long','logicalType':'timestamp-millis'}}",
            "{'name':'wall','type':{'type':'long','logicalType':'local-timestamp-micros'}}");

    /** 9999-12-31, its last millisecond, and the start of the year 1. */
    private static final String FAR = "{'id':1,'until':{'int':2932896},'at':253402300799999,'wall':-62135596800000000}";

    @Test
    void connectsDecimalsAreExact() throws Exception {
        String schema = record(
                decimal("unstated", "'logicalType':'decimal','precision':64,'scale':2," + CONNECT),
                decimal(
                        "stated",
                        "'logicalType':'decimal','precision':64,'scale':2,'connect.parameters':{'scale':'2','connect.decimal.precision':'12'}"),
                decimal("named", CONNECT + ",'connect.parameters':{'scale':'3'}"),
                decimal(
                        "hundreds",
                        "'logicalType':'decimal','precision':5,'scale':-2," + CONNECT
                                + ",'connect.parameters':{'scale':'-2','connect.decimal.precision':'5'}"),
                decimal("wide", "'logicalType':'decimal','precision':76,'scale':38"));
        String value = "{'unstated':%1$s,'stated':%2$s,'named':%2$s,'hundreds':%2$s,'wide':%3$s}";
        BigInteger one = BigInteger.TEN.pow(38);
        BigInteger small = BigInteger.valueOf(1010);
        int id = register(schema);
        send(
                message(id, schema, value.formatted(bytes(small), bytes(small), bytes(one.multiply(small)))),
                message(id, schema, value.formatted(bytes(one), bytes(small), bytes(one))),
                message(id, schema, value.formatted(bytes(small), bytes(small), bytes(one.add(BigInteger.ONE)))));

        assertThat(input.open().schema())
                .hasToString(
                        "unstated DECIMAL(38, 2), stated DECIMAL(12, 2), named DECIMAL(38, 3), hundreds DECIMAL(7, 0), wide DECIMAL(38, 18)");
        Reader reader = Reader.toEnd(input);
        assertThat(reader.rows).containsExactly("10.10|10.10|1.010|101000|1010.000000000000000000");
        assertThat(reader.bad).hasSize(2);
        assertThat(reader.bad.get(0))
                .contains(
                        "offset 1: field 'unstated' is DECIMAL(38, 2) and can't hold 1" + "0".repeat(36) + ".00",
                        "unstated STRING");
        assertThat(reader.bad.get(1)).contains("field 'wide' is DECIMAL(38, 18)");
        assertThat(Reader.toEnd(input.schema(Schema.builder().string("unstated").build())).rows)
                .containsExactly("10.10", "1" + "0".repeat(36) + ".00", "10.10");
    }

    @Test
    void typesThatAnEarlierReleaseRecordedGoOn(Broker broker) throws Exception {
        String wide = "'logicalType':'decimal','precision':64,'scale':2";
        String schema = record(
                decimal("a", wide),
                decimal("b", wide),
                decimal("c", CONNECT + ",'connect.parameters':{'scale':'2'}"),
                "{'name':'d','type':{'type':'long','connect.name':'org.apache.kafka.connect.data.Timestamp'}}");
        send(message(
                register(schema),
                schema,
                "{'a':%s,'b':%1$s,'c':%1$s,'d':1500}".formatted(bytes(BigInteger.valueOf(1010)))));
        Schema recorded = Schema.builder()
                .field("a", FieldType.JSON)
                .field("b", FieldType.DOUBLE)
                .bytes("c")
                .int64("d")
                .build();

        assertThat(Reader.toEnd(input).rows).containsExactly("10.10|10.10|10.10|1970-01-01T00:00:01.500Z");
        assertThat(read(broker, recorded, name -> true).rows).containsExactly("10.10|10.1|03f2|1500");
    }

    @Test
    void aTimeOutOfRangeIsABadRowOnlyWhereItIsReadAndTextHoldsIt(Broker broker) throws Exception {
        int id = register(DATED);
        send(message(id, DATED, FAR), message(id, DATED, "{'id':2,'until':{'int':1},'at':0,'wall':1}"));

        assertThat(read(broker, null, "id"::equals).rows)
                .containsExactly(
                        "1|null|null|null", "2|1970-01-02T00:00:00Z|1970-01-01T00:00:00Z|1970-01-01T00:00:00.000001Z");
        assertThat(read(broker, null, "until"::equals).bad)
                .singleElement()
                .asString()
                .contains("offset 0: field 'until' is TIMESTAMP", "9999-12-31", "until STRING");
        assertThat(Reader.toEnd(input.schema(Schema.builder()
                                .string("until")
                                .string("at")
                                .string("wall")
                                .build()))
                        .rows)
                .containsExactly(
                        "9999-12-31|9999-12-31T23:59:59.999Z|0001-01-01T00:00:00",
                        "1970-01-02|1970-01-01T00:00:00Z|1970-01-01T00:00:00.000001");
    }

    @Test
    void aDefaultOutOfRangeIsTreatedAsAWrittenValue(Broker broker) throws Exception {
        String older = record("{'name':'id','type':'long'}");
        send(message(register(older), older, "{'id':1}"));
        register(record(
                "{'name':'id','type':'long'}",
                "{'name':'until','type':{'type':'int','logicalType':'date'},'default':2932896}"));

        assertThat(read(broker, null, "id"::equals).rows).containsExactly("1|null");
        assertThat(Reader.toEnd(input).bad).singleElement().asString().contains("until STRING");
    }

    @Test
    void aWholeValueOfBytesHasNoLength() throws Exception {
        int id = register("\"bytes\"");
        send(framed(id, Topics.bytes("hi")), framed(id, new byte[0]));

        assertThat(Reader.toEnd(input).rows).containsExactly("6869", "");
        send(message(register("\"string\""), "\"string\"", "'new'"));
        assertThat(Reader.toEnd(input).rows).containsExactly("hi", "", "new");
    }

    @Test
    void bytesAndTextArePromotedToEachOtherAtAnyDepth() throws Exception {
        String shape = record(
                "{'name':'a','type':%s}",
                "{'name':'b','type':%s}",
                "{'name':'c','type':{'type':'array','items':%1$s}}",
                "{'name':'d','type':{'type':'map','values':%2$s}}");
        String older = shape.formatted("\"bytes\"", "\"string\"");
        int id = register(older);
        send(
                message(id, older, "{'a':'z\\u00c3\\u00b6','b':'hi','c':['x'],'d':{'k':'hi'}}"),
                message(id, older, "{'a':'\\u00ff','b':'','c':[],'d':{}}"));
        register(shape.formatted("[\"null\",\"string\"]", "\"bytes\""));

        Reader reader = Reader.toEnd(input);
        assertThat(reader.rows).containsExactly("z\u00f6|6869|[\"x\"]|{\"k\":\"aGk=\"}");
        assertThat(reader.bad).singleElement().asString().contains("field 'a' is not UTF-8 text", "a BYTES");
    }

    @Test
    void textIsNeverTakenForADecimalsDigitsNorTheseForText() throws Exception {
        String text = record("{'name':'a','type':'string'}");
        String exact = record(decimal("a", "'logicalType':'decimal','precision':20,'scale':2"));
        send(message(register(text), text, "{'a':'x'}"), message(register(exact), exact, "{'a':'A'}"));

        assertThat(Reader.toEnd(input).rows).containsExactly("0.65");
        register(text);
        assertThat(Reader.toEnd(input).rows).containsExactly("x", "0.65");
    }

    /** As a query does that reads only some fields. */
    private Reader read(Broker broker, @Nullable Schema recorded, Predicate<String> isRead) throws Exception {
        TopicAddress address =
                new TopicAddress(broker.address(), topic, ClientSettings.none().with(Registry.URL, registry.url()));
        return Reader.toItsEnd(TopicSource.of(
                address,
                ReadPlan.DEFAULTS.withEnd(),
                new DeclaredColumns(
                        recorded, DeclaredColumns.inferred(address, List.of()).read(), isRead, ""),
                TopicUse.UNKNOWN));
    }

    private static String decimal(String name, String members) {
        return "{'name':'" + name + "','type':{'type':'bytes'," + members + "}}";
    }

    private static String bytes(BigInteger unscaled) {
        return "'" + HexFormat.of().withPrefix("\\u00").formatHex(unscaled.toByteArray()) + "'";
    }
}
