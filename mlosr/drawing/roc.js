// ROC curves, each with a dot where its threshold puts it.
import {asPercent, axes, legend, line, linearScale, picture, svg} from "./svg.js";

const MOST_POINTS = 200;

// A detector has a `name`, a `colour`, its `curve`, `detection_rate` and `false_alarm_rate`, and may be `dashed`.
export function drawRoc(root, detectors) {
    const canvas = picture(root, "ROC curve: the unknown rows caught against the false alarms");
    const stroke = ({colour, dashed}) => ({
        fill: "none",
        stroke: colour,
        "stroke-width": 2.5,
        "stroke-dasharray": dashed ? "6 3" : null,
    });
    const key = legend(detectors.length > 1 ? detectors : [], {left: 4, right: canvas.width, top: 14}, (one, x, y) =>
        svg("path", {d: line([x - 7, x + 7], [y, y]), ...stroke(one)}),
    );
    const box = {left: 56, right: canvas.width - 16, top: key.bottom + 8, bottom: canvas.height - 40};
    const [x, y] = [linearScale([0, 1], [box.left, box.right]), linearScale([0, 1], [box.bottom, box.top])];
    const path = curve => {
        const kept = curve.filter((_, place) => place % Math.ceil(curve.length / MOST_POINTS) === 0).concat([[1, 1]]);
        return line(
            kept.map(point => x(point[0])),
            kept.map(point => y(point[1])),
        );
    };
    canvas.show(
        key.entries,
        axes(
            box,
            {title: "False alarms", scale: x, format: asPercent},
            {title: "Unknown rows caught", scale: y, format: asPercent},
        ),
        svg("path", {d: path([[0, 0]]), stroke: "var(--neutral)", "stroke-dasharray": "2 3"}),
        detectors.map(one => svg("path", {d: path(one.curve), ...stroke(one)})),
        detectors.map(one =>
            svg("circle", {
                class: "dot",
                cx: x(one.false_alarm_rate),
                cy: y(one.detection_rate),
                r: 6,
                fill: one.colour,
                stroke: "var(--threshold)",
                "stroke-width": 2.5,
            }),
        ),
    );
}
