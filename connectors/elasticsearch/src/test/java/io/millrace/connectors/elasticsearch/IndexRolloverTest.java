package io.millrace.connectors.elasticsearch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.Job;
import io.millrace.row.Schema;
import io.millrace.testservers.HttpFront;
import io.millrace.testservers.HttpFront.Answer;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IndexRolloverTest extends WithSearchServer {
    private static final Schema TIMED =
            Schema.builder().timestamp("@timestamp").int64("n").build();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aBatchThatIsRepeatedAcrossARolloverIsStoredOnce(boolean isDataStream) throws Exception {
        if (isDataStream) {
            call("PUT", "/_index_template/" + index, "{'index_patterns':['" + index + "'],'data_stream':{}}");
            call("PUT", "/_data_stream/" + index, "");
        } else {
            call("PUT", "/" + index + "-1", "{'aliases':{'" + index + "':{'is_write_index':true}}}");
        }
        try (HttpFront front = HttpFront.before(server.url())) {
            AtomicBoolean isLost = new AtomicBoolean();
            front.answerBy(call -> {
                Answer answer = front.pass(call);
                if (!call.path().contains("_bulk") || isLost.getAndSet(true)) {
                    return answer;
                }
                call("POST", "/" + index + "/_rollover", "");
                return new Answer(0, "");
            });
            write(through(front), TIMED, Instant.EPOCH, 1, Instant.EPOCH, 2);
            assertThat(count()).as("after a lost answer").isEqualTo(2);

            write(through(front), TIMED, journaled(), Instant.EPOCH, 3);
            Job job = start(through(front), TIMED, journaled());
            front.answerBy(call -> call.method().equals("PUT") ? new Answer(403, "") : front.pass(call));
            publish(job, TIMED, Instant.EPOCH, 4);
            assertThatThrownBy(job::awaitEnd).hasMessageContaining("millrace-positions");
            assertThat(count()).isEqualTo(4);
        }
        call("POST", "/" + index + "/_rollover", "");
        write(output(), TIMED, journaled(), Instant.EPOCH, 5);

        assertThat(count()).as("after a restart").isEqualTo(5);
        assertThat(numbers()).containsExactly(1L, 2L, 3L, 4L, 5L);
    }

    /** Documents of one id in two indexes count as two. */
    private long count() throws Exception {
        call("POST", "/" + index + "/_refresh", "");
        return call("GET", "/" + index + "/_count", "").path("count").asLong();
    }
}
