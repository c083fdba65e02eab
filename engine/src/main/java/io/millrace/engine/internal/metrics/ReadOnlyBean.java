package io.millrace.engine.internal.metrics;

import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.DynamicMBean;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import javax.management.ReflectionException;

/** An MBean whose attributes are those of a map, which is made afresh for each request. */
record ReadOnlyBean(Supplier<Map<String, Object>> values) implements DynamicMBean {
    @Override
    public Object getAttribute(String name) throws AttributeNotFoundException {
        Object value = values.get().get(name);
        if (value == null) {
            throw new AttributeNotFoundException("there is no attribute '" + name + "'");
        }
        return value;
    }

    @Override
    public AttributeList getAttributes(String[] names) {
        Map<String, Object> now = values.get();
        return new AttributeList(Arrays.stream(names)
                .filter(now::containsKey)
                .map(name -> new Attribute(name, now.get(name)))
                .toList());
    }

    @Override
    public void setAttribute(Attribute attribute) throws AttributeNotFoundException {
        throw new AttributeNotFoundException("'" + attribute.getName() + "' can only be read");
    }

    @Override
    public AttributeList setAttributes(AttributeList attributes) {
        return new AttributeList();
    }

    @Override
    public Object invoke(String action, Object[] arguments, String[] signature) throws ReflectionException {
        throw new ReflectionException(new NoSuchMethodException(action));
    }

    @Override
    public MBeanInfo getMBeanInfo() {
        MBeanAttributeInfo[] attributes = new TreeMap<>(values.get())
                .entrySet().stream()
                        .map(entry -> new MBeanAttributeInfo(
                                entry.getKey(),
                                entry.getValue().getClass().getName(),
                                entry.getKey(),
                                true,
                                false,
                                false))
                        .toArray(MBeanAttributeInfo[]::new);
        return new MBeanInfo(ReadOnlyBean.class.getName(), "Millrace metrics", attributes, null, null, null);
    }
}
