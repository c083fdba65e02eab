package io.millrace.connectors.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.connectors.kafka.internal.DeclaredColumns;
import io.millrace.connectors.kafka.internal.TopicSource;
import io.millrace.connectors.kafka.internal.TopicUse;
import io.millrace.connectors.kafka.internal.client.ReadPlan;
import io.millrace.connectors.kafka.internal.client.TopicAddress;
import io.millrace.engine.ClientSettings;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import io.millrace.testservers.Broker;
import io.millrace.testservers.Topics;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Predicate;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Events that are written by hand, for what Debezium's own engine can't be made to give. */
@ExtendWith(SharedBroker.class)
class DebeziumTest {
    private static final String ID = "{'field':'id','type':'int32'}";
    private static final String MICROS = "{'field':'at','type':'int64','name':'io.debezium.time.MicroTimestamp'}";

    private final List<ProducerRecord<byte[], byte[]>> messages = new ArrayList<>();
    private final List<String> warnings = new ArrayList<>();
    private Topics topics;
    private TopicAddress address;
    private KafkaInput input;

    @BeforeEach
    void nameTopic(Broker broker, Topics itsTopics, TestInfo test) {
        topics = itsTopics;
        address = new TopicAddress(
                broker.address(), test.getTestMethod().orElseThrow().getName(), ClientSettings.none());
        input = KafkaInput.of(broker.address(), address.name()).unwrapDebezium();
    }

    @Test
    void aKeyOutlastsItsSchemaAndItsNames() throws Exception {
        add("{'schema':{'type':'struct'},'payload':{'id':1}}", event("r", "{'v':'a'}"));
        add("{ 'id' : 1 }", event("u", "{'v':'b'}"));
        add("{'prefix':'x'}", "{'op':'m','source':{},'message':{'prefix':'x','content':''}}");
        add("{'renamed':1}", event("d", "null"));
        add("{'renamed':1}", null);
        add("Struct{id=2}", event("c", "{'v':'c'}"));
        add("Struct{id=2}", "{'schema':null,'payload':null}");
        add("{'id':3}", event("c", "{'v':'d'}"));
        add(null, event("t", "null"));
        send(1);

        Reader reader = Reader.toEnd(input);

        assertThat(reader.rows)
                .containsExactly("a|insert", "b|update", "b|delete", "c|insert", "c|delete", "d|insert", "d|delete");
        assertThat(reader.bad).isEmpty();
    }

    @Test
    void whatCantBeToldIsRefused() throws Exception {
        add(null, event("c", "{'v':'a'}"));
        add(null, event("c", "{'v':'a'}"));
        add(null, event("u", "{'v':'b'}"));
        add(null, "{'op':'d','before':{'v':'b'}}");
        add(null, null);
        add(null, event("t", "null"));
        send(2);

        Reader table = Reader.toEnd(input);

        assertThat(table.rows).containsExactly("a|insert", "a|insert");
        assertThat(table.bad)
                .satisfiesExactly(
                        reason -> assertThat(reason)
                                .contains("offset 2: the event updates a row, but has no key", "message.key.columns"),
                        reason -> assertThat(reason).contains("offset 3: the event deletes a row"),
                        reason -> assertThat(reason)
                                .contains("offset 5: the event truncates the table", "one partition"));
        assertThat(Reader.toEnd(input.changes(KafkaChanges.LOG)).rows)
                .containsExactly("a|insert", "a|insert", "b|update", "b|delete");
    }

    @Test
    void aLogShowsTheKeyOfADeleteWhoseRowItNeverSaw() throws Exception {
        add("{'id':'a'}", "{'op':'d','before':{'id':'a','v':''}}");
        add("{'id':'a'}", null);
        add("{'id':'b'}", event("c", "{'id':'b','v':'x'}"));
        send(1);

        assertThat(Reader.toEnd(input.changes(KafkaChanges.LOG).alsoRead("kafka_offset")).rows)
                .containsExactly("a|null|0|delete", "b|x|2|insert");
    }

    @Test
    void eachMessageIsDecodedByItsOwnSchema() throws Exception {
        add("1", wrapped("{'id':1,'price':'J40=','at':1500}", ID, price(5, 2), MICROS));
        add(
                "2",
                wrapped(
                        "{'id':2,'price':'J40=','at':1500,'day':-1}",
                        ID,
                        price(5, 4),
                        MICROS.replace("Micro", ""),
                        "{'field':'day','type':'int32','name':'io.debezium.time.Date'}"));
        add("3", wrapped("{'id':3,'price':7.5}", ID, price(5, 4)));
        send(1);

        assertThat(Reader.toEnd(input).rows)
                .containsExactly(
                        "1|101.2500|1970-01-01T00:00:00.001500Z|null|insert",
                        "2|1.0125|1970-01-01T00:00:01.500Z|1969-12-31T00:00:00Z|insert",
                        "3|7.5000|null|null|insert");
        Schema declared =
                Schema.builder().string("PRICE").int64("at").string("day").build();
        assertThat(Reader.toEnd(input.schema(declared)).rows)
                .containsExactly("101.25|1500|null|insert", "1.0125|1500|1969-12-31|insert", "7.5|null|null|insert");
    }

    @Test
    void eachFormOfTheUnavailableValueLeavesItsField() throws Exception {
        String word = "__debezium_unavailable_value";
        List<String> forms = List.of(
                "'" + HexFormat.of().formatHex(Topics.bytes(word)) + "'",
                "{'" + word + "':'" + word + "'}",
                word.chars().mapToObj(c -> c + ".0").toList().toString(),
                word.chars()
                        .mapToObj(c -> "'"
                                + Base64.getEncoder()
                                        .encodeToString(
                                                BigInteger.valueOf(c * 100).toByteArray()) + "'")
                        .toList()
                        .toString());
        add("1", event("c", "{'v':[1]}"));
        forms.forEach(form -> add("1", event("u", "{'v':" + form + "}")));
        add("1", event("u", "{'v':['" + word + "','and more']}"));
        send(1);

        assertThat(Reader.toEnd(input).rows).containsExactly("[1]|insert", "[\"" + word + "\",\"and more\"]|update");
    }

    @Test
    void aDecimalOutlastsAChangeOfItsEncoding() throws Exception {
        add("1", wrapped("{'price':'12.50'}", "{'field':'price','type':'string'}"));
        add("2", wrapped("{'price':'J40='}", price(5, 2)));
        send(1);
        Schema text = Schema.builder().field("price", FieldType.NUMERIC_STRING).build();

        for (KafkaInput each : List.of(input, input.schema(text))) {
            assertThat(Reader.toEnd(each).rows).containsExactly("12.50|insert", "101.25|insert");
        }
    }

    @Test
    void aFarDateFailsOnlyWhereItIsRead() throws Exception {
        add(
                "1",
                wrapped(
                        "{'id':1,'until':2932896}",
                        ID,
                        "{'field':'until','type':'int32','name':'io.debezium.time.Date'}"));
        send(1);

        assertThat(Reader.toEnd(input).bad)
                .singleElement()
                .asString()
                .contains("'until'", "can't hold '9999-12-31'", "until STRING");
        assertThat(read(null, "id"::equals).rows).containsExactly("1|null|insert");
    }

    @Test
    void base64WithNoSchemaIsDecodedByADeclaredScaleOrRefused() throws Exception {
        // These four digits are the bytes D7 6D F8.
        add("1", event("c", "{'price':'1234','text':'1234','any':{'scale':1,'value':'Dw=='}}"));
        add("2", event("c", "{'price':'J40=','text':'12.5','any':null}"));
        send(1);

        try (Warnings logged = new Warnings()) {
            Schema exact = Schema.builder()
                    .decimal("price", 10, 2)
                    .decimal("text", 10, 2)
                    .decimal("any", 10, 2)
                    .build();
            assertThat(Reader.toEnd(input.schema(exact)).rows)
                    .containsExactly("-26588.24|1234.00|1.50|insert", "101.25|12.50|null|insert");
            assertThat(logged.has("declared scale of 2")).isTrue();
        }
        assertThat(Reader.toEnd(input.schema(Schema.builder().float64("price").build())).bad)
                .hasSize(2)
                .allMatch(reason -> reason.contains("decimal.handling.mode=string"));
        Reader inferred = read(null, name -> true);
        assertThat(inferred.bad).singleElement().asString().contains("'1234' is the base64 of a decimal");
        assertThat(warnings)
                .singleElement()
                .asString()
                .contains("'price' holds base64", "decimal.handling.mode=string");
    }

    @Test
    void aJournalOfPlainRowsStopsAtADeleteUnlessItIsToGoOn() throws Exception {
        add("1", wrapped("{'id':1,'price':'J40=','at':1500}", ID, price(5, 2), MICROS));
        add("1", event("d", "null"));
        send(1);
        Schema recorded = Schema.builder()
                .float64("id")
                .field("price", FieldType.INFERRED_STRING)
                .float64("at")
                .build();

        assertThatThrownBy(() -> read(recorded, name -> true))
                .hasMessageContainingAll("the next event deletes a row", "new journal", "changes=log");
        assertThat(Reader.toItsEnd(source(
                                ReadPlan.DEFAULTS.withChanges(KafkaChanges.LOG).withEnd(),
                                new TopicUse(false, List.of(), recorded)))
                        .rows)
                .containsExactly("1.0|J40=|1500.0", "null|null|null");
        TopicUse table = new TopicUse(true, List.of("id"), recorded);
        assertThatThrownBy(() -> source(ReadPlan.DEFAULTS, table))
                .hasMessageContainingAll("can't follow its updates and deletes", "stop=end");
        assertThat(source(ReadPlan.DEFAULTS.withEnd(), table).schema()).isEqualTo(recorded);
    }

    @Test
    void aJournalOfPlainRowsTakesAnUpdateOnlyWhereItReplacesItsRow() throws Exception {
        add("{'id':1}", event("c", "{'id':1,'card':'a'}"));
        add("{'id':1}", event("u", "{'id':1,'card':'b'}"));
        send(1);
        Schema recorded = Schema.builder().int64("id").string("card").build();
        ReadPlan toEnd = ReadPlan.DEFAULTS.withEnd();
        assertThat(Reader.toItsEnd(source(toEnd, new TopicUse(false, List.of("id"), recorded))).rows)
                .containsExactly("1|a", "1|b");
        assertThatThrownBy(() -> Reader.toItsEnd(source(toEnd, new TopicUse(false, List.of("card"), recorded))))
                .hasMessageContaining("updates a row");
    }

    @Test
    void aJavaJobDoesNotFollowChangesOnAJournalOfPlainRows(@TempDir Path journal) throws Exception {
        add("{'id':1}", event("c", "{'card':'a'}"));
        send(1);
        assertThat(lookUpCard(input.changes(KafkaChanges.NONE), journal)).containsExactly("a");
        messages.clear();
        add("{'id':1}", event("d", "null"));
        topics.send(messages);
        assertThatThrownBy(() -> lookUpCard(input, journal)).hasMessageContainingAll("plain rows", "new journal");
    }

    private static List<String> lookUpCard(KafkaInput table, Path journal) throws Exception {
        Pipeline pipeline = Pipeline.named("blacklist");
        Prober prober = new Prober(pipeline, "payments", pipeline.table("cards", table.open()), "card");
        try (Job job = pipeline.start(JobOptions.inline().journal(journal))) {
            return prober.find(job, List.of("a"));
        }
    }

    @Test
    void aNullThatMayBeALargeValueIsRefused() throws Exception {
        String large = "[" + "1.5,".repeat(400) + "1.5]";
        String update = "{'before':%s,'after':{'v':null},'source':{'connector':'%s'},'op':'u'}";
        add("1", event("c", "{'v':[1.5]}"));
        add("1", update.formatted("null", "postgresql"));
        for (String key : List.of("2", "3", "4")) {
            add(key, event("c", "{'v':" + large + "}"));
        }
        add("2", update.formatted("null", "postgresql"));
        add("3", update.formatted("null", "mysql"));
        add("5", update.formatted("null", "postgresql"));
        add("4", update.formatted("{'v':" + large + "}", "postgresql"));
        add("6", update.formatted("{'v':null}", "postgresql"));
        send(1);
        Reader reader = Reader.toEnd(input);
        assertThat(reader.rows)
                .filteredOn(row -> row.startsWith("null"))
                .containsExactly("null|update", "null|update", "null|update", "null|insert");
        assertThat(reader.bad)
                .satisfiesExactly(
                        reason ->
                                assertThat(reason).contains("NULL for 'v'", "may be so large", "REPLICA IDENTITY FULL"),
                        reason -> assertThat(reason).contains("no earlier row", "nulls=trust"));
        assertThat(Reader.toEnd(input.changes(KafkaChanges.NONE)).bad).hasSize(3);
        assertThat(Reader.toEnd(input.trustNulls()).bad).isEmpty();
        assertThat(read(null, name -> false).bad).isEmpty();
    }

    @Test
    void aLongTextMayBecomeNull() throws Exception {
        add("1", event("c", "{'v':'" + "a word ".repeat(400) + "'}"));
        add("1", "{'before':null,'after':{'v':null},'source':{'connector':'postgresql'},'op':'u'}");
        add("2", "{'before':null,'after':{'v':null},'source':{'connector':'postgresql'},'op':'u'}");
        send(1);
        assertThat(Reader.toEnd(input).rows).endsWith("null|update", "null|insert");
    }

    private TopicSource source(ReadPlan reading, TopicUse use) throws Exception {
        return TopicSource.of(
                address,
                reading.withDebezium(),
                new DeclaredColumns(
                        use.recorded(),
                        DeclaredColumns.inferred(address, List.of()).read(),
                        name -> true,
                        ""),
                use);
    }

    @Test
    void eventsThatAreNotUnwrappedGetAHint() throws Exception {
        add("1", event("c", "{'card':'a'}"));
        send(1);
        KafkaInput plain = KafkaInput.of(address.servers(), address.name());

        try (Warnings logged = new Warnings()) {
            plain.alsoRead("after").open();
            assertThat(logged.all).isEmpty();
            plain.alsoRead("card").open();
            Reader.toEnd(plain.schema(Schema.builder().string("card").build()));
            assertThat(logged.all)
                    .filteredOn(warning -> warning.contains("put unwrap=debezium"))
                    .hasSize(2);
        }
    }

    /** As a query does that has a journal, or reads only some fields. */
    private Reader read(Schema recorded, Predicate<String> isRead) throws Exception {
        try (Warnings logged = new Warnings()) {
            Reader reader = Reader.toItsEnd(TopicSource.of(
                    address,
                    ReadPlan.DEFAULTS.withDebezium().withEnd(),
                    new DeclaredColumns(
                            recorded,
                            DeclaredColumns.inferred(address, List.of()).read(),
                            isRead,
                            ""),
                    new TopicUse(false, List.of(), recorded)));
            warnings.addAll(logged.all);
            return reader;
        }
    }

    private static String event(String op, String after) {
        return "{'before':null,'after':" + after + ",'source':{},'op':'" + op + "'}";
    }

    private static String wrapped(String after, String... columns) {
        return "{'schema':{'type':'struct','fields':[{'field':'after','type':'struct','fields':["
                + String.join(",", columns) + "]}]},'payload':" + event("c", after) + "}";
    }

    private static String price(int precision, int scale) {
        return "{'field':'price','type':'bytes','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'"
                + scale + "','connect.decimal.precision':'" + precision + "'}}";
    }

    private void add(String key, String value) {
        messages.add(new ProducerRecord<>(address.name(), 0, json(key), json(value)));
    }

    private void send(int partitions) throws Exception {
        topics.create(address.name(), partitions);
        topics.send(messages);
    }

    private static byte[] json(String text) {
        return text == null ? null : Topics.bytes(text.replace('\'', '"'));
    }
}
