// The share of the unknown digits that is caught, by the known ones beside them, each bar under an example.
import {percent} from "../../../drawing/formats.js";
import {asPercent, bold, linearScale, svg, text} from "../../../drawing/svg.js";
import {bars, framed, plotIn, whole} from "./panels.js";

const TOP = 1.09;

export default framed((canvas, {groups, rate}) => {
    const box = plotIn(whole(canvas)),
        step = (box.right - box.left) / groups.length;
    const [nLines, nColumns] = [groups[0].pixels.length, groups[0].pixels[0].length];
    const size = Math.min((0.88 * step) / nColumns, (0.25 * canvas.height) / nLines);
    box.top = 34 + nLines * size;
    const guess = linearScale([0, TOP], [box.bottom, box.top])(rate);
    const caught = groups.map(group => group.caught);
    const above = place => ({transform: `translate(${box.left + (place + 0.5) * step})`});
    const transform = `translate(${(-nColumns * size) / 2} 22) scale(${size})`;
    const example = ({pixels, labels}, place) =>
        svg(
            "g",
            above(place),
            text(
                0,
                15,
                "middle",
                labels.map(([name, role], n) => [n ? ", " : "", bold(`var(--${role})`, name)]),
            ),
            svg(
                "g",
                {transform, "shape-rendering": "crispEdges"},
                svg("rect", {width: nColumns, height: nLines, "fill-opacity": 0.05}),
                pixels.map((line, y) =>
                    line.map((ink, x) => ink > 0 && svg("rect", {x, y, width: 1, height: 1, "fill-opacity": ink})),
                ),
            ),
        );
    return [
        groups.map(example),
        svg("line", {class: "threshold", x1: box.left, x2: box.right, y1: guess, y2: guess}),
        bars(box, {
            names: groups.map(group => group.name),
            series: [{values: caught, colour: "var(--unknown)", figures: caught.map(percent)}],
            xTitle: "Known digits beside the unknown one",
            yTitle: "Share caught",
            limits: [0, TOP],
            format: asPercent,
        }),
    ];
});
