package io.millrace.row.diagnostic;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.row.BadRowException;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class DiagnosticTest {
    private static final Setting SKIP = new Setting(Setting.Scope.START, "skip", "JournalOptions.skip");
    private static final Diagnostic FAILED = Diagnostic.of(
            Diagnostic.Code.JOB_FAILED,
            "row 7 is bad",
            Remedy.of("correct it"),
            SKIP.advise("pass it with", "7"),
            Remedy.of("give up"));

    @Test
    void eachFrontEndNamesTheSettingInItsOwnWay() {
        assertThat(FAILED).hasToString("row 7 is bad: correct it, pass it with JournalOptions.skip(7), or give up");
        assertThat(FAILED.text((setting, value) -> Optional.of(setting.name() + "=" + value)))
                .isEqualTo("row 7 is bad: correct it, pass it with skip=7, or give up");
    }

    @Test
    void aRemedyThatAFrontEndLacksIsLeftOut() {
        assertThat(FAILED.text((setting, value) -> Optional.empty())).isEqualTo("row 7 is bad: correct it, or give up");
    }

    @Test
    void remediesOutlastAnException() {
        Diagnostic carried = Diagnostic.of(new BadRowException(FAILED.prefixed("line 3: "), ""));

        assertThat(carried.message()).isEqualTo("line 3: row 7 is bad");
        assertThat(carried.remedies()).isEqualTo(FAILED.remedies());
        assertThat(Diagnostic.of(new ArithmeticException("/ by zero")))
                .hasToString("java.lang.ArithmeticException: / by zero");
    }

    @Test
    void aPlaceCountsCharactersAndEveryKindOfLineBreak() {
        String text = "a\r\nb\rc\n\uD83D\uDE00 x\nd";

        assertThat(new TextPosition(text, text.indexOf('x')))
                .hasToString("at line 4, column 3:\n  \uD83D\uDE00 x\n    ^");
    }
}
