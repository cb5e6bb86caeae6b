package org.tailfold.gpu.strategy;

import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.stage.Stage;

/** A way to fold for many outputs. If it gives too few groups, the reduced index is split, and it runs the parts. */
interface FoldStrategy {
    long groups(Stage stage);

    /** With fewer, the last wave of groups would leave much of the card idle. */
    long enoughGroups();

    /** A shorter part would spend too much on storing and merging its states. */
    int fewestTerms();

    /** The terms that a group takes at a time. */
    int grain();

    Launch launch(Stage stage);
}
