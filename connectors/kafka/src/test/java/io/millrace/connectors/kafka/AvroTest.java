package io.millrace.connectors.kafka;

import static io.millrace.connectors.kafka.AvroWire.message;
import static io.millrace.connectors.kafka.AvroWire.record;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.JobOptions;
import io.millrace.testservers.Servers;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** The messages are written by Avro's own writer, from its JSON encoding. */
class AvroTest extends WithAvroTopic {
    private static final String EVERY_TYPE = record(
            "{'name':'ok','type':'boolean'}",
            "{'name':'small','type':'int'}",
            "{'name':'big','type':['null','long']}",
            "{'name':'real','type':'float'}",
            "{'name':'text','type':{'type':'string','logicalType':'uuid'}}",
            "{'name':'side','type':{'type':'enum','name':'Side','symbols':['BUY','SELL']}}",
            "{'name':'raw','type':{'type':'fixed','name':'Two','size':2}}",
            "{'name':'price','type':{'type':'bytes','logicalType':'decimal','precision':9,'scale':2}}",
            "{'name':'at','type':{'type':'long','logicalType':'timestamp-micros'}}",
            "{'name':'day','type':{'type':'int','logicalType':'date'}}",
            "{'name':'either','type':['int','string']}",
            "{'name':'nest','type':{'type':'array','items':{'type':'map','values':['null','double','Payment']}}}");

    private static final String EVERY_VALUE =
            "{'ok':true,'small':-3,'big':{'long':9007199254740993},'real':0.5,'text':'z\u00f6e',"
                    + "'side':'SELL','raw':'\\u0001\\u00ff','price':'\\u00ff\\u0085','at':-1,'day':1,'either':{'string':'5'},"
                    + "'nest':[{'a':{'double':1e21}},{},{'b':null}]}";

    private static final String ONLY_ID = record("{'name':'id','type':'long'}");

    @Test
    void everyTypeHasItsField() throws Exception {
        send(message(register(EVERY_TYPE), EVERY_TYPE, EVERY_VALUE));
        assertThat(input.open().schema())
                .hasToString("ok BOOLEAN, small BIGINT, big BIGINT, real DOUBLE, text STRING, side STRING, raw BYTES, "
                        + "price DECIMAL(9, 2), at TIMESTAMP, day TIMESTAMP, either JSON, nest JSON");
        assertThat(Reader.toEnd(input).rows)
                .containsExactly("true|-3|9007199254740993|0.5|z\u00f6e|SELL|01ff|-1.23|1969-12-31T23:59:59.999999Z|"
                        + "1970-01-02T00:00:00Z|\"5\"|[{\"a\":1e21},{},{\"b\":null}]");
    }

    @Test
    void olderAndNewerSchemasResolveByNameAliasAndDefault() throws Exception {
        String older =
                record("{'name':'gone','type':'string'}", "{'name':'sum','type':'int'}", "{'name':'id','type':'int'}");
        String stranger = record("{'name':'amount','type':'double'}");
        String latest = record(
                "{'name':'id','type':'long'}",
                "{'name':'amount','type':'double','aliases':['sum']}",
                "{'name':'currency','type':'string','default':'EUR'}");
        String newer = record(
                "{'name':'total','type':'double','aliases':['amount']}",
                "{'name':'id','type':'long'}",
                "{'name':'more','type':'long'}");
        send(
                message(register(older), older, "{'gone':'x','sum':5,'id':1}"),
                message(register(stranger), stranger, "{'amount':1}"),
                message(register(latest), latest, "{'id':2,'amount':2.5,'currency':'USD'}"));
        try (Reader reader = new Reader(input, JobOptions.staged())) {
            send(message(register(newer), newer, "{'total':7.5,'id':3,'more':0}"));
            reader.awaitRows(3);
            assertThat(reader.rows).containsExactly("1|5.0|EUR", "2|2.5|USD", "3|7.5|EUR");
            assertThat(reader.bad)
                    .singleElement()
                    .asString()
                    .contains("offset 1: the value's Avro schema of id 2 has no field 'id'");
        }
    }

    @Test
    void debeziumsEventsGiveTheirAfterRecords() throws Exception {
        KafkaInput events = input.unwrapDebezium().changes(KafkaChanges.NONE);
        String event = record(
                "{'name':'before','type':['null',{'type':'record','name':'Value','fields':[{'name':'id','type':'int'}%s]}]}",
                "{'name':'after','type':['null','Value']}", "{'name':'op','type':'string'}");
        String older = event.formatted("");
        String latest = event.formatted(",{\"name\":\"city\",\"type\":\"string\",\"default\":\"Porto\"}");
        send(message(register(ONLY_ID), ONLY_ID, "{'id':9}"));
        assertThatThrownBy(() -> Reader.toEnd(events)).hasMessageContaining("no Debezium event");
        send(
                message(register(older), older, "{'before':null,'after':{'Value':{'id':1}},'op':'c'}"),
                message(register(older), older, "{'before':{'Value':{'id':1}},'after':null,'op':'d'}"),
                message(
                        register(latest),
                        latest,
                        "{'before':{'Value':{'id':2,'city':'Faro'}},'after':{'Value':{'id':2,'city':'Braga'}},'op':'u'}"));

        Reader reader = Reader.toEnd(events);

        assertThat(reader.rows).containsExactly("1|Porto", "null|null", "2|Braga");
        assertThat(reader.bad).singleElement().asString().contains("offset 0: the value is no Debezium event");
    }

    @Test
    void aDeleteEventTakesItsRowOutOfATable() throws Exception {
        String event = record(
                "{'name':'before','type':['null',{'type':'record','name':'Value','fields':[{'name':'id','type':'int'}]}]}",
                "{'name':'after','type':['null','Value']}",
                "{'name':'op','type':'string'}");
        int id = register(event);
        topics.send(List.of(
                new ProducerRecord<>(
                        topic,
                        new byte[] {1},
                        message(id, event, "{'before':null,'after':{'Value':{'id':1}},'op':'c'}")),
                new ProducerRecord<>(
                        topic,
                        new byte[] {2},
                        message(id, event, "{'before':null,'after':{'Value':{'id':2}},'op':'c'}")),
                new ProducerRecord<>(
                        topic,
                        new byte[] {1},
                        message(id, event, "{'before':{'Value':{'id':1}},'after':null,'op':'d'}"))));
        assertThat(Reader.toEnd(input.unwrapDebezium()).rows).containsExactly("1|insert", "2|insert", "1|delete");
    }

    @Test
    void nestedRecordsAndLogicalTypesResolveToo() throws Exception {
        String older = record(
                "{'name':'at','type':'long'}",
                "{'name':'shops','type':{'type':'array','items':{'type':'record','name':'Shop','fields':[{'name':'cc','type':'string'},{'name':'old','type':'int'}]}}}");
        String latest = record(
                "{'name':'at','type':['null',{'type':'long','logicalType':'timestamp-millis'}]}",
                "{'name':'shops','type':{'type':'array','items':['null',{'type':'record','name':'Shop','fields':["
                        + "{'name':'risk','type':'int','default':5},{'name':'country','type':'string','aliases':['cc']}]}]}}");
        send(message(register(older), older, "{'at':1000,'shops':[{'cc':'PT','old':1}]}"));
        register(latest);
        assertThat(Reader.toEnd(input).rows)
                .containsExactly("1970-01-01T00:00:01Z|[{\"country\":\"PT\",\"old\":1,\"risk\":5}]");
    }

    @Test
    void anIdThatTheRegistryLackedIsAskedForAgain() throws Exception {
        int next = register(ONLY_ID) + 1;
        try (Reader reader = new Reader(input, JobOptions.staged())) {
            send(message(next, ONLY_ID, "{'id':1}"));
            Servers.await("it is found bad", () -> !reader.bad.isEmpty());
            send(message(register(ONLY_ID), ONLY_ID, "{'id':2}"));
            Servers.await("the next is read", () -> reader.rows.size() + reader.bad.size() == 2);
            assertThat(reader.rows).containsExactly("2");
        }
    }

    @Test
    void aWrongFieldOrTypeIsRefusedBeforeAnyMessage() {
        register(ONLY_ID);
        assertThatThrownBy(() -> input.schema(
                                io.millrace.row.Schema.builder().int64("idd").build())
                        .open())
                .hasMessageContaining("the Avro schema Payment has no field 'idd'")
                .hasMessageContaining("'id'");
        assertThatThrownBy(() -> input.schema(
                                io.millrace.row.Schema.builder().bool("id").build())
                        .open())
                .hasMessageContaining("field 'id' can't be BOOLEAN");
    }

    @Test
    void referencesAreFollowedAndASubjectMayBeNamedForItsRecord() throws Exception {
        String money = "{'type':'record','name':'Money','fields':[{'name':'cents','type':'long'}]}".replace('\'', '"');
        registry.register("shared/money v1", money);
        int id = registry.register(
                "Payment",
                record("{'name':'paid','type':'Money'}"),
                Map.of("references", List.of(Map.of("name", "Money", "subject", "shared/money v1", "version", 1))));
        send(message(id, record("{'name':'paid','type':" + money + "}"), "{'paid':{'cents':12}}"));
        assertThat(Reader.toEnd(input.format(KafkaFormat.AVRO)).rows).containsExactly("{\"cents\":12}");
        assertThatThrownBy(input::open).hasMessageContaining("starts like Avro in the Confluent wire format");
    }

    @Test
    void aSubjectOfAnotherKindIsRefusedByName() {
        registry.register(topic + "-value", "syntax = \"proto3\";", Map.of("schemaType", "PROTOBUF"));
        assertThatThrownBy(input::open).hasMessageContaining("is PROTOBUF, and only AVRO is read");
    }

    @Test
    void damagedMessagesAreBadRowsWhateverLengthsTheyClaim() throws Exception {
        byte[] whole = message(register(EVERY_TYPE), EVERY_TYPE, EVERY_VALUE);
        List<byte[]> damaged = new ArrayList<>();
        for (int length = 0; length < whole.length; length++) {
            damaged.add(Arrays.copyOf(whole, length));
        }
        damaged.add(Arrays.copyOf(whole, whole.length + 1));
        damaged.add(ByteBuffer.wrap(whole.clone()).putInt(1, 999).array());
        int certain = damaged.size();
        Random random = new Random(1);
        for (int i = 0; i < 2000; i++) {
            byte[] changed = whole.clone();
            int from = 5 + random.nextInt(whole.length - 5);
            Arrays.fill(changed, from, Math.min(whole.length, from + 1 + random.nextInt(5)), (byte) random.nextInt());
            damaged.add(changed);
        }
        send(damaged.toArray(byte[][]::new));
        Reader reader = Reader.toEnd(input);
        assertThat(reader.rows.size() + reader.bad.size()).isEqualTo(damaged.size());
        assertThat(reader.bad.get(certain - 1)).contains("offset " + (certain - 1) + ": ", "has no schema of id 999");
        assertThat(reader.bad.get(certain - 2)).endsWith("more bytes follow the last field");
    }

    @Test
    void anEndlessArrayOfNothingStopsAtTheRowLimit() throws Exception {
        int nullsId = register(record("{'name':'none','type':{'type':'array','items':'null'}}"));
        send(ByteBuffer.allocate(15)
                .put((byte) 0)
                .putInt(nullsId)
                .put(new byte[] {-2, -1, -1, -1, -1, -1, -1, -1, 127, 0})
                .array());
        assertThat(Reader.toEnd(input).bad).singleElement().asString().contains("is past the limit");
    }

    @Test
    void aRegistryThatIsAwayHoldsTheMessageUntilItIsBack() throws Exception {
        int id = register(ONLY_ID);
        try (Reader reader = new Reader(input, JobOptions.staged())) {
            registry.setFailing(true);
            send(message(id, ONLY_ID, "{'id':1}"));
            Servers.await(
                    "it has tried again", () -> reader.job.metrics().step("in").retries() > 1);
            registry.setFailing(false);
            reader.awaitRows(1);
            assertThat(reader.rows).containsExactly("1");
            assertThat(reader.bad).isEmpty();
        }
    }
}
