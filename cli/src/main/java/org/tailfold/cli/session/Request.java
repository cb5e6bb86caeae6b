package org.tailfold.cli.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.tailfold.cli.EngineOptions;
import org.tailfold.files.format.ArrayEncoding;

/**
 * A line of words: {@code NUMBER reset}, or {@code NUMBER VERB formula checkpoint spark device math threads memory inputs}. The number is
 * the client's, and comes back in the reply. A list is its length and then its items, and a text is a list of UTF-8
 * bytes. An input is its name, the {@linkplain SharedFolder#TYPES number of its type}, and the list of its lengths.
 *
 * @param checkpoint an absolute path, or empty
 * @param spark a master, or empty
 * @param inputs in the order in which they lie in their file
 */
record Request(
        Verb verb, String formula, String checkpoint, String spark, Choice options, Map<String, ArrayEncoding> inputs) {
    enum Verb {
        /** Empties the shared files. Its reply tells that nothing reads them any more. */
        RESET,
        /** Gives the names that the formula takes, so that a client sends nothing else. */
        NAMES,
        /** Checks the formula and the options, and gives the outputs' names. */
        COMPILE,
        EXPLAIN,
        /** Gives the outputs. */
        CALL,
        /** Gives the outputs and their axes, with their names. */
        RUN
    }

    /** Each is empty, or as the command takes it. */
    record Choice(String device, String math, String threads, String memory) {
        EngineOptions parse() {
            return EngineOptions.of(device, math, threads, memory);
        }
    }

    static Request parse(String line) {
        Words words = new Words(Arrays.asList(line.split(" ", -1)).iterator());
        words.number();
        Verb verb = Verb.valueOf(words.rest.next().toUpperCase(Locale.ROOT));
        if (verb == Verb.RESET) {
            return new Request(verb, "", "", "", new Choice("", "", "", ""), Map.of());
        }
        return new Request(
                verb,
                words.text(),
                words.text(),
                words.text(),
                new Choice(words.text(), words.text(), words.text(), words.text()),
                words.inputs());
    }

    private record Words(Iterator<String> rest) {
        long number() {
            return Long.parseLong(rest.next());
        }

        List<Long> numbers() {
            List<Long> items = new ArrayList<>();
            for (long left = number(); left > 0; left--) {
                items.add(number());
            }
            return items;
        }

        String text() {
            byte[] bytes = new byte[Math.toIntExact(number())];
            for (int at = 0; at < bytes.length; at++) {
                bytes[at] = (byte) number();
            }
            return new String(bytes, UTF_8);
        }

        Map<String, ArrayEncoding> inputs() {
            Map<String, ArrayEncoding> inputs = new LinkedHashMap<>();
            for (long left = number(); left > 0; left--) {
                inputs.put(text(), SharedFolder.encoding(SharedFolder.TYPES.get((int) number()), numbers()));
            }
            return inputs;
        }
    }
}
