// The histogram of SLAN's score against its threshold, from `score_histogram` in __init__.py.
import {largeHistogram, logAxis, logBins} from "../../drawing/histogram.js";
import {watch} from "../../drawing/shared.js";
import {picture} from "../../drawing/svg.js";

export default function ({root, data}) {
    root.style.height = data.height;
    const {start, width, nBins} = logAxis([data.histogram], 48, [1]);
    // The threshold lies between two bars.
    const bins = logBins(data.histogram, {start: width * Math.round(start / width), width, nBins});
    watch(root, [], () => {
        const canvas = picture(root, data.description);
        const panel = {bins, threshold: 1, x: {title: "SLAN's score (log scale)"}};
        canvas.show(largeHistogram(canvas, panel, null, "threshold"));
    });
}
