// SLAN beside two detectors that ignore the data, under each of two metrics.
import {fixed} from "../../../drawing/formats.js";
import {bars, divide, framed, heading, plotIn, whole} from "./panels.js";

export default framed((canvas, {names, metrics}) =>
    divide(whole(canvas), metrics.length).map((area, place) => panel(plotIn(area), names, metrics[place])),
);

function panel(box, names, {title, values}) {
    const colours = names.map((_, order) => (order ? "var(--neutral)" : "var(--accent)"));
    const series = [{values, colours, figures: values.map(value => value !== null && fixed(value, 2))}];
    return [heading(box, title), bars(box, {names, series, xTitle: "Detector", yTitle: "Score", limits: [0, 1.09]})];
}
