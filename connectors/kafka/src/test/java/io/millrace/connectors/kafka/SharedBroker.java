package io.millrace.connectors.kafka;

import io.millrace.testservers.Broker;
import io.millrace.testservers.Topics;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Gives tests the one broker of the run, and its topics. A test that kills it starts it again. */
final class SharedBroker implements ParameterResolver {
    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        Class<?> type = parameter.getParameter().getType();
        return type == Broker.class || type == Topics.class;
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        ExtensionContext.Store store = context.getRoot().getStore(ExtensionContext.Namespace.GLOBAL);
        Broker broker = store.computeIfAbsent(Broker.class, unused -> start(), Broker.class);
        return parameter.getParameter().getType() == Broker.class
                ? broker
                : store.computeIfAbsent(Topics.class, unused -> broker.topics(), Topics.class);
    }

    private static Broker start() {
        try {
            return Broker.startSecure();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }
}
