package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.tailfold.agreement.IllConditioned.Shape;

class IllConditionedTest {
    static final List<String> DEVICES = Engines.cardsAnd("cpu");

    @ParameterizedTest
    @FieldSource("DEVICES")
    void errorsStayWithinTheirBounds(String device) {
        // PoCL takes a second for each kernel. The simulated card has all of OpenCL's shapes.
        List<Shape> shapes = device.equals("opencl") ? List.of(Shape.WHOLE, Shape.WINDOWS) : List.of(Shape.values());
        Engines.with(
                device,
                engine -> assertThat(IllConditioned.measure(List.of(engine), 2048, shapes))
                        .isNotEmpty()
                        .allSatisfy(each -> assertThat(each.share()).isLessThanOrEqualTo(1)));
    }
}
