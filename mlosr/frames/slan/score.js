// The histogram of SLAN's score against its threshold, from `score_data` in __init__.py.
import {largeHistogram, logAxis, logBins} from "../../drawing/histogram.js";
import {watch} from "../../drawing/shared.js";
import {picture} from "../../drawing/svg.js";

export default function ({root, data}) {
    root.style.height = data.height;
    const bins = logBins(data.histogram, logAxis([data.histogram], 48, [1]));
    watch(root, [], () => {
        const canvas = picture(root, data.description);
        const panel = {bins, threshold: 1, above: data.above, x: {title: "SLAN's score (log scale)"}};
        canvas.show(largeHistogram(canvas, panel, "flagged", "threshold"));
    });
}
