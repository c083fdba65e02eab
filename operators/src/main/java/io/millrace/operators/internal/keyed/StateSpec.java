package io.millrace.operators.internal.keyed;

import io.millrace.operators.ListState;
import io.millrace.operators.State;
import io.millrace.operators.ValueState;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.row.Schema;

/** The one {@link State}. Only a map has keys of another schema than its values'. */
public record StateSpec<T>(String name, Class<T> access, Schema keys, Schema values) implements State<T> {
    /** Its place in a key's value starts at this offset. */
    Slot newSlot(OperatorContext context, int offset, int statesOfKey) {
        if (access == ValueState.class) {
            return new ValueSlot(context, this, offset, statesOfKey);
        }
        return access == ListState.class ? new ListSlot(context, this, offset) : new MapSlot(context, this, offset);
    }
}
