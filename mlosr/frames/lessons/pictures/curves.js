// The detectors' ROC curves, or none while the answer is hidden.
import {drawRoc} from "../../../drawing/roc.js";
import {flagScores, rankingScores} from "../../../drawing/scores.js";
import {watch} from "../../../drawing/shared.js";
import {unpack} from "../../../drawing/svg.js";

export default function ({root, data: {isUnknown, detectors}}) {
    const scored = detectors.map(one => ({
        ...one,
        ...rankingScores(isUnknown, unpack(one.scores)),
        ...flagScores(isUnknown, row => one.flagged[row]),
    }));
    watch(root, [], () => drawRoc(root, scored));
}
