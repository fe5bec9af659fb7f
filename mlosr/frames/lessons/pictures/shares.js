// Each known label's share of the training rows and of the batch, with the changes that the detector names.
import {asPercent} from "../../../drawing/svg.js";
import {bars, drawing, key, plotIn, whole, withheld} from "./panels.js";

export default drawing((canvas, {names, training, batch, changes}) => {
    const series = [
        {name: "training rows", values: training, colour: "var(--neutral)"},
        {name: "the batch", values: batch, colour: "var(--known)", figures: changes},
    ];
    const {entries, bottom} = key(series, whole(canvas)),
        box = plotIn(whole(canvas), bottom);
    const limits = [0, 0.15 + Math.max(...training, ...batch)];
    return [
        entries,
        bars(box, {
            names,
            series,
            limits,
            xTitle: "Known label",
            yTitle: "Share of the rows",
            format: asPercent,
        }),
        !batch.length && withheld({...box, bottom: box.top + 70}),
    ];
});
