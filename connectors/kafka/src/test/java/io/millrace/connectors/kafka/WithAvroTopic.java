package io.millrace.connectors.kafka;

import io.millrace.testservers.Broker;
import io.millrace.testservers.RegistryStandIn;
import io.millrace.testservers.Topics;
import java.util.Arrays;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.ExtendWith;

/** Gives each test a registry, and a topic of its own name. */
@ExtendWith(SharedBroker.class)
abstract class WithAvroTopic {
    RegistryStandIn registry;
    Topics topics;
    String topic;
    KafkaInput input;

    @BeforeEach
    void createTopic(Broker broker, Topics itsTopics, TestInfo test) throws Exception {
        registry = RegistryStandIn.start();
        topics = itsTopics;
        topic = test.getTestMethod().orElseThrow().getName();
        topics.create(topic, 1);
        input = KafkaInput.of(broker.address(), topic).schemaRegistry(registry.url());
    }

    @AfterEach
    void stopRegistry() {
        registry.close();
    }

    int register(String schema) {
        return registry.register(topic + "-value", schema);
    }

    void send(byte[]... values) throws Exception {
        topics.send(Arrays.stream(values)
                .map(value -> new ProducerRecord<byte[], byte[]>(topic, value))
                .toList());
    }
}
