package io.millrace.connectors.elasticsearch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.row.FieldType;
import io.millrace.row.MaskKey;
import io.millrace.row.Schema;
import io.millrace.testservers.HttpFront;
import io.millrace.testservers.Servers;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IndexMappingTest extends WithSearchServer {
    @Test
    void aTokenIsFoundAsText() throws Exception {
        MaskKey key = MaskKey.of("k".repeat(MaskKey.MIN_BYTES));
        String token = key.token("4111111111111111");
        Schema cards = Schema.builder().masked("card").build();
        Pipeline pipeline = Pipeline.named("writer").maskKey(key);
        pipeline.input("in", cards).to("out", output().sink());
        try (Job job = pipeline.start(JobOptions.inline())) {
            Publisher publisher = job.publisher("in");
            for (String card : List.of("4111111111111111", "5555555555554444")) {
                publisher.row().set(cards.stringField("card"), card);
                publisher.publish();
            }
        }

        assertThat(sources()).contains("{'card':'" + token + "'}");

        assertThat(call("POST", "/" + index + "/_count", "{'query':{'term':{'card.keyword':'" + token + "'}}}")
                        .path("count")
                        .asInt())
                .isOne();
    }

    @Test
    void aMissingIndexIsMadeWithAMappingForEveryType() throws Exception {
        Schema every = Schema.builder()
                .bool("ok")
                .int64("big")
                .float64("real")
                .decimal("price", 12, 2)
                .decimal("wide", 30, 4)
                .timestamp("at")
                .string("text")
                .bytes("raw")
                .json("doc")
                .build();
        write(
                output(),
                every,
                true,
                Long.MIN_VALUE + 1,
                101,
                new BigDecimal("101"),
                new BigDecimal("-12345678901234567890.5"),
                Instant.parse("2025-03-03T14:30:00.123456789Z"),
                "z\u00f6e\n\\",
                new byte[] {0, -1},
                "{\"a\":\n[1]}",
                false,
                0,
                Double.NaN,
                new BigDecimal("101.75"),
                new BigDecimal("-12345678901234567890.6"),
                Instant.parse("1965-01-01T00:00:00Z"),
                "x".repeat(40_000),
                new byte[0],
                "{\"a\":1.5}");
        write(output(), every, new Object[9]);

        assertThat(sources())
                .hasSize(3)
                .contains(
                        "{'ok':true,'big':-9223372036854775807,'real':101,'price':101.00,'wide':-12345678901234567890.5000,"
                                + "'at':'2025-03-03T14:30:00.123456789Z','text':'z\u00f6e\\n\\\\','raw':'AP8=','doc':{'a':[1]}}",
                        "{'ok':null,'big':null,'real':null,'price':null,'wide':null,'at':null,'text':null,'raw':null,'doc':null}")
                .anyMatch(source -> source.contains("'real':'NaN'"));
        for (String query : List.of(
                "{'term':{'big':-9223372036854775807}}",
                "{'range':{'price':{'gt':101.5}}}",
                "{'term':{'wide.keyword':'-12345678901234567890.5000'}}",
                "{'range':{'at':{'gt':'2025-03-03T14:30:00.123456788Z'}}}",
                "{'range':{'at.millis':{'lt':'1966-01-01'}}}",
                "{'range':{'doc.a':{'gt':1.25}}}",
                "{'match':{'text':'Z\u00d6E'}}",
                "{'prefix':{'text.keyword':'z\u00f6e'}}")) {
            assertThat(call("POST", "/" + index + "/_count", "{'query':" + query + "}")
                            .path("count")
                            .asInt())
                    .as(query)
                    .isOne();
        }
        assertThat(warnings)
                .satisfiesExactly(
                        nan -> assertThat(nan).contains("keeps NaN in the source of 'real'"),
                        old -> assertThat(old).contains("before 1970, which 'at.millis' finds"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "{'properties':{'price':{'type':'long'}}} | maps 'price' as long, which can't hold a DECIMAL(18, 4)",
                "{'properties':{'price':{'properties':{'a':{'type':'long'}}}}} | as object",
                "{'dynamic':'strict','properties':{'price':{'type':'double'}}} | strict mapping with no field 'k'"
            })
    void anIndexThatDoesNotFitIsRefusedAtTheStart(String mapping, String reason) throws Exception {
        call("PUT", "/" + index, "{'mappings':" + mapping + "}");

        assertThatThrownBy(() -> start(
                        output(),
                        Schema.builder().string("k").decimal("price", 4).build(),
                        JobOptions.inline()))
                .hasMessageContaining(reason);
    }

    @Test
    void noValueIsCoercedInSilence() throws Exception {
        call(
                "PUT",
                "/" + index,
                "{'mappings':{'properties':{'l':{'type':'long'},'f':{'type':'float'},'d':{'type':'double'},"
                        + "'b':{'type':'byte'},'o':{'properties':{'n':{'type':'long'}}}}}}");

        assertRefused("l", FieldType.DOUBLE, 101, 101.75, "can't hold '101.75' exactly");
        assertRefused(
                "l",
                FieldType.number(9, 9),
                new BigDecimal("102"),
                new BigDecimal("101.75"),
                "can't hold '101.75' exactly");
        assertRefused("l", FieldType.STRING, "103", "", "can't hold '' exactly");
        assertRefused("f", FieldType.decimal(12, 2), new BigDecimal("0.1"), new BigDecimal("12345678.91"), "as float");
        assertRefused("d", FieldType.BIGINT, 1L << 53, (1L << 53) + 1, "as double");
        assertRefused("d", FieldType.DOUBLE, 0.5, Double.POSITIVE_INFINITY, "only finite values");
        assertRefused("b", FieldType.BIGINT, 127, 128, "out of range");
        assertRefused("o", FieldType.JSON, "[{\"n\":1}]", "[{\"n\":[1.5]}]", "maps 'o.n' as long");
        assertRefused("o.n", FieldType.DOUBLE, 2, 2.5, "maps 'o.n' as long");
        assertThat(sources()).hasSize(9);
    }

    @Test
    void everyPartOfJsonCanBeSearchedFor() throws Exception {
        call("PUT", "/" + index, "{'mappings':{'dynamic_templates':[{'own':{'match':'ip','mapping':{'type':'ip'}}}]}}");
        Schema nested = Schema.builder().json("tags").json("o").build();
        write(
                output(),
                nested,
                "[\"a\",\"b\"]",
                "{\"p\":101,\"id\":9007199254740992,\"on\":\"2025-01-01\",\"ip\":\"10.0.0.1\"}");
        write(output(), nested, "\"c\"", "{\"p\":101.75,\"id\":9007199254740993,\"on\":\"never\"}");
        assertThat(sources()).hasSize(2);
        for (String query : List.of(
                "{'term':{'tags.keyword':'b'}}",
                "{'range':{'o.p':{'gt':101.5}}}",
                "{'term':{'o.id.keyword':'9007199254740993'}}",
                "{'match':{'o.on':'never'}}",
                "{'term':{'o.ip':'10.0.0.0/8'}}")) {
            assertThat(call("POST", "/" + index + "/_count", "{'query':" + query + "}")
                            .path("count")
                            .asInt())
                    .as(query)
                    .isOne();
        }
        assertThatThrownBy(() -> write(output(), nested, "[]", "{\"p\":\"high\"}"))
                .hasMessageContainingAll("won't take the row", "o.p");
    }

    @Test
    void aTemplateStandsAndTheOtherFieldsAreAdded() throws Exception {
        call(
                "PUT",
                "/_index_template/" + index,
                "{'index_patterns':['" + index + "'],'template':{'mappings':{'properties':{'k':{'type':'ip'}}}}}");
        write(output(), Schema.builder().string("k").float64("a.b").int64("_ts").build(), "10.0.0.1", 101, 1);

        assertThat(call("GET", "/" + index + "/_mapping", "").findValuesAsText("type"))
                .containsExactly("long", "double", "ip");
    }

    @Test
    void namesThatTheServerKeepsAreRefusedBeforeAnythingIsMade() throws Exception {
        Schema withId = Schema.builder().string("_id").int64("v").build();
        assertThatThrownBy(() -> write(output(), withId)).hasMessageContaining("or make it the key");
        assertThatThrownBy(() -> write(output(), Schema.builder().int64("a..b").build()))
                .hasMessageContaining("named 'a..b'");
        assertThatThrownBy(() ->
                        write(output(), Schema.builder().int64("a").int64("a.b").build()))
                .hasMessageContaining("for a part of 'a'");
        assertThatThrownBy(() -> ElasticsearchOutput.of(server.address("Trades")))
                .hasMessageContaining("lower case");
        assertThatThrownBy(() -> ElasticsearchOutput.of(server.address("t*"))).hasMessageContaining("can't be named");
        assertThatThrownBy(this::sources).hasMessageContaining("404");

        write(output().key("_id"), withId, "a", 1);
        assertThat(pairs()).isEqualTo(Map.of("a", 1L));
    }

    @Test
    void noTwoKeysShareAnId() throws Exception {
        Schema two = Schema.builder().string("a").string("b").build();
        write(output().key("a", "b"), two, "x|", "y", "x", "|y", "x\\", "|y", "", "");
        assertThat(server.documents(index)).containsOnlyKeys("x\\||y", "x|\\|y", "x\\\\|\\|y", "|");

        String ofNothing = "millrace-sha256-e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
        String longest = "\u00e9".repeat(256);
        write(
                output().key("a"),
                two,
                "",
                "1",
                ofNothing,
                "2",
                longest,
                "3",
                longest + "a",
                "4",
                longest + "b",
                "5",
                "a\"\n/",
                "6");
        assertThat(server.documents(index)).hasSize(10).containsKeys(ofNothing, longest, "a\"\n/");
        assertThatThrownBy(() -> write(output().key("a"), two, (Object) null, "7"))
                .hasMessageContaining("its key 'a' is NULL");
    }

    @Test
    void anAliasIsWrittenThroughItsWriteIndex() throws Exception {
        call("PUT", "/" + index + "-1", "{'aliases':{'" + index + "':{'is_write_index':true}}}");
        write(output().key("n"), N, 1, 1);
        try (Job job = start(output(), N, journaled())) {
            publish(job, N, 2);
            Servers.await("it is written", () -> numbers().size() == 2);
            call("POST", "/" + index + "/_rollover", "");
            publish(job, N, 3);
        }
        assertThat(numbers()).containsExactly(1L, 2L, 3L);
        assertThatThrownBy(() -> write(output().key("n"), N)).hasMessageContaining("an alias of several indexes");

        call("DELETE", "/" + index + "-1", "");
        write(output(), N, journaled(), 4);
        assertThat(numbers()).containsExactly(3L, 4L);
        assertThat(warnings).isEmpty();
    }

    @Test
    void aDataStreamGetsEachRowOnce() throws Exception {
        call("PUT", "/_index_template/" + index, "{'index_patterns':['" + index + "'],'data_stream':{}}");
        call("PUT", "/_data_stream/" + index, "");
        Schema timed = Schema.builder().timestamp("@timestamp").int64("n").build();
        try (HttpFront front = HttpFront.before(server.url())) {
            Set<String> seen = new HashSet<>();
            front.answerBy(call -> {
                HttpFront.Answer answer = front.pass(call);
                return call.path().contains("_bulk") && seen.add(call.body()) ? new HttpFront.Answer(0, "") : answer;
            });
            write(through(front), timed, journaled(), Instant.EPOCH, 1, Instant.EPOCH, 2);
        }
        call("POST", "/" + index + "/_rollover", "");
        write(output(), timed, journaled(), Instant.EPOCH, 3);

        assertThat(numbers()).containsExactly(1L, 2L, 3L);
        assertThat(warnings).noneMatch(warning -> warning.contains("no record"));
        assertThatThrownBy(() -> write(output().key("n"), timed)).hasMessageContaining("is a data stream");
    }

    private void assertRefused(String name, FieldType type, Object good, Object bad, String reason) {
        assertThatThrownBy(
                        () -> write(output(), Schema.builder().field(name, type).build(), good, bad))
                .hasMessageContainingAll("at sequence 2", "the index " + index + " won't take the row", reason);
    }
}
