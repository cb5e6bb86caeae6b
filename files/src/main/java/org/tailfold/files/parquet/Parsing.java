package org.tailfold.files.parquet;

import dev.hardwood.internal.EncryptedParquetException;
import java.io.IOException;
import org.tailfold.files.format.FormatException;

/** Turns the many exceptions that a damaged file draws from the libraries into one message. */
final class Parsing {
    interface Step<T> {
        T run() throws IOException;
    }

    private Parsing() {}

    /** {@code what} names the part of the file, such as "its footer". */
    static <T> T of(String what, Step<T> step) throws FormatException {
        try {
            return step.run();
        } catch (FormatException refusal) {
            throw refusal;
        } catch (EncryptedParquetException _) {
            throw encrypted();
        } catch (IOException | RuntimeException | StackOverflowError _) {
            throw damaged(what);
        }
    }

    /** Within a step. */
    static void require(boolean isSound) throws IOException {
        if (!isSound) {
            throw new IOException();
        }
    }

    static FormatException damaged(String what) {
        return new FormatException("it is damaged: " + what + " is not valid");
    }

    static FormatException encrypted() {
        return FormatException.notRead("it is encrypted; save it without encryption");
    }
}
