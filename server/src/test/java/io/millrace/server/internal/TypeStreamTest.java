package io.millrace.server.internal;

import static io.millrace.testservers.Servers.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.millrace.engine.tooling.JournalReader;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.server.internal.api.ApplyRequest;
import io.millrace.server.internal.api.ApplyResponse;
import io.millrace.server.internal.api.Change;
import io.millrace.server.internal.api.Connection;
import io.millrace.server.internal.api.ConnectionHealth;
import io.millrace.server.internal.api.ConnectionRequest;
import io.millrace.server.internal.api.Job;
import io.millrace.server.internal.api.ListPathsRequest;
import io.millrace.server.internal.api.NodeRows;
import io.millrace.server.internal.api.PreviewRequest;
import io.millrace.server.internal.api.StartJobRequest;
import io.millrace.server.internal.api.ValidateRequest;
import io.millrace.server.internal.api.Validation;
import io.millrace.testservers.Broker;
import io.millrace.testservers.Database;
import io.millrace.testservers.SearchServer;
import io.millrace.testservers.Topics;
import io.millrace.testservers.WeaviateStandIn;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Files in TypeStream's form, on a real broker and a real database. */
class TypeStreamTest extends ServerTest {
    private static Broker broker;
    private static Topics topics;

    @BeforeAll
    static void startBroker() throws Exception {
        broker = Broker.start();
        topics = broker.topics();
    }

    @AfterAll
    static void stopBroker() throws Exception {
        topics.close();
        broker.close();
    }

    @BeforeEach
    void nameTheCluster() {
        served.api.saveConnection(Connection.newBuilder()
                .setName("local")
                .setKind(Connection.Kind.KAFKA)
                .setAddress(broker.address())
                .build());
    }

    @Test
    void sourcesFiltersViewsInspectorsAndTopicsRunAsTheyAreAndComeBack() throws Exception {
        topics.create("fills", 1, Map.of("retention.ms", "-1"));
        send("fills", 1_000, "f1", "{'venue':'LSE','qty':700}");
        send("fills", 2_000, "f2", "{'venue':'NYSE','qty':900}");
        send("fills", 3_000, "f3", "{'venue':'LSE','qty':10}");
        apply("""
                {'name':'big','version':'1','description':'large fills','graph':{'nodes':[
                  {'id':'in','kafkaSource':{'topicPath':'/dev/kafka/local/topics/fills','encoding':'JSON','unwrapCdc':false}},
                  {'id':'f','filter':{'expression':'.qty >= 500'}}, {'id':'text','filter':{'expression':'lse'}},
                  {'id':'look','inspector':{'label':'London'}}, {'id':'out','kafkaSink':{'topicName':'big'}},
                  {'id':'latest','materializedView':{'groupByField':'venue','aggregationType':'latest','enableWindowing':false,'windowSizeSeconds':0}},
                  {'id':'minute','materializedView':{'groupByField':'venue','aggregationType':'count','enableWindowing':true,'windowSizeSeconds':60}}],
                 'edges':[{'fromId':'in','toId':'f'},{'fromId':'f','toId':'text'},{'fromId':'text','toId':'look'},{'fromId':'look','toId':'out'},
                  {'fromId':'in','toId':'latest'},{'fromId':'in','toId':'minute'}]}}""");
        served.awaitRowsIn("big", 3);
        assertThat(served.view("minute"))
                .containsExactly(
                        "LSE,1970-01-01T00:00:00Z,1970-01-01T00:01:00Z,2",
                        "NYSE,1970-01-01T00:00:00Z,1970-01-01T00:01:00Z,1");

        served.restart();
        send("fills", 61_000, "f4", "{'venue':'LSE','qty':800}");
        served.awaitRowsIn("big", 4);
        assertThat(served.view("latest")).containsExactly("LSE,800", "NYSE,900");
        assertThat(served.view("minute")).first().isEqualTo("LSE,1970-01-01T00:01:00Z,1970-01-01T00:02:00Z,1");
        served.api.stopJob(Served.named("big"));
        assertThat(topics.lines("big"))
                .containsExactly("f1 {\"venue\":\"LSE\",\"qty\":700}", "f4 {\"venue\":\"LSE\",\"qty\":800}");
        assertThatThrownBy(() -> served.api.deleteConnection(
                        ConnectionRequest.newBuilder().setName("local").build()))
                .hasMessageContaining("is used by big");
    }

    @Test
    void changeEventsAreUpsertedThroughAConnection() throws Exception {
        assumeTrue(Database.isInstalled(), Database.MISSING);
        topics.create("cdc", 1, Map.of("retention.ms", "-1"));
        send("cdc", 1, "1", "{'before':null,'after':{'id':1,'city':'Oslo'},'op':'c'}");
        send("cdc", 2, "1", "{'before':{'id':1},'after':{'id':1,'city':'Rome'},'op':'u'}");
        send("cdc", 3, "2", "{'before':null,'after':{'id':2,'city':'Graz'},'op':'c'}");
        send("cdc", 3, "2", "{'before':{'id':2},'after':null,'op':'d'}");
        send("cdc", 4, "3", "{'before':null,'after':{'id':3,'city':'Bern'},'op':'c'}");
        try (Database database = Database.start()) {
            Connection.Builder connection = Connection.newBuilder()
                    .setName("pg")
                    .setKind(Connection.Kind.DATABASE)
                    .setAddress(database.url())
                    .putSettings("user", Database.USER);
            served.api.saveConnection(
                    connection.putSettings("password", "wrong-one").build());
            assertThat(health("pg")).startsWith("false").doesNotContain("wrong-one");
            served.api.saveConnection(
                    connection.putSettings("password", Database.PASSWORD).build());
            assertThat(health("pg")).startsWith("true PostgreSQL");
            apply("""
                    {'name':'cities','graph':{'nodes':[{'id':'in','kafkaSource':{'topicPath':'/local/topics/cdc','unwrapCdc':true}},
                      {'id':'db','dbSink':{'connectionId':'pg','tableName':'cities','insertMode':'upsert','primaryKeyFields':'id'}}],
                     'edges':[{'fromId':'in','toId':'db'}]}}""");
            await(
                    "the last is there",
                    () -> database.lines("SELECT city FROM cities WHERE id = 3").size() == 1);
            assertThat(database.lines("SELECT city FROM cities ORDER BY id")).containsExactly("Rome", "Bern");
            served.api.stopJob(Served.named("cities"));
            aVersionThatATableRefusesLeavesTheOldOneAndItsFile();
        }
    }

    private void aVersionThatATableRefusesLeavesTheOldOneAndItsFile() throws Exception {
        String old = chain(
                "file",
                "in 'source':{'path':'payments.csv','follow':true}",
                "cut 'project':{'fields':['card']}",
                "a 'sink':{'path':'out.csv'}");
        served.apply(old);
        served.awaitRowsIn("file", 4);
        String wider = old.replace("['card']", "['card','amount']")
                .replace("'nodes':[", "'nodes':[{'id':'z','sink':{'connection':'pg','table':'cities'}},")
                .replace("'edges':[", "'edges':[{'from':'cut','to':'z'},");
        assertThat(served.applyWithLoss(wider).getError()).contains("cities").doesNotContain("either");
        served.write("payments.csv", "2025-01-01T00:02:00Z,c,7\n");
        served.awaitRowsIn("file", 5);
        served.api.stopJob(Served.named("file"));
        assertThat(served.read("out.csv")).isEqualTo("card\na\nb\na\na\nc\n");
    }

    @Test
    void stateThatNeedsAFieldWhichWasNeverJournaledIsReadAgainFromTheTopic() throws Exception {
        topics.create("fees", 1, Map.of("retention.ms", "-1"));
        send("fees", 1, "a", "{'v':1}");
        send("fees", 2, "b", "{'v':2,'fee':5}");
        send("fees", 3, "a", "{'v':3,'fee':7}");
        String sums = chain(
                "p",
                "in 'source':{'path':'/dev/kafka/local/topics/fees'}",
                "sum 'aggregate':{'aggregates':['1 AS k','sum(v) AS n']}",
                "all 'materializedView':{'groupByField':'k'}");
        served.apply(sums);
        served.awaitRowsIn("p", 3);
        assertThat(served.applyWithLoss(sums.replace("sum(v)", "sum(fee)")).getReason())
                .endsWith("the journal lacks 'in.fee' for its earlier rows");
        served.awaitRowsIn("p", 3);
        assertThat(served.view("all")).containsExactly("1,12");
    }

    @Test
    void aPipeFromATopicThatIsStillEmptyLosesNoField() throws Exception {
        topics.create("quiet", 1, Map.of("retention.ms", "-1"));
        served.apply(
                "{'name':'p','query':'grep /dev/kafka/local/topics/quiet [.size >= 500] > /dev/kafka/local/topics/loud'}");
        send("quiet", 1, "k", "{'symbol':'IBM','size':500}");
        served.awaitRowsIn("p", 1);
        served.api.stopJob(Served.named("p"));
        assertThat(topics.lines("loud")).containsExactly("k {\"symbol\":\"IBM\",\"size\":500}");
    }

    @Test
    void aJobThatIsHeldBackShowsTheMessagesThatWait() throws Exception {
        topics.create("slow", 1);
        topics.send("slow", 0, "{\"a\":1}", "{\"a\":2}", "{\"a\":3}");
        served.apply(
                chain("p", "in 'source':{'path':'/dev/kafka/local/topics/slow','rate':0.001}", "i 'inspector':{}"));
        served.awaitRowsIn("p", 1);
        topics.send("slow", 0, "{\"a\":4}", "{\"a\":5}");
        await(
                "the first fetch and the two after it wait",
                () -> served.detail("p").getJob().getSamplesList().stream()
                        .anyMatch(sample -> sample.getUnread() == 5));
    }

    @Test
    void aPreviewOfATopicFiresOnlyTheWindowsThatEveryPartitionHasPassed() throws Exception {
        topics.create("open", 2);
        topics.send("open", 0, "{\"at\":0}", "{\"at\":4}");
        topics.send("open", 1, "{\"at\":1}", "{\"at\":5}", "{\"at\":7}");
        for (String end : List.of("", "?stop=end")) {
            Validation result = served.api
                    .preview(PreviewRequest.newBuilder()
                            .setFile(Served.file(ServerTest.chain(
                                    "p",
                                    "in 'source':{'path':'/dev/kafka/local/topics/open" + end
                                            + "','time':'at','timeUnit':'s','maxOutOfOrderness':'0s'}",
                                    "w 'window':{'size':'3s','aggregates':['count(*) AS n']}")))
                            .build())
                    .getResult();

            assertThat(result.getNodesList())
                    .as(result.toString())
                    .extracting(NodeRows::getRowCount)
                    .containsExactly(5L, end.isEmpty() ? 1L : 3L);
        }
    }

    @Test
    void aTopicCanBeListedAndPreviewed() throws Exception {
        topics.create("seen", 1, Map.of("retention.ms", "-1"));
        send("seen", 1, "k", "{'a':1}");
        assertThat(health("local")).startsWith("true");
        assertThat(served.api
                        .listPaths(ListPathsRequest.newBuilder()
                                .setPrefix("/dev/kafka/local/topics/se")
                                .build())
                        .getPathsList())
                .containsExactly("/dev/kafka/local/topics/seen");
        Validation result = served.api
                .preview(PreviewRequest.newBuilder()
                        .setFile(Served.file("{'name':'p','query':'cat /dev/kafka/local/topics/seen | wc'}"))
                        .build())
                .getResult();
        assertThat(Served.textOf(result.getNodes(1).getRowsList())).containsExactly("k,1");
    }

    @Test
    void changeEventsAreATableForViewsAndEventsForWindowsAndTopics() throws Exception {
        sendChanges("orders");
        String source = "in 'postgresSource':{'topicPath':'/dev/kafka/local/topics/orders'}";
        String count = "v 'materializedView':{'groupByField':'city','aggregationType':'count'";
        apply(chain("table", source, count + "}"));
        apply(chain("events", source, count + ",'enableWindowing':true,'windowSizeSeconds':60}"));
        apply(chain("copy", source, "out 'kafkaSink':{'topicName':'orders-copy'}"));
        for (String name : List.of("table", "events", "copy")) {
            served.awaitRowsIn(name, 4);
        }
        assertThat(served.view("table")).containsExactly("Rome,1");
        assertThat(served.view("events"))
                .containsExactly(
                        "Oslo,1970-01-01T00:00:00Z,1970-01-01T00:01:00Z,2",
                        "Rome,1970-01-01T00:00:00Z,1970-01-01T00:01:00Z,1");
        served.api.stopJob(Served.named("copy"));
        assertThat(topics.lines("orders-copy"))
                .hasSize(3)
                .last()
                .asString()
                .startsWith("1 {\"id\":1,\"city\":\"Rome\"")
                .doesNotContain("change_kind");
    }

    @Test
    void aWeaviateSinkTakesItsIdVectorAndTimeFromFields() throws Exception {
        sendChanges("places");
        try (WeaviateStandIn weaviate = WeaviateStandIn.start()) {
            served.api.saveConnection(Connection.newBuilder()
                    .setName("w")
                    .setOtherKind("weaviate")
                    .setAddress(weaviate.server())
                    .build());
            apply(chain(
                    "p",
                    "in 'postgresSource':{'topicPath':'/dev/kafka/local/topics/places'}",
                    "out 'weaviateSink':{'connectionId':'w','collectionName':'Places','documentIdStrategy':'FieldIdStrategy','documentIdField':'id',"
                            + "'vectorStrategy':'FieldVectorStrategy','vectorField':'v','timestampField':'at'}"));
            served.awaitRowsIn("p", 4);
            served.api.stopJob(Served.named("p"));
            assertThat(weaviate.objects("Places").values())
                    .map(object -> object.at("/properties/city").asText() + " "
                            + object.at("/properties/at").asLong() + " "
                            + object.at("/vector/1").asDouble())
                    .containsExactly("Rome 2000 0.5");

            topics.create("towns", 1, Map.of("retention.ms", "-1"));
            send("towns", 1, "a", "{'city':'Bern'}");
            send("towns", 2, "b", "{'city':'Oslo'}");
            send("towns", 3, "a", "{'city':'Rome'}");
            topics.send(List.of(new ProducerRecord<byte[], byte[]>("towns", 0, 4L, Topics.bytes("b"), null)));
            apply(
                    chain(
                            "q",
                            "in 'kafkaSource':{'topicPath':'/dev/kafka/local/topics/towns'}",
                            "out 'weaviateSink':{'connectionId':'w','collectionName':'Keyed','documentIdStrategy':'KafkaIdStrategy','documentIdField':''}"));
            served.awaitRowsIn("q", 4);
            served.api.stopJob(Served.named("q"));
            assertThat(weaviate.objects("Keyed").values())
                    .map(object -> object.at("/properties/city").asText())
                    .containsExactlyInAnyOrder("Rome", "Oslo");
        }
    }

    @Test
    @Tag("slow")
    void anIndexLosesADeletedRowUnlessItsSinkIgnoresDeletes() throws Exception {
        assumeTrue(SearchServer.isInstalled(), SearchServer.MISSING);
        sendChanges("shops");
        try (SearchServer search = SearchServer.start()) {
            served.api.saveConnection(Connection.newBuilder()
                    .setName("e")
                    .setOtherKind("elasticsearch")
                    .setAddress(URI.create(search.address("any")).getAuthority())
                    .build());
            search.call("PUT", "/delete/_doc/1", "{\"theirs\":\"kept\"}");
            for (String name : List.of("delete", "ignore", "")) {
                String index = name.isEmpty() ? "unsaid" : name;
                apply(chain(
                        index,
                        "in 'postgresSource':{'topicPath':'/dev/kafka/local/topics/shops'}",
                        "out 'elasticsearchSink':{'connectionId':'e','indexName':'" + index
                                + "','documentIdStrategy':'RECORD_KEY','writeMethod':'UPSERT','behaviorOnNullValues':'"
                                + name.toUpperCase(Locale.ROOT) + "'}"));
                served.awaitRowsIn(index, 4);
                served.api.stopJob(Served.named(index));
            }
            assertThat(search.documents("unsaid")).containsOnlyKeys("1");
            assertThat(search.documents("delete")).containsOnlyKeys("1");
            assertThat(search.documents("ignore")).containsOnlyKeys("1", "2");
            assertThat(search.documents("delete").toString()).contains("Rome", "kept");
        }
    }

    @Test
    void aSettingThatCannotBeHonouredIsRefusedByName() {
        String in = "in 'source':{'path':'payments.csv'}";
        String index = "out 'elasticsearchSink':{'connectionId':'e','indexName':'i',";
        Map.of(
                        index + "'behaviorOnNullValues':'FAIL'}",
                        "behaviorOnNullValues FAIL is not supported",
                        index + "'behaviorOnNullValues':'DELETE'}",
                        "DELETE needs a table's changes",
                        index + "'behaviorOnNullValues':'DELETE','documentIdStrategy':'TOPIC_PARTITION_OFFSET'}",
                        "DELETE finds a document by its key",
                        "out 'weaviateSink':{'connectionId':'w','collectionName':'C','vectorStrategy':'FieldVectorStrategy'}",
                        "needs 'vectorField'",
                        "out 'weaviateSink':{'connectionId':'w','collectionName':'C?x=1'}",
                        "is no plain name")
                .forEach((sink, message) ->
                        assertThat(served.errorsOf(chain("p", in, sink))).anyMatch(error -> error.contains(message)));
    }

    @Test
    void aTableThatStaysCurrentGoesOnWhenAFileIsLoadedAnew() throws Exception {
        topics.create("cards", 1, Map.of("retention.ms", "-1"));
        send("cards", 1, "a", "{'before':null,'after':{'card':'a','owner':'Ann'},'op':'c'}");
        served.write("kinds.csv", "card,kind\na,gold\n");
        String file = """
{'name':'p','query':'SELECT p.amount, c.owner, k.kind FROM p LEFT JOIN c ON p.card = c.card LEFT JOIN k ON p.card = k.card',
 'inputs':{'p':{'path':'payments.csv','follow':true},'k':{'path':'kinds.csv','table':true},
 'c':{'path':'/dev/kafka/local/topics/cards?unwrap=debezium','table':true}},'output':'out.csv'}""";
        served.apply(file);
        served.awaitRowsIn("p", 6);
        served.write("kinds.csv", "b,plain\n");
        assertThat(served.apply(file).getState()).isEqualTo(Change.State.KEPT);
        served.api.stopJob(Served.named("p"));
        send("cards", 2, "a", "{'before':{'card':'a'},'after':null,'op':'d'}");
        send("cards", 3, "b", "{'before':null,'after':{'card':'b','owner':'Bob'},'op':'c'}");
        served.write("payments.csv", "2025-01-01T00:02:00Z,a,1\n2025-01-01T00:02:01Z,b,2\n");
        served.start("p");
        await("both are looked up", () -> served.read("out.csv").lines().count() == 7);
        assertThat(served.read("out.csv")).endsWith("100,Ann,gold\n1,,gold\n2,Bob,plain\n");
        assertThat(JournalReader.of(served.folder.resolve("data/pipelines/p/journal-1"))
                        .lastPipeline()
                        .orElseThrow()
                        .inputs())
                .map(PipelineDescription.Input::name)
                .contains("c")
                .doesNotContain("k");
    }

    @Test
    void everyOtherKindIsRefusedByNameAndASlipInAFilterIsNoSearch() {
        for (String kind : List.of("textExtractor", "embeddingGenerator", "openAiTransformer", "qdrantSink")) {
            assertThat(served.errorsOf(chain("p", "n '" + kind + "':{}")))
                    .singleElement()
                    .asString()
                    .startsWith("n: Millrace has no node of the kind '" + kind + "'");
        }
        String slip = chain("p", "in 'source':{'path':'payments.csv'}", "f 'filter':{'expression':'.amount => 5'}");
        assertThat(served.api
                        .validate(ValidateRequest.newBuilder()
                                .addFiles(Served.file("p.typestream.json", slip))
                                .build())
                        .getFiles(0)
                        .getValid())
                .isFalse();
    }

    @Test
    void aRowThatATopicRefusesFailsTheJobUntilAStartLeavesItOut() throws Exception {
        topics.create("notes", 1, Map.of("retention.ms", "-1"));
        topics.create("short", 1, Map.of("max.message.bytes", "100000"));
        send("notes", 1, "a", "{'text':'one'}");
        apply("""
                {'name':'copy','graph':{'nodes':[{'id':'in','kafkaSource':{'topicPath':'/local/topics/notes'}},
                  {'id':'out','kafkaSink':{'topicName':'short'}}], 'edges':[{'fromId':'in','toId':'out'}]}}""");
        send("notes", 2, "b", "{'text':'" + "x".repeat(200_000) + "'}");
        send("notes", 3, "c", "{'text':'three'}");
        served.await("copy", Job.State.FAILED);
        Job failed = served.detail("copy").getJob();
        String output = failed.getFixes(0).getValue();
        assertThat(failed.getError()).contains("--skip-output " + output);
        served.api.startJob(StartJobRequest.newBuilder()
                .setName("copy")
                .addSkipOutput(output)
                .build());
        await("the rest is written", () -> topics.lines("short").size() >= 2);
        assertThat(topics.lines("short")).containsExactly("a {\"text\":\"one\"}", "c {\"text\":\"three\"}");
    }

    private void apply(String json) {
        ApplyResponse response = served.api.apply(ApplyRequest.newBuilder()
                .addFiles(Served.file("p.typestream.json", json))
                .build());
        assertThat(response.getChangesList())
                .as(response.toString())
                .singleElement()
                .satisfies(change -> assertThat(change.getError()).isEmpty());
    }

    private String health(String name) {
        ConnectionHealth health = served.api.checkConnection(
                ConnectionRequest.newBuilder().setName(name).build());
        return health.getHealthy() + " " + health.getMessage();
    }

    /** Two inserts in Oslo, of which the first moves to Rome and the second is deleted. */
    private static void sendChanges(String topic) throws Exception {
        String row = "{'id':%d,'city':'%s','at':'1970-01-01T00:00:02Z','v':[1,0.5]}";
        topics.create(topic, 1, Map.of("retention.ms", "-1"));
        send(topic, 1, "1", "{'before':null,'after':" + row.formatted(1, "Oslo") + ",'op':'c'}");
        send(topic, 2, "2", "{'before':null,'after':" + row.formatted(2, "Oslo") + ",'op':'c'}");
        send(topic, 3, "1", "{'before':null,'after':" + row.formatted(1, "Rome") + ",'op':'u'}");
        send(topic, 4, "2", "{'before':{'id':2},'after':null,'op':'d'}");
    }

    private static void send(String topic, long timeMs, String key, String json) throws Exception {
        topics.send(List.of(
                new ProducerRecord<>(topic, 0, timeMs, Topics.bytes(key), Topics.bytes(json.replace('\'', '"')))));
    }
}
