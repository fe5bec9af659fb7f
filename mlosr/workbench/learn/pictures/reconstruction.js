// A spectrum as the sum of what is rebuilt and what is left over, on one scale, above the weights.
import {axes, clamp, line, linearScale, svg} from "../../../drawing/svg.js";
import {divide, framed, heading, plotIn, whole, withheld} from "./panels.js";

const CURVES = [
    ["row", "The row x", "accent"],
    ["rebuilt", "= rebuilt from training rows", "known"],
    ["leftOver", "+ left over", "unknown"],
];

export default framed((canvas, data, frames) => {
    const area = whole(canvas),
        cut = (canvas.width < 520 ? 0.75 : 0.6) * canvas.height;
    const curves = divide({...area, bottom: cut}, 3).map((part, place) => curve(plotIn(part), data, ...CURVES[place]));
    return [curves, weights(plotIn({...area, top: cut}, 8), data, frames)];
});

function curve(box, data, name, title, role) {
    const values = data[name],
        tallest = Math.max(...data.row);
    const x = linearScale([1, data.row.length], [box.left, box.right]);
    const y = linearScale([-0.3 * tallest, 1.1 * tallest], [box.bottom, box.top]);
    const stroke = {class: name, fill: "none", stroke: `var(--${role})`, "stroke-width": 2.5};
    return [
        heading(box, title),
        axes(box, {title: "Channel", scale: x}, {title: "Intensity", scale: y}),
        values
            ? svg("path", {
                  d: line(
                      values.map((_, n) => x(n + 1)),
                      values.map(y),
                  ),
                  ...stroke,
              })
            : withheld(box),
    ];
}

function weights(box, {weights, nTraining}, frames) {
    const needed = Math.ceil(Math.max(1, ...(weights ?? []).map(([, weight]) => Math.abs(weight))));
    const reach = frames.hold(
        "weights",
        held => held === needed,
        () => needed,
    );
    const x = linearScale([0, nTraining + 1], [box.left, box.right]);
    const y = linearScale([-reach, reach], [box.bottom, box.top]);
    const ticks = [-reach, 0, reach];
    const stem = ([row, weight]) =>
        svg("path", {
            d: line([x(row), x(row)], [y(0), y(clamp(weight, -reach, reach))]),
            stroke: "var(--known)",
            "stroke-width": 4,
        });
    return [
        axes(box, {title: "Training row j", scale: x}, {title: "Weight sⱼ", scale: y, ticks}),
        weights?.map(stem) ?? withheld(box),
    ];
}
